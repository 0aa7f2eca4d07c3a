import { ToolError } from '../../core/errors.js';
import { plainJson } from '../../core/json.js';
import type { Collection, Entry, ListOptions, Owner, WriteOptions } from '../../core/store.js';
import type { Database, Query, SqlValue } from './database.js';

// PostgreSQL cannot index a much longer key.
const MAX_KEY_BYTES = 1024;
const LAST_CODE_POINT = '\u{10FFFF}';

const IN_SPACE = 'user_id = ? AND session_id = ? AND space = ?';
const LIVE = '(expires_at IS NULL OR expires_at > ?)';

function checked(key: string): string {
  if (Buffer.byteLength(key) <= MAX_KEY_BYTES && key.isWellFormed() && !key.includes('\0')) return key;
  throw new ToolError(
    'invalid_arguments',
    `A key must be valid text of at most ${MAX_KEY_BYTES} bytes.`,
    'Use a shorter, plain key.',
  );
}

export class SqlCollection<T> implements Collection<T> {
  private readonly place: readonly SqlValue[];

  constructor(
    private readonly database: Pick<Database, 'query' | 'transaction'>,
    owner: Owner,
    path: readonly string[],
  ) {
    this.place = [owner.user, owner.session ?? '', JSON.stringify(path)];
  }

  async get(key: string): Promise<T | undefined> {
    return this.read(this.database.query, key);
  }

  async set(key: string, value: T, options?: WriteOptions): Promise<void> {
    await this.write(this.database.query, key, value, options);
  }

  async delete(key: string): Promise<boolean> {
    return this.remove(this.database.query, key);
  }

  update(
    key: string,
    change: (current: T | undefined) => T | undefined,
    options?: WriteOptions,
  ): Promise<T | undefined> {
    return this.database.transaction(JSON.stringify([...this.place, key]), async (query) => {
      const current = await this.read(query, key);
      const next = change(current);
      if (next === current) return next;
      await (next === undefined ? this.remove(query, key) : this.write(query, key, next, options));
      return next;
    });
  }

  async list({ prefix, after, limit, reverse }: ListOptions = {}): Promise<Entry<T>[]> {
    let sql = `SELECT key, value FROM toolrig_entries WHERE ${IN_SPACE} AND ${LIVE}`;
    const values = [...this.place, Date.now()];
    if (prefix) {
      sql += ' AND key >= ? AND key < ?';
      values.push(checked(prefix), prefix + LAST_CODE_POINT);
    }
    if (after !== undefined) {
      sql += reverse ? ' AND key < ?' : ' AND key > ?';
      values.push(checked(after));
    }
    sql += reverse ? ' ORDER BY key DESC' : ' ORDER BY key';
    if (limit !== undefined) {
      sql += ' LIMIT ?';
      values.push(limit);
    }
    const rows = await this.database.query(sql, values);
    return rows.map((row) => ({ key: String(row.key), value: JSON.parse(String(row.value)) }));
  }

  async count(): Promise<number> {
    const sql = `SELECT count(*) AS entries FROM toolrig_entries WHERE ${IN_SPACE} AND ${LIVE}`;
    const [row] = await this.database.query(sql, [...this.place, Date.now()]);
    return Number(row?.entries);
  }

  async clear(): Promise<void> {
    await this.database.query(`DELETE FROM toolrig_entries WHERE ${IN_SPACE}`, this.place);
  }

  private async read(query: Query, key: string): Promise<T | undefined> {
    const sql = `SELECT value FROM toolrig_entries WHERE ${IN_SPACE} AND key = ? AND ${LIVE}`;
    const [row] = await query(sql, [...this.place, checked(key), Date.now()]);
    return row && JSON.parse(String(row.value));
  }

  private async write(query: Query, key: string, value: T, { ttlMs }: WriteOptions = {}): Promise<void> {
    const now = Date.now();
    await query(
      `INSERT INTO toolrig_entries (user_id, session_id, space, key, value, updated_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT (user_id, session_id, space, key)
       DO UPDATE SET value = excluded.value, updated_at = excluded.updated_at, expires_at = excluded.expires_at`,
      [
        ...this.place,
        checked(key),
        JSON.stringify(plainJson(value)),
        now,
        ttlMs === undefined ? null : Math.ceil(now + ttlMs),
      ],
    );
  }

  private async remove(query: Query, key: string): Promise<boolean> {
    const sql = `DELETE FROM toolrig_entries WHERE ${IN_SPACE} AND key = ? AND ${LIVE} RETURNING key`;
    return (await query(sql, [...this.place, checked(key), Date.now()])).length > 0;
  }
}
