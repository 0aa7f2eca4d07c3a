import { setImmediate as nextTurn } from 'node:timers/promises';
import { SHARED } from '../../core/store.js';
import { SqlCollection } from './collection.js';
import type { Database, Query } from './database.js';
import { type Retention, retentionSettings } from './settings.js';

const DAY_MS = 24 * 60 * 60_000;
/** SQLite works on the thread that serves calls, so it deletes a little at a time. */
const CALLS_PER_DELETE = 5000;
export const SWEEP_MS = 60_000;

async function trimCallLog(query: Query, { call_log_days, call_log_rows }: Retention): Promise<void> {
  const [first] = await query('SELECT min(id) AS id FROM toolrig_calls');
  const [last] = await query('SELECT max(id) AS id FROM toolrig_calls');
  // Ids grow with time, so the search for the first recent call stops early.
  const [recent] = await query('SELECT id FROM toolrig_calls WHERE at >= ? ORDER BY id LIMIT 1', [
    Math.floor(Date.now() - call_log_days * DAY_MS),
  ]);
  const end = Number(last?.id ?? 0) + 1;
  const firstKept = Math.max(Number(recent?.id ?? end), end - call_log_rows);
  for (let done = Number(first?.id ?? end); done < firstKept; done += CALLS_PER_DELETE) {
    await query('DELETE FROM toolrig_calls WHERE id < ?', [Math.min(firstKept, done + CALLS_PER_DELETE)]);
    await nextTurn();
  }
}

async function dropIdleSessions(query: Query, { idle_session_days }: Retention): Promise<void> {
  const since = Math.floor(Date.now() - idle_session_days * DAY_MS);
  const unwritten = `SELECT user_id, session_id FROM toolrig_entries WHERE session_id <> '' GROUP BY user_id, session_id HAVING max(updated_at) < ?`;
  if ((await query(`${unwritten} LIMIT 1`, [since])).length === 0) return;
  // A session that only reads is still in use.
  const idle = `${unwritten} EXCEPT SELECT user_id, session_id FROM toolrig_calls WHERE at >= ?`;
  await query(`DELETE FROM toolrig_entries WHERE (user_id, session_id) IN (${idle})`, [since, since]);
}

/**
 * Deletes expired entries, old calls and idle sessions, unless another process has just done so.
 * The store remembers the last `chosen` retention, so that a command run without that config does not apply the defaults.
 */
export async function sweep(database: Database, chosen: Retention | undefined): Promise<void> {
  const notes = new SqlCollection<unknown>(database, SHARED, ['retention']);
  const remembered = (await notes.get('policy')) as Retention | undefined;
  const isNew = chosen !== undefined && JSON.stringify(chosen) !== JSON.stringify(remembered);
  if (isNew) await notes.set('policy', chosen);
  else if (await notes.get('swept')) return;
  await notes.set('swept', true, { ttlMs: SWEEP_MS - 1000 });

  const retention = chosen ?? remembered ?? retentionSettings.parse({});
  await database.query('DELETE FROM toolrig_entries WHERE expires_at <= ?', [Date.now()]);
  await trimCallLog(database.query, retention);
  if (!isNew && (await notes.get('sessions swept'))) return;
  await notes.set('sessions swept', true, { ttlMs: Math.min(DAY_MS, (retention.idle_session_days * DAY_MS) / 4) });
  await dropIdleSessions(database.query, retention);
}
