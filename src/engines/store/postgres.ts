import pg from 'pg';
import type { Database, Query, Row, SqlValue } from './database.js';

const POOL_SIZE = 10;
const CONNECT_MS = 5000;
const STATEMENT_MS = 15_000;

const numbered = new Map<string, string>();

function withNumberedValues(sql: string): string {
  let text = numbered.get(sql);
  if (text === undefined) {
    let count = 0;
    text = sql.replaceAll('?', () => `$${++count}`);
    numbered.set(sql, text);
  }
  return text;
}

const queryOn =
  (client: pg.Pool | pg.PoolClient): Query =>
  async (sql, values: readonly SqlValue[] = []) =>
    (await client.query<Row>(withNumberedValues(sql), [...values])).rows;

export async function openPostgres(url: string): Promise<Database> {
  const pool = new pg.Pool({
    connectionString: url,
    max: POOL_SIZE,
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: STATEMENT_MS,
    keepAlive: true,
    application_name: 'toolrig',
  });
  // A connection that breaks is dropped from the pool, and the statement that was on it fails by itself.
  const ignore = (): void => undefined;
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));

  async function transaction<R>(lock: string, work: (query: Query) => Promise<R>): Promise<R> {
    const client = await pool.connect();
    const query = queryOn(client);
    let isBroken = false;
    try {
      // The timeout frees the lock of a replica that froze while it held it.
      await client.query(
        `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = ${STATEMENT_MS}`,
      );
      await query('SELECT pg_advisory_xact_lock(hashtextextended(?, 0))', [lock]);
      const result = await work(query);
      // After a failed statement, PostgreSQL answers COMMIT with a rollback and no error.
      if ((await client.query('COMMIT')).command !== 'COMMIT') throw new Error('the transaction was rolled back');
      return result;
    } catch (error) {
      isBroken = await client.query('ROLLBACK').then(
        () => false,
        () => true,
      );
      throw error;
    } finally {
      client.release(isBroken);
    }
  }

  return { dialect: 'postgres', query: queryOn(pool), transaction, close: () => pool.end() };
}
