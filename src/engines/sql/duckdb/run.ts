import {
  type DuckDBConnection,
  type DuckDBMaterializedResult,
  type DuckDBPreparedStatement,
  type DuckDBResult,
  ResultReturnType,
  StatementType,
} from '@duckdb/node-api';
import { messageOf, ToolError } from '../../../core/errors.js';
import { notARead, type Outcome, type Statement, severalStatements, sqlError, textOf } from '../database.js';
import { Page } from '../page.js';
import { codeOnly } from '../sql-text.js';
import { bindAll, markerOf, wishesOf } from './bind.js';
import { toCell } from './cells.js';

const { SELECT, EXPLAIN, CALL, CREATE, COPY, EXPORT, ATTACH, DETACH, LOAD, PRAGMA } = StatementType;
const CHANGES = [StatementType.INSERT, StatementType.UPDATE, StatementType.DELETE, StatementType.MERGE_INTO];
const READS = [SELECT, EXPLAIN, CALL];
/** The sandbox leaves the database's own file and the files of tables open, which these could overwrite. */
const OUTSIDE_SANDBOX = [COPY, EXPORT, ATTACH, DETACH, LOAD, PRAGMA];
const EXPLAIN_AND_RUN = /^explain\s*(?:analy[sz]e\b(?:\s+verbose\b)?|\([^)]*\banaly[sz]e\b[^)]*\))/i;

function sandboxRefusal(): ToolError {
  const message = 'This database is sandboxed: its SQL cannot reach files, extensions or settings.';
  return new ToolError('sandboxed', message, 'The operator can name a file under `files:`, or set `sandbox: false`.');
}

function permit(type: StatementType, { isRead }: Statement, sandbox: boolean): void {
  if (sandbox && OUTSIDE_SANDBOX.includes(type)) throw sandboxRefusal();
  if (isRead && !READS.includes(type)) throw notARead();
}

async function prepare(
  connection: DuckDBConnection,
  statement: Statement,
  sandbox: boolean,
): Promise<DuckDBPreparedStatement> {
  const sql = textOf(statement, markerOf);
  const code = codeOnly(sql, 'duckdb');
  const parts = await connection.extractStatements(sql);
  if (parts.count > 1 && !/\bpivot/i.test(code)) throw severalStatements();
  // A PIVOT first makes a temporary type of each column's values.
  for (let index = 0; index < parts.count - 1; index++) {
    const step = await parts.prepare(index);
    if (step.statementType !== CREATE) throw severalStatements();
    await step.run();
  }
  const prepared = await parts.prepare(parts.count - 1);
  permit(prepared.statementType, statement, sandbox);
  const [explain] = EXPLAIN_AND_RUN.exec(code) ?? [];
  if (explain) permit((await connection.prepare(sql.slice(explain.length))).statementType, statement, sandbox);
  return prepared;
}

async function start(connection: DuckDBConnection, statement: Statement, sandbox: boolean): Promise<DuckDBResult> {
  const wishes = await wishesOf(connection, statement);
  if (statement.isRead) await connection.run('BEGIN TRANSACTION READ ONLY');
  const prepared = await prepare(connection, statement, sandbox);
  const attempt = (settlesOpen: boolean): Promise<DuckDBResult> => {
    bindAll(prepared, statement.values, wishes, settlesOpen);
    return statement.isRead ? prepared.stream() : prepared.run();
  };
  // A binder's error comes before anything has run.
  return attempt(false).catch((error) =>
    messageOf(error).startsWith('Binder Error') ? attempt(true) : Promise.reject(error),
  );
}

async function fetchPage(result: DuckDBResult, maxRows: number): Promise<Outcome> {
  const page = new Page(maxRows);
  if (result.statementType === CREATE) {
    // CREATE TABLE AS answers with the count of its rows, and any other with no row.
    const [[count] = []] = await result.getRows();
    return page.outcome([], count === undefined ? undefined : Number(count));
  }
  if (result.returnType !== ResultReturnType.QUERY_RESULT)
    return page.outcome([], result.returnType === ResultReturnType.CHANGED_ROWS ? result.rowsChanged : undefined);
  const columns = result.columnNames().map((name, at) => ({ name, isJson: result.columnType(at).alias === 'JSON' }));
  const changed = CHANGES.includes(result.statementType) ? (result as DuckDBMaterializedResult).rowCount : undefined;
  const { isStreaming } = result;
  for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
    for (let row = 0; row < chunk.rowCount; row++) {
      if (!page.add(chunk.convertRowValues(row, toCell))) return page.outcome(columns, changed);
    }
  }
  // The driver ends a stream that fails midway as if it were complete. This is the only trace.
  if (isStreaming && !result.isStreaming)
    throw sqlError('The query failed after its first rows. With ORDER BY added, DuckDB will say why');
  return page.outcome(columns, changed);
}

/** Runs one statement. A read's transaction stays open, for the caller to end. */
export async function runStatement(
  connection: DuckDBConnection,
  statement: Statement,
  sandbox: boolean,
): Promise<Outcome> {
  try {
    return await fetchPage(await start(connection, statement, sandbox), statement.maxRows);
  } catch (error) {
    const message = messageOf(error);
    if (sandbox && message.startsWith('Permission Error')) throw sandboxRefusal();
    if (statement.isRead && /^[\w ]+ Error: Cannot .* read-only mode/.test(message)) throw notARead();
    // The line of spaces that points at the place costs tokens, and the message names the word.
    throw error instanceof ToolError
      ? error
      : sqlError(
          message
            .replace(/\n+ *\^\s*$/, '')
            .replace(/\n+/g, ' ')
            .trim(),
        );
  }
}
