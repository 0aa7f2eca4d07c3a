import * as z from 'zod';
import { ConfigMistake, ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { missingVariable, secretFromEnv } from '../../engines/environment.js';
import type { Runtime } from '../../engines/runtime.js';
import type { Database } from '../../engines/sql/database.js';
import { connectionUrl, dialectOfUrl, type ServerDialect } from '../../engines/sql/server-url.js';
import { defineKind } from '../kind.js';
import { databaseKeys, Siblings } from './config.js';
import { databaseTool } from './database-tool.js';

const config = z.strictObject({
  dialect: z
    .enum(['postgres', 'postgresql', 'mysql', 'mariadb'])
    .optional()
    .describe("The kind of server. Default: by the URL's scheme."),
  url_env: z.string().optional().describe('The environment variable that holds the connection URL.'),
  url: z.string().optional().describe('The connection URL: `postgres://USER@HOST:PORT/DATABASE` or `mysql://...`.'),
  password_env: z
    .string()
    .optional()
    .describe("The environment variable that holds the password, in place of the URL's."),
  readonly: z.boolean().default(true).describe('Refuses `execute`.'),
  ...databaseKeys,
});

type Config = z.output<typeof config>;

const siblings = new Siblings<(() => Promise<Database>) | undefined>();

function givenUrl({ url, url_env = '' }: Config): string {
  const given = url ?? process.env[url_env];
  if (!given) throw missingVariable(url_env);
  return given;
}

function dialectOf(settings: Config): ServerDialect {
  const dialect = dialectOfUrl(settings.dialect ? `${settings.dialect}://` : givenUrl(settings).trim());
  if (dialect) return dialect;
  const hint = 'The operator must start it with postgres:// or mysql://.';
  throw new ToolError('invalid_config', 'The connection URL names no known kind of server.', hint);
}

async function openDatabase(settings: Config, runtime: Runtime): Promise<Database> {
  const { servers } = await import('../../engines/sql/servers.js');
  const dialect = dialectOf(settings);
  const password = settings.password_env && secretFromEnv(settings.password_env, runtime.secrets);
  const url = connectionUrl(givenUrl(settings), dialect, runtime.secrets, password);
  return runtime.use(servers).database(dialect, url, settings.init);
}

export const sqlTool = defineKind({
  summary: 'SQL on a PostgreSQL, MySQL or MariaDB server, read-only unless the config says otherwise.',
  config,
  create(settings, host) {
    const { url, url_env, init } = settings;
    if ((url === undefined) === (url_env === undefined))
      throw new ConfigMistake(
        ['url_env'],
        'Give either `url_env` or `url`.',
        'Prefer `url_env`, which keeps the password out of the file.',
      );
    if (url_env && !process.env[url_env]) host.warn(['url_env'], `${url_env} is not set, so every call will fail.`);
    const openOwn = lazy(() => openDatabase(settings, host.runtime));
    const all = siblings.join(host.settings, url ?? `$${url_env}`, init.length > 0 ? openOwn : undefined);
    const open = lazy(async () => {
      // Another tool's `init` may make this one's tables. If it fails, that tool reports it.
      for (const other of all) if (other !== openOwn) await other?.().catch(() => undefined);
      return openOwn();
    });
    const dialect = lazy(() => dialectOf(settings));
    const named = dialectOfUrl(settings.dialect ? `${settings.dialect}://` : (url ?? process.env[url_env ?? ''] ?? ''));
    const subject = `a ${named ? { postgres: 'PostgreSQL', mysql: 'MySQL' }[named] : 'server'} database`;
    const database: Database = { run: async (statement, caller) => (await open()).run(statement, caller) };
    return databaseTool(settings, { subject, dialect, database }, host);
  },
});
