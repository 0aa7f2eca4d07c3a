import { messageOf, ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import type { Engine } from '../runtime.js';
import { type Caller, type Database, initFailed, type Statement } from './database.js';
import { Pool } from './pool.js';
import type { ServerConnection } from './server-connection.js';
import type { ServerDialect } from './server-url.js';
import { codeOnly, isSetting, splitStatements } from './sql-text.js';

const POOL_SIZE = 20;
const MAX_TIMEOUT_SECS = 2_000_000;

const DRIVERS: Record<ServerDialect, () => Promise<{ connect(url: string): Promise<ServerConnection> }>> = {
  postgres: lazy(() => import('./postgres/connection.js')),
  mysql: lazy(() => import('./mysql/connection.js')),
};

async function open(dialect: ServerDialect, url: string, scripts: readonly string[]): Promise<ServerConnection> {
  const connection = await (await DRIVERS[dialect]()).connect(url).catch((error) => {
    const hint = 'Tell the user: the server may be down, or the URL wrong.';
    throw new ToolError(
      'database_unavailable',
      `Cannot connect to the database: ${messageOf(error).replace(/\.$/, '')}.`,
      hint,
    );
  });
  try {
    for (const script of scripts) await connection.script(script);
    return connection;
  } catch (error) {
    connection.close();
    throw initFailed(`${messageOf(error)}.`);
  }
}

/** Whether a model's statement may leave a variable, a lock or a setting behind for the connection's next caller. */
function mayLeaveState({ pieces, isRead }: Statement, dialect: ServerDialect): boolean {
  const code = codeOnly(pieces.join(''), dialect);
  if (/:=|into\s*@|_lock\w*\s*\(|dblink_connect/i.test(code)) return true;
  return !isRead && (!/^(?:insert|update|delete|replace|merge)\b/i.test(code) || /set_config/i.test(code));
}

/** The PostgreSQL and MySQL servers that a toolkit's tools use. */
class Servers {
  private readonly pools = new Map<string, Pool<ServerConnection>>();
  private readonly inits = new Map<string, () => Promise<void>>();

  /**
   * The database at `url`, once `init` has run. Its settings are repeated on every connection, so tools share a pool
   * where their URL and their settings are the same.
   */
  async database(dialect: ServerDialect, url: string, init: readonly string[]): Promise<Database> {
    const statements = init.flatMap((script) => splitStatements(script, dialect));
    const settings = statements.filter(isSetting);
    if (settings.length < statements.length) await this.initOnce(dialect, url, statements);
    const key = JSON.stringify([url, settings]);
    const pool = this.pools.get(key) ?? new Pool(() => open(dialect, url, settings), POOL_SIZE);
    this.pools.set(key, pool);
    return {
      run: (statement: Statement, caller: Caller) =>
        pool.use(caller, (connection) => {
          if (!statement.isDeclared && mayLeaveState(statement, dialect)) connection.isReusable = false;
          // The database's own limit is a second later than ours, and acts only if this process dies.
          return connection.run(statement, Math.min(Math.ceil(caller.remainingMs() / 1000) + 1, MAX_TIMEOUT_SECS));
        }),
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.pools.values()].map((pool) => pool.close()));
  }

  private initOnce(dialect: ServerDialect, url: string, statements: readonly string[]): Promise<void> {
    const key = JSON.stringify([url, statements]);
    const run = this.inits.get(key) ?? lazy(async () => (await open(dialect, url, statements)).close());
    this.inits.set(key, run);
    return run();
  }
}

export const servers: Engine<Servers> = () => new Servers();
