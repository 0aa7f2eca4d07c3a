import { ConfigError } from '../../core/errors.js';
import { SHARED } from '../../core/store.js';
import { CALL_COLUMNS } from './call-log.js';
import { SqlCollection } from './collection.js';
import type { Database, Query, Row, SqlValue } from './database.js';
import type { StoreLocation } from './location.js';
import { migrate } from './migrations.js';

const BATCH = 200;
/** A batch is held in memory several times over, and one entry may be a file of many megabytes. */
const BATCH_BYTES = 8 * 1024 * 1024;
const KEY_COLUMNS = ['user_id', 'session_id', 'space', 'key'];
const ENTRY_COLUMNS = [...KEY_COLUMNS, 'value', 'updated_at', 'expires_at'];
/** What belongs to running processes or to one store, and not to its users. */
const HOUSEKEEPING = ['leases', 'retention', 'copied', 'doctor', 'rate', 'placement', 'replicas'].map((name) =>
  JSON.stringify([name]),
);

/** Open approvals are kept in one list for all, and each names its user. */
const REQUESTS = JSON.stringify(['requests']);

const userOf = ({ space, value, user_id }: Row): SqlValue | undefined =>
  space === REQUESTS && user_id === SHARED.user ? JSON.parse(String(value)).user : user_id;

const marks = (count: number): string => `(${Array(count).fill('?').join(', ')})`;
const valuesOf = (row: Row, columns: readonly string[]): SqlValue[] => columns.map((column) => row[column] ?? null);

function insert(
  query: Query,
  table: string,
  columns: readonly string[],
  rows: readonly Row[],
  tail = '',
): Promise<Row[]> {
  const sql = `INSERT INTO ${table} (${columns.join(', ')}) VALUES ${rows.map(() => marks(columns.length)).join(', ')} ${tail}`;
  return query(
    sql,
    rows.flatMap((row) => valuesOf(row, columns)),
  );
}

/** How many of the first rows fit in a batch. One always does. */
function fitting(sizes: readonly Row[]): number {
  let total = 0;
  const over = sizes.findIndex(({ size }) => {
    total += Number(size);
    return total > BATCH_BYTES;
  });
  return over < 0 ? sizes.length : Math.max(1, over);
}

async function copyEntries(from: Query, to: Query, user: string | undefined): Promise<number> {
  const key = KEY_COLUMNS.join(', ');
  const select = (columns: string, after: SqlValue[], limit: number): Promise<Row[]> =>
    from(
      `SELECT ${columns} FROM toolrig_entries WHERE (${key}) > (?, ?, ?, ?) AND (user_id = coalesce(?, user_id) OR space = ?)
       AND space NOT IN ${marks(HOUSEKEEPING.length)} AND (expires_at IS NULL OR expires_at > ?) ORDER BY ${key} LIMIT ?`,
      [...after, user ?? null, REQUESTS, ...HOUSEKEEPING, Date.now(), limit],
    );
  // A row comes back unless the target holds another value under its key.
  const onConflict = `ON CONFLICT (${key}) DO UPDATE SET updated_at = excluded.updated_at WHERE toolrig_entries.value = excluded.value RETURNING key`;
  let count = 0;
  for (let after: SqlValue[] = ['', '', '', '']; ; ) {
    const sizes = await select('octet_length(value) AS size', after, BATCH);
    const found = await select(ENTRY_COLUMNS.join(', '), after, fitting(sizes));
    if (found.length === 0) return count;
    after = valuesOf(found.at(-1) as Row, KEY_COLUMNS);
    const rows = found.filter((row) => user === undefined || userOf(row) === user);
    if (rows.length === 0) continue;
    if ((await insert(to, 'toolrig_entries', ENTRY_COLUMNS, rows, onConflict)).length < rows.length) {
      throw new ConfigError(
        'The target holds other values under some of the same keys, so nothing was copied. Copy into an empty store, or one --user at a time.',
      );
    }
    count += rows.length;
  }
}

async function copyCalls(
  from: Query,
  to: Query,
  user: string | undefined,
  afterId: number,
): Promise<{ count: number; lastId: number }> {
  const select = `SELECT id, ${CALL_COLUMNS} FROM toolrig_calls WHERE id > ? AND user_id = coalesce(?, user_id) ORDER BY id LIMIT ${BATCH}`;
  for (let count = 0, lastId = afterId; ; ) {
    const rows = await from(select, [lastId, user ?? null]);
    if (rows.length === 0) return { count, lastId };
    await insert(to, 'toolrig_calls', CALL_COLUMNS.split(', '), rows);
    count += rows.length;
    lastId = Number(rows.at(-1)?.id);
  }
}

async function opened<T>(location: StoreLocation, work: (database: Database) => Promise<T>): Promise<T> {
  const database = await location.connect();
  try {
    await migrate(database);
    return await work(database);
  } finally {
    await database.close();
  }
}

/** Copies all of a store, or one user's part, in one transaction of the target. The source is only read, and a repeat adds nothing twice. */
export function copyStore(
  source: StoreLocation,
  target: StoreLocation,
  user?: string,
): Promise<{ entries: number; calls: number }> {
  return opened(source, ({ query: from }) =>
    opened(target, (database) =>
      database.transaction('copy', async (to) => {
        const entries = await copyEntries(from, to, user);
        const progress = new SqlCollection<number>({ query: to, transaction: (_lock, work) => work(to) }, SHARED, [
          'copied',
        ]);
        const mark = JSON.stringify([source.name, user]);
        const { count, lastId } = await copyCalls(from, to, user, (await progress.get(mark)) ?? 0);
        await progress.set(mark, lastId);
        return { entries, calls: count };
      }),
    ),
  );
}
