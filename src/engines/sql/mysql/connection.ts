import type { Socket } from 'node:net';
import mysql from 'mysql2';
import { codeOf, ToolError } from '../../../core/errors.js';
import { binaryCell, integerCell, singleFloatCell, timestampCell } from '../cells.js';
import { notARead, type Outcome, type Statement, sqlError, textOf } from '../database.js';
import { Page } from '../page.js';
import { connectionLost, type ServerConnection } from '../server-connection.js';
import { codeOnly } from '../sql-text.js';
import { optionsOf } from './options.js';

type Field = mysql.FieldPacket & { extendedFormat?: string };

const { Types } = mysql;
const READ_ONLY_TRANSACTION = 1792;
const CANNOT_BE_PREPARED = 1295;
/** Warnings of old syntax, which say nothing of the result. */
const DEPRECATIONS = [1287, 1681];
const MAX_WARNINGS = 3;
const WORD_AS_NUMBER = /Truncated incorrect \w+ value: '(?:true|false)'/i;

const INSPECTION = /^(?:show|describe|desc|explain|help)\b/i;
const PLAN = /^(?:describe|desc|explain)\b/i;
const CHANGE = /^(?:insert|replace|delete|update|load)\b/i;
const SELECTION = /^[(\s]*(?:select|with|values|table)\b/i;

function cellOf(value: unknown, { columnType }: Field): unknown {
  if (value === null) return null;
  if (Buffer.isBuffer(value))
    return columnType === Types.BIT ? integerCell(BigInt(`0x${value.toString('hex')}`)) : binaryCell(value);
  if (columnType === Types.LONGLONG) return integerCell(value as string);
  if (columnType === Types.FLOAT) return singleFloatCell(value as number);
  return columnType === Types.DATETIME || columnType === Types.TIMESTAMP ? timestampCell(value as string) : value;
}

/** A query's LIMIT NULL is no limit in PostgreSQL and DuckDB, and would be 0 here. */
function valuesOf({ values, pieces, isRead }: Statement): unknown[] {
  return values.map((value, at) => {
    if (value === null && isRead && /\blimit\s*$/i.test(pieces[at] ?? '')) return `${Number.MAX_SAFE_INTEGER}`;
    return typeof value === 'bigint' ? `${value}` : value;
  });
}

class MysqlConnection implements ServerConnection {
  isReusable = true;
  private isMariaDb = false;
  private isReadOnly = false;
  private hasOwnTimeout: boolean | undefined;
  private failRunning: ((error: unknown) => void) | undefined;
  private readonly connection: mysql.Connection;

  constructor(private readonly options: mysql.ConnectionOptions) {
    // The driver writes into the object that it is given.
    this.connection = mysql.createConnection({ ...options }).on('error', (error) => {
      this.isReusable = false;
      this.failRunning?.(error);
    });
  }

  async greet(): Promise<void> {
    this.isMariaDb = /mariadb/i.test(String(await this.valueOf('VERSION()')));
    // The driver's collation need not be the database's, and MySQL refuses to compare text of the two.
    const collation = "IF(@@character_set_database = 'utf8mb4', @@collation_database, @@collation_connection)";
    await this.script(`SET collation_connection = ${collation}`);
  }

  async script(sql: string): Promise<void> {
    await this.connection.promise().query(sql);
  }

  async run(statement: Statement, timeoutSecs: number): Promise<Outcome> {
    const outcome = await this.runOnce(statement, timeoutSecs);
    // A BOOLEAN is a number here, as which the text 'true' is 0. Only this warning shows that it met one.
    const mayRepeat = statement.isRead && statement.values.length > 0;
    if (!mayRepeat || !outcome.notes?.some((note) => WORD_AS_NUMBER.test(note))) return outcome;
    const values = statement.values.map((value) =>
      /^(?:true|false)$/i.test(String(value)) ? /^t/i.test(String(value)) : value,
    );
    return this.runOnce({ ...statement, values }, timeoutSecs);
  }

  private async runOnce(statement: Statement, timeoutSecs: number): Promise<Outcome> {
    const sql = textOf(statement, () => '?');
    let isInTransaction = statement.isRead;
    try {
      await this.begin(sql, statement, timeoutSecs);
      if (statement.isRead && !statement.isDeclared) await this.refuseCommand(sql);
      const outcome = await this.execute(sql, statement);
      const notes = await this.finish(statement);
      isInTransaction = false;
      return { ...outcome, notes };
    } catch (error) {
      if (error instanceof ToolError) throw error;
      const { errno, sqlMessage, fatal } = error as mysql.QueryError & { sqlMessage?: string };
      if (errno === READ_ONLY_TRANSACTION && statement.isRead) throw notARead();
      if (sqlMessage && !fatal) throw sqlError(sqlMessage);
      this.isReusable = false;
      throw connectionLost(error, statement);
    } finally {
      if (this.isReusable && !statement.isDeclared) this.connection.unprepare(sql);
      if (this.isReusable && isInTransaction) await this.script('ROLLBACK').catch(() => this.close());
    }
  }

  async interrupt(): Promise<void> {
    const other = new MysqlConnection(this.options);
    await other.script(`KILL QUERY ${this.connection.threadId}`).finally(() => other.close());
  }

  close(): void {
    this.isReusable = false;
    const socket = (this.connection as unknown as { stream: Socket }).stream;
    if (!this.failRunning) return void this.connection.end(() => socket.destroy());
    // The driver's own `destroy` would go on reading the rows.
    this.connection.destroy();
    socket.destroy();
    this.failRunning(new Error('it was closed'));
  }

  private async valueOf(expression: string): Promise<unknown> {
    const [rows] = await this.connection.promise().query(`SELECT ${expression}`);
    return (rows as unknown[][])[0]?.[0];
  }

  /** The session is made read-only as well as the transaction, because DDL ends a transaction before it runs. */
  private async begin(sql: string, { isRead, maxRows }: Statement, timeoutSecs: number): Promise<void> {
    const [timeout, unit] = this.isMariaDb ? ['max_statement_time', 1] : ['max_execution_time', 1000];
    this.hasOwnTimeout ??= Number(await this.valueOf(`@@${timeout}`)) > 0;
    // A plan would show the limit as a step of its own.
    const limits = ['autocommit = 1', `sql_select_limit = ${isRead && !PLAN.test(sql) ? maxRows + 1 : 'DEFAULT'}`];
    if (!this.hasOwnTimeout) limits.push(`${timeout} = ${timeoutSecs * unit}`);
    const steps = [`SET SESSION ${limits.join(', ')}`];
    // MariaDB keeps an earlier call's warnings until a statement reads a table.
    if (this.isMariaDb) steps.push('DO (SELECT 1 FROM (SELECT 1) AS one)');
    if (isRead) steps.push('SET SESSION TRANSACTION READ ONLY', 'START TRANSACTION READ ONLY');
    else if (this.isReadOnly) steps.push('SET SESSION TRANSACTION READ WRITE');
    this.isReadOnly = isRead;
    await this.script(steps.join('; '));
  }

  /** A read-only session still allows KILL, FLUSH, SET STATEMENT and `INTO OUTFILE`. The last has no columns. */
  private async refuseCommand(sql: string): Promise<void> {
    const code = codeOnly(sql, 'mysql');
    if (INSPECTION.test(code)) return;
    const prepared = await new Promise<mysql.PrepareStatementInfo>((resolve, reject) => {
      this.connection.prepare(sql, (error, made) => (error ? reject(error) : resolve(made)));
    });
    if (!SELECTION.test(code) || (prepared as unknown as { columns: Field[] }).columns.length === 0) throw notARead();
  }

  private async execute(sql: string, statement: Statement): Promise<Outcome> {
    const values = valuesOf(statement);
    try {
      return await this.fetch(this.connection.execute({ sql, values }), sql, statement);
    } catch (error) {
      const isUnpreparable = (error as mysql.QueryError).errno === CANNOT_BE_PREPARED;
      if (!isUnpreparable || statement.isRead || values.length > 0) throw error;
      // Such as CREATE TRIGGER. The server says this only of text that it has parsed as one statement.
      return this.fetch(this.connection.query(sql), sql, statement);
    }
  }

  /** Ends a read and gives the warnings. Where other databases fail, MySQL reads 'abc' as 0 or cuts GROUP_CONCAT short. */
  private async finish({ isRead }: Statement): Promise<string[]> {
    if (!this.isReusable) return [];
    const [results] = await this.connection
      .promise()
      .query(`SHOW WARNINGS LIMIT ${MAX_WARNINGS}${isRead ? '; ROLLBACK' : ''}`);
    const rows = isRead ? (results as unknown[])[0] : results;
    const telling = (rows as unknown as [level: string, code: number, message: string][]).filter(
      ([level, code]) => level === 'Warning' && !DEPRECATIONS.includes(code),
    );
    return [...new Set(telling.map(([, , message]) => `Warning: ${message}`))];
  }

  private fetch(query: mysql.Query, sql: string, { isRead, maxRows }: Statement): Promise<Outcome> {
    const page = new Page(maxRows);
    let fields: Field[] | undefined;
    // With RETURNING, the server sends rows and no count.
    const isChange = !isRead && CHANGE.test(sql);
    let changed = isChange ? 0 : undefined;
    let insertId: number | string | undefined;
    let resultSets = 0;
    let surplus = 0;
    const fetched = new Promise<void>((resolve, reject) => {
      this.failRunning = reject;
      const takeRow = (row: unknown[]): void => {
        if (isChange) changed = (changed ?? 0) + 1;
        // A procedure may return several sets of rows, of which a page holds the first.
        if (resultSets > 1) page.hasMore = true;
        else if (page.add(row.map((value, index) => cellOf(value, fields?.[index] as Field)))) return;
        if (!isRead || ++surplus !== 2) return;
        // A LIMIT of the statement's own outranks `sql_select_limit`, and only hanging up stops its rows.
        resolve();
        this.close();
      };
      const takeCount = (header: mysql.ResultSetHeader): void => {
        if (isChange || header.affectedRows > 0) changed = header.affectedRows;
        if (header.insertId && /^(?:insert|replace)\b/i.test(sql)) insertId = integerCell(String(header.insertId));
      };
      query
        .on('fields', (described: Field[] | undefined) => {
          if (described && ++resultSets === 1) fields = described;
        })
        .on('result', (result: unknown) => {
          if (Array.isArray(result)) takeRow(result);
          else takeCount(result as mysql.ResultSetHeader);
        })
        .on('error', reject)
        .on('end', resolve);
    });
    return fetched
      .finally(() => {
        this.failRunning = undefined;
      })
      .then(() => {
        if (isRead && !fields) throw notARead();
        const isJson = (field: Field): boolean => field.columnType === Types.JSON || field.extendedFormat === 'json';
        const columns = (fields ?? []).map((field) => ({ name: field.name, isJson: isJson(field) }));
        return { ...page.outcome(columns, changed), insertId };
      });
  }
}

async function greeted(options: mysql.ConnectionOptions): Promise<ServerConnection> {
  const connection = new MysqlConnection(options);
  await connection.greet();
  return connection;
}

export async function connect(url: string): Promise<ServerConnection> {
  const { options, isTlsOptional } = optionsOf(url);
  return greeted(options).catch((error) =>
    isTlsOptional && codeOf(error) === 'HANDSHAKE_NO_SSL_SUPPORT'
      ? greeted({ ...options, ssl: undefined })
      : Promise.reject(error),
  );
}
