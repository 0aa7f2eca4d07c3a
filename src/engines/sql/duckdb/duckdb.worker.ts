import { realPathOf } from '../../files/paths.js';
import type { Outcome } from '../database.js';
import { serveParent } from '../serve-parent.js';
import { IN_MEMORY, type Request } from './protocol.js';
import { SharedDatabase } from './shared-database.js';

const STOP_GRACE_MS = 1000;

/** By real path. One in memory goes by its toolkit instead. */
const databases = new Map<string, SharedDatabase>();

serveParent(async (request: Request, signal): Promise<Outcome | undefined> => {
  if ('release' in request) {
    for (const [key, database] of databases) {
      const isOwn = key.startsWith(`${IN_MEMORY}${request.release}`);
      if (isOwn || !key.startsWith(IN_MEMORY)) await database.releaseIfIdle(STOP_GRACE_MS);
      if (isOwn) databases.delete(key);
    }
    return undefined;
  }
  const { owner, profile } = request;
  const path = request.path === IN_MEMORY ? IN_MEMORY : await realPathOf(request.path);
  const key = path === IN_MEMORY ? `${IN_MEMORY}${owner}:${profile.sandbox}` : path;
  const database = databases.get(key) ?? new SharedDatabase();
  databases.set(key, database);
  return database.run({ ...request, path }, signal);
});
