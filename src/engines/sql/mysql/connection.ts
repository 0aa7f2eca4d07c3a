import type { Socket } from 'node:net';
import mysql from 'mysql2';
import { ToolError } from '../../../core/errors.js';
import { binaryCell, integerCell, singleFloatCell, timestampCell } from '../cells.js';
import { notARead, type Outcome, type Statement, sqlError, textOf } from '../database.js';
import { Page } from '../page.js';
import { CONNECT_TIMEOUT_MS, connectionLost, type ServerConnection } from '../server-connection.js';
import { codeOnly } from '../sql-text.js';

type Field = mysql.FieldPacket & { extendedFormat?: string };

const { Types } = mysql;
const READ_ONLY_TRANSACTION = 1792;

const INSPECTION = /^(?:show|describe|desc|explain|help)\b/i;
const SELECTION = /^[(\s]*(?:select|with|values|table)\b/i;

function cellOf(value: unknown, { columnType }: Field): unknown {
  if (value === null) return null;
  if (Buffer.isBuffer(value))
    return columnType === Types.BIT ? integerCell(BigInt(`0x${value.toString('hex')}`)) : binaryCell(value);
  if (columnType === Types.LONGLONG) return integerCell(value as string);
  if (columnType === Types.FLOAT) return singleFloatCell(value as number);
  return columnType === Types.DATETIME || columnType === Types.TIMESTAMP ? timestampCell(value as string) : value;
}

function optionsOf(url: string): mysql.ConnectionOptions {
  const parsed = new URL(url);
  const [key, mode] = [...parsed.searchParams].find(([name]) => /^ssl[-_]?mode$/i.test(name)) ?? [];
  // The driver would ignore this key, which other clients take, and connect in the clear.
  if (key) parsed.searchParams.delete(key);
  return {
    uri: parsed.href,
    ...(mode && /^(?:require|verify)/i.test(mode) && { ssl: { rejectUnauthorized: /^verify/i.test(mode) } }),
    connectTimeout: CONNECT_TIMEOUT_MS,
    supportBigNumbers: true,
    bigNumberStrings: true,
    dateStrings: true,
    jsonStrings: true,
    rowsAsArray: true,
    // For `init`. A call's statement is always prepared, which takes only one.
    multipleStatements: true,
    flags: ['-LOCAL_FILES'],
    maxPreparedStatements: 200,
  };
}

class MysqlConnection implements ServerConnection {
  isReusable = true;
  private isMariaDb = false;
  private isReadOnly = false;
  private hasOwnTimeout: boolean | undefined;
  private failRunning: ((error: unknown) => void) | undefined;
  private readonly connection: mysql.Connection;

  constructor(private readonly url: string) {
    this.connection = mysql.createConnection(optionsOf(url)).on('error', (error) => {
      this.isReusable = false;
      this.failRunning?.(error);
    });
  }

  async greet(): Promise<void> {
    this.isMariaDb = /mariadb/i.test(String(await this.valueOf('VERSION()')));
  }

  async script(sql: string): Promise<void> {
    await this.connection.promise().query(sql);
  }

  async run(statement: Statement, timeoutSecs: number): Promise<Outcome> {
    const sql = textOf(statement, () => '?');
    const options = { sql, values: statement.values.map((value) => (typeof value === 'bigint' ? `${value}` : value)) };
    try {
      await this.begin(statement, timeoutSecs);
      if (statement.isRead && !statement.isDeclared) await this.refuseCommand(sql);
      return await this.fetch(options, statement);
    } catch (error) {
      if (error instanceof ToolError) throw error;
      const { errno, sqlMessage, fatal } = error as mysql.QueryError & { sqlMessage?: string };
      if (errno === READ_ONLY_TRANSACTION && statement.isRead) throw notARead();
      if (sqlMessage && !fatal) throw sqlError(sqlMessage);
      this.isReusable = false;
      throw connectionLost(error, statement);
    } finally {
      if (this.isReusable && !statement.isDeclared) this.connection.unprepare(sql);
      if (this.isReusable && statement.isRead) await this.script('ROLLBACK').catch(() => this.close());
    }
  }

  async interrupt(): Promise<void> {
    const other = new MysqlConnection(this.url);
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
  private async begin({ isRead, maxRows }: Statement, timeoutSecs: number): Promise<void> {
    const [timeout, unit] = this.isMariaDb ? ['max_statement_time', 1] : ['max_execution_time', 1000];
    this.hasOwnTimeout ??= Number(await this.valueOf(`@@${timeout}`)) > 0;
    const limits = ['autocommit = 1', `sql_select_limit = ${isRead ? maxRows + 1 : 'DEFAULT'}`];
    if (!this.hasOwnTimeout) limits.push(`${timeout} = ${timeoutSecs * unit}`);
    const steps = [`SET SESSION ${limits.join(', ')}`];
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

  private fetch(options: mysql.QueryOptions, { isRead, maxRows }: Statement): Promise<Outcome> {
    const page = new Page(maxRows);
    let fields: Field[] | undefined;
    // With RETURNING, the server sends rows and no count.
    const isChange = /^(?:insert|replace|delete|update)\b/i.test(options.sql);
    let changed = isChange ? 0 : undefined;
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
      this.connection
        .execute(options)
        .on('fields', (described: Field[] | undefined) => {
          if (described && ++resultSets === 1) fields = described;
        })
        .on('result', (result: unknown) => {
          if (Array.isArray(result)) takeRow(result);
          else changed = (result as mysql.ResultSetHeader).affectedRows;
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
        return page.outcome(columns, isRead ? undefined : changed);
      });
  }
}

export async function connect(url: string): Promise<ServerConnection> {
  const connection = new MysqlConnection(url);
  await connection.greet();
  return connection;
}
