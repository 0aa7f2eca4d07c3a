import { explain } from '../../core/errors.js';
import type { CallLog, CallQuery, CallRecord } from '../../core/store.js';
import type { Database, Dialect, Row, SqlValue } from './database.js';

const FLUSH_DELAY_MS = 200;
const ROWS_PER_INSERT = 2000;
/** While the store is down, records past this many are dropped rather than left to fill memory. */
const MAX_WAITING = 50_000;
export const CALL_COLUMNS = 'at, user_id, session_id, agent, tool, arguments, error_code, duration_ms, result_chars';

/** A batch goes as one JSON value, which costs both the driver and the database far less than binding each field. */
const insertFrom = (rows: string): string => `INSERT INTO toolrig_calls (${CALL_COLUMNS})
  SELECT CAST(value ->> 0 AS BIGINT), value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6,
    CAST(value ->> 7 AS DOUBLE PRECISION), CAST(value ->> 8 AS INTEGER) FROM ${rows}`;

const INSERT: Record<Dialect, string> = {
  sqlite: insertFrom('jsonb_each(?)'),
  postgres: insertFrom('jsonb_array_elements(CAST(? AS jsonb))'),
};

const toValues = (call: CallRecord): SqlValue[] => [
  call.at,
  call.user,
  call.session,
  call.agent,
  call.tool.replaceAll('\0', '').toWellFormed(),
  call.arguments,
  call.errorCode,
  Math.round(call.durationMs * 1000) / 1000,
  call.resultChars,
];

const toRecord = (row: Row): CallRecord => ({
  at: Number(row.at),
  user: String(row.user_id),
  session: String(row.session_id),
  agent: String(row.agent),
  tool: String(row.tool),
  arguments: String(row.arguments),
  errorCode: row.error_code as string | null,
  durationMs: Number(row.duration_ms),
  resultChars: Number(row.result_chars),
});

export class BatchedCallLog implements CallLog {
  private waiting: CallRecord[] = [];
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<void> = Promise.resolve();
  private isFailing = false;

  constructor(
    private readonly database: Pick<Database, 'query' | 'transaction'>,
    private readonly dialect: Dialect,
    private readonly warn: (message: string) => void,
  ) {}

  record(call: CallRecord): void {
    if (this.waiting.length < MAX_WAITING) this.waiting.push(call);
    this.timer ??= setTimeout(() => void this.flush(), FLUSH_DELAY_MS).unref();
  }

  async list({ user, session, tool, since, limit = 100 }: CallQuery = {}): Promise<CallRecord[]> {
    await this.flush();
    const tests = Object.entries({
      'user_id = ?': user,
      'session_id = ?': session,
      'tool = ?': tool,
      'at >= ?': since ?? 0,
    }).filter((test): test is [string, string | number] => test[1] !== undefined);
    const sql = `SELECT ${CALL_COLUMNS} FROM toolrig_calls WHERE ${tests.map(([test]) => test).join(' AND ')} ORDER BY id DESC LIMIT ?`;
    return (await this.database.query(sql, [...tests.map(([, value]) => value), limit])).map(toRecord);
  }

  /** Never rejects: a log that cannot be written must not fail calls. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.writing = this.writing.then(() => this.writeWaiting());
    return this.writing;
  }

  private async writeWaiting(): Promise<void> {
    const batch = this.waiting;
    if (batch.length === 0) return;
    this.waiting = [];
    try {
      await this.database.transaction(`calls ${process.pid}`, async (query) => {
        for (let start = 0; start < batch.length; start += ROWS_PER_INSERT) {
          await query(INSERT[this.dialect], [
            JSON.stringify(batch.slice(start, start + ROWS_PER_INSERT).map(toValues)),
          ]);
        }
      });
      this.isFailing = false;
    } catch (error) {
      this.waiting = batch.concat(this.waiting).slice(0, MAX_WAITING);
      if (!this.isFailing) this.warn(`The call log cannot be written. ${explain(error)}`);
      this.isFailing = true;
    }
  }
}
