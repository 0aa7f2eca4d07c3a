import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { constants, DatabaseSync, type DatabaseSyncInstance } from '@photostructure/sqlite';
import { messageOf, ToolError } from '../../../core/errors.js';
import { privateFolder } from '../../home.js';
import { binaryCell, floatCell, integerCell } from '../cells.js';
import { type BoundValue, notARead, type Outcome } from '../database.js';
import { Page } from '../page.js';
import { serveParent, watchParentFromThread } from '../serve-parent.js';
import type { SqliteRequest } from './client.js';
import { guardRequired, migrate } from './migrate.js';
import { COLUMN_TYPES, type DeclaredTables } from './tables.js';

/** Of 4 KB each: 1 GB. */
const MAX_PAGES = 262_144;
const MAX_VALUE_BYTES = 64 * 1024 * 1024;
/** Longer than a call lasts: its deadline ends the wait. */
const LOCK_WAIT_MS = 3_600_000;
const INSPECTING_PRAGMA = /^(?:table_(?:x?info|list)|index_(?:x?info|list)|foreign_key_list|data_version)$/i;

function cellOf(value: unknown, type: string | null): unknown {
  if (typeof value === 'bigint')
    return type === COLUMN_TYPES.boolean && value >> 1n === 0n ? value === 1n : integerCell(value);
  if (typeof value === 'number') return floatCell(value);
  return value instanceof Uint8Array ? binaryCell(value) : value;
}

/** SQLite has no booleans, and a whole number bound as a double would be stored in a text column as "5.0". */
const bindable = (value: BoundValue): Exclude<BoundValue, boolean> =>
  typeof value === 'boolean' || Number.isSafeInteger(value) ? BigInt(value as number) : value;

/** Why SQLite must not take this step of a statement, if it must not. */
function refusalOf(
  action: number,
  first: string | null,
  second: string | null,
  tables: DeclaredTables,
): string | undefined {
  if (action === constants.SQLITE_ATTACH) return 'This database cannot reach other files.';
  if (action === constants.SQLITE_PRAGMA && !INSPECTING_PRAGMA.test(first ?? ''))
    return `PRAGMA ${first} is not allowed.`;
  const table =
    action === constants.SQLITE_DROP_TABLE ? first : action === constants.SQLITE_ALTER_TABLE ? second : null;
  const isDeclared = Object.keys(tables).some((name) => name.toLowerCase() === table?.toLowerCase());
  return isDeclared ? `Table ${table} is declared in the config, and only that changes it.` : undefined;
}

function run(database: DatabaseSyncInstance, { tables, statement }: SqliteRequest): Outcome {
  const { isRead, maxRows, pieces, values } = statement;
  if (isRead) database.exec('PRAGMA query_only = ON');
  else guardRequired(database, tables);
  let refusal: string | undefined;
  database.setAuthorizer((action, first, second) => {
    refusal ??= refusalOf(action, first, second, tables);
    return refusal ? constants.SQLITE_DENY : constants.SQLITE_OK;
  });
  try {
    const prepared = database.prepare(pieces.join('?'), { readBigInts: true, returnArrays: true });
    const described = prepared.columns();
    if (isRead && described.length === 0) throw notARead();
    const page = new Page(maxRows);
    for (const row of prepared.iterate(...values.map(bindable)) as Iterable<unknown[]>) {
      if (!page.add(row.map((value, at) => cellOf(value, described[at]?.type ?? null))) && isRead) break;
    }
    const columns = described.map(({ name, type }) => ({ name, isJson: type === COLUMN_TYPES.json }));
    const isChange = !isRead && /^(?:insert|update|delete|replace|with)\b/i.test(pieces[0] ?? '');
    return page.outcome(columns, isChange ? database.prepare('SELECT changes() AS count').get().count : undefined);
  } catch (error) {
    if (refusal) throw new ToolError('sandboxed', refusal, 'Work with the rows of its tables.');
    throw isRead && /readonly database/.test(messageOf(error)) ? notARead() : error;
  }
}

/** SQLite does not wait for the lock that this takes, which only the first use of a file needs. */
async function useWriteAheadLog(database: DatabaseSyncInstance): Promise<void> {
  for (;;) {
    try {
      return database.exec('PRAGMA journal_mode = WAL');
    } catch (error) {
      if (!/database is locked/.test(messageOf(error))) throw error;
      await sleep(10);
    }
  }
}

watchParentFromThread();

serveParent(async (request: SqliteRequest): Promise<Outcome> => {
  privateFolder(dirname(request.path));
  const database = new DatabaseSync(request.path, { timeout: LOCK_WAIT_MS, limits: { length: MAX_VALUE_BYTES } });
  try {
    await useWriteAheadLog(database);
    database.exec(`PRAGMA max_page_count = ${MAX_PAGES}`);
    migrate(database, request.tables);
    return run(database, request);
  } finally {
    database.close();
  }
});
