import { posix } from 'node:path';
import * as z from 'zod';
import { ConfigMistake } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { nameForId } from '../../engines/files/paths.js';
import { placement } from '../../engines/placement.js';
import type { Caller, Database } from '../../engines/sql/database.js';
import type { DuckDbUse } from '../../engines/sql/duckdb/client.js';
import { IN_MEMORY } from '../../engines/sql/duckdb/protocol.js';
import { localeSchema } from '../../engines/values/locale.js';
import { defineKind } from '../kind.js';
import { databaseKeys, Siblings } from './config.js';
import { databaseTool } from './database-tool.js';

const config = z.strictObject({
  path: z
    .string()
    .min(1)
    .default(IN_MEMORY)
    .describe('The database file, which may hold `{user}`, `{session}` or `{template}`, or `:memory:`.'),
  files: z
    .record(z.string(), z.string())
    .default({})
    .describe('CSV, Parquet and JSON files, by the name of their table.'),
  locale: localeSchema.optional(),
  readonly: z.boolean().default(false).describe('Refuses `execute`.'),
  sandbox: z.boolean().default(true).describe('Keeps SQL away from other files, extensions and settings.'),
  ...databaseKeys,
});

const PLACEHOLDER = /\{([^{}]*)\}/g;
const SCOPES = ['user', 'session', 'template', 'agent'];

const siblings = new Siblings<DuckDbUse>();
const loadEngine = lazy(() => import('../../engines/sql/duckdb/client.js'));

/** The function from a caller to its file. Two callers who differ in a placeholder never get one path. */
function compilePath(path: string): (caller: Caller) => string {
  const scopes = [...path.matchAll(PLACEHOLDER)].map(([, scope = '']) => scope);
  const unknown = scopes.find((scope) => !SCOPES.includes(scope));
  if (unknown !== undefined)
    throw new ConfigMistake(['path'], `There is no placeholder {${unknown}}.`, suggest(unknown, SCOPES));
  if (/\}[a-z0-9+]*\{/i.test(path))
    throw new ConfigMistake(['path'], 'Two placeholders run together.', 'Put "-", "_", "." or "/" between them.');
  // Where one name holds two placeholders, the mark between them must not occur in an id.
  const plain = /\}[^/\\]*\{/.test(path) ? /[a-z0-9]/ : undefined;
  const nameOf = (scope: string, { user, session, agent }: Caller): string => {
    if (scope !== 'session') return nameForId(scope === 'user' ? user : agent, plain);
    // Two users may give their sessions one id.
    return `${scopes.includes('user') ? '' : `${nameForId(user, plain)}=`}${nameForId(session.id, plain)}`;
  };
  return (caller) => path.replace(PLACEHOLDER, (_whole, scope) => nameOf(scope, caller));
}

export const duckDbTool = defineKind({
  summary: 'SQL on a DuckDB database of its own, and on CSV, Parquet and JSON files.',
  config,
  create(settings, host) {
    const { path, files, locale, readonly, sandbox, init, operation, operations } = settings;
    const nameOf = compilePath(path);
    const pathOf = async (caller: Caller): Promise<string> => {
      if (path === IN_MEMORY) return path;
      const name = nameOf(caller);
      await host.runtime
        .use(placement)
        .claimFile(JSON.stringify([caller.agent, posix.normalize(name)]), host.resolve(name));
      return host.resolve(name);
    };
    const modes = operations ? Object.values(operations).map(({ mode }) => mode) : [operation ?? 'execute'];
    const use: DuckDbUse = {
      sandbox,
      init,
      mayWrite: !readonly && modes.includes('execute'),
      folder: host.resolve('.'),
      files: Object.entries(files).map(([name, file]) => ({ name, path: host.resolve(file), locale })),
    };
    const uses = siblings.join(host.settings, path === IN_MEMORY ? path : host.resolve(path), use);
    const database: Database = {
      run: async (statement, caller) =>
        host.runtime.use((await loadEngine()).duckDb).run(await pathOf(caller), use, uses, statement, caller),
    };
    const tables = use.files.length > 0 ? ` with the tables ${Object.keys(files).join(', ')}` : '';
    const backend = {
      subject: `a DuckDB database${tables}`,
      dialect: () => 'duckdb' as const,
      database,
      takesValues: true,
    };
    return { ...databaseTool(settings, backend, host), openWorld: !sandbox };
  },
});
