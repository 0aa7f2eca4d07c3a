import { ToolError } from '../../core/errors.js';
import type { Database, Dialect, Query } from './database.js';

const COLUMN_TYPES = {
  sqlite: { key: 'TEXT', serial: 'INTEGER PRIMARY KEY' },
  postgres: { key: 'TEXT COLLATE "C"', serial: 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY' },
} satisfies Record<Dialect, unknown>;

type Migration = (types: (typeof COLUMN_TYPES)[Dialect]) => string[];

/** Entry n makes format version n + 1. A released entry is never edited. */
const MIGRATIONS: readonly Migration[] = [
  ({ key, serial }) => [
    `CREATE TABLE toolrig_entries (
      user_id ${key} NOT NULL, session_id ${key} NOT NULL, space ${key} NOT NULL, key ${key} NOT NULL,
      value TEXT NOT NULL, updated_at BIGINT NOT NULL, expires_at BIGINT,
      PRIMARY KEY (user_id, session_id, space, key))`,
    'CREATE INDEX toolrig_entries_expiry ON toolrig_entries (expires_at) WHERE expires_at IS NOT NULL',
    `CREATE TABLE toolrig_calls (
      id ${serial}, at BIGINT NOT NULL, user_id TEXT NOT NULL, session_id TEXT NOT NULL, agent TEXT NOT NULL,
      tool TEXT NOT NULL, arguments TEXT NOT NULL, error_code TEXT, duration_ms DOUBLE PRECISION NOT NULL,
      result_chars INTEGER NOT NULL)`,
  ],
];

async function versionOf(query: Query): Promise<number> {
  const [row] = await query('SELECT max(version) AS version FROM toolrig_migrations');
  return Number(row?.version ?? 0);
}

export async function migrate(database: Database): Promise<void> {
  // Reading first spares every start the write lock. A new store has no table to read yet.
  if ((await versionOf(database.query).catch(() => 0)) === MIGRATIONS.length) return;
  await database.transaction('migrations', async (query) => {
    await query('CREATE TABLE IF NOT EXISTS toolrig_migrations (version INTEGER PRIMARY KEY)');
    const current = await versionOf(query);
    if (current > MIGRATIONS.length) {
      const message = `The store has format ${current}, and this Toolrig reads up to ${MIGRATIONS.length}.`;
      throw new ToolError('store_unavailable', message, 'Upgrade Toolrig. The store was not changed.');
    }
    for (const [offset, migration] of MIGRATIONS.slice(current).entries()) {
      for (const statement of migration(COLUMN_TYPES[database.dialect])) await query(statement);
      await query('INSERT INTO toolrig_migrations (version) VALUES (?)', [current + offset + 1]);
    }
  });
}
