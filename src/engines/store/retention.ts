import type { Query } from './database.js';

const DAY_MS = 24 * 60 * 60_000;
const CALL_LOG_DAYS = 30;
const MAX_LOGGED_CALLS = 500_000;

/** Deletes expired entries and old calls. */
export async function sweep(query: Query): Promise<void> {
  const now = Date.now();
  await query('DELETE FROM toolrig_entries WHERE expires_at <= ?', [now]);
  await query('DELETE FROM toolrig_calls WHERE id <= (SELECT max(id) FROM toolrig_calls) - ?', [MAX_LOGGED_CALLS]);
  // Ids grow with time, so the search for the first recent call stops early.
  await query('DELETE FROM toolrig_calls WHERE id < (SELECT id FROM toolrig_calls WHERE at >= ? ORDER BY id LIMIT 1)', [
    now - CALL_LOG_DAYS * DAY_MS,
  ]);
}
