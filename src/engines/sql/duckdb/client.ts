import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { digest } from '../../../core/digest.js';
import { placement } from '../../placement.js';
import type { Engine, Runtime } from '../../runtime.js';
import type { Caller, Outcome, Statement } from '../database.js';
import { HelperProcess } from '../helper-process.js';
import { splitStatements } from '../sql-text.js';
import { type DataFile, DataFiles } from './data-files.js';
import { IN_MEMORY, type Profile, type Request } from './protocol.js';

/** What one tool asks of its database. */
export interface DuckDbUse {
  sandbox: boolean;
  mayWrite: boolean;
  init: readonly string[];
  folder: string;
  files: readonly DataFile[];
}

// DuckDB allows one writer for a file, so all toolkits of this process share one child.
let helper: HelperProcess<Request, Outcome | undefined> | undefined;
const clients = new Set<DuckDbClient>();

/** A running query takes one of the child's threads. Times do not depend on this machine's zone. */
const HELPER_ENV = { UV_THREADPOOL_SIZE: '64', TZ: 'UTC' };

function runningHelper(): NonNullable<typeof helper> {
  if (!helper?.isReusable) helper = new HelperProcess('duckdb', HELPER_ENV);
  return helper;
}

class DuckDbClient {
  private readonly owner = randomUUID();
  private readonly cache: string;
  private readonly files: DataFiles;

  /** Users who have a database in memory of their own. */
  private readonly writers = new Set<string>();

  constructor(private readonly runtime: Runtime) {
    this.cache = join(runtime.home, 'cache', 'duckdb');
    this.files = new DataFiles(this.cache);
    clients.add(this);
    // It starts while the first call's files are converted.
    runningHelper();
  }

  /** @param uses Those of all tools on this path, `use` among them. */
  async run(
    path: string,
    use: DuckDbUse,
    uses: readonly DuckDbUse[],
    statement: Statement,
    caller: Caller,
  ): Promise<Outcome> {
    const owner =
      path === IN_MEMORY && uses.some(({ mayWrite }) => mayWrite)
        ? await this.ownerInMemory(statement, caller)
        : this.owner;
    // Another tool's `init` may read its files. If one is broken, that tool reports it.
    const needed = uses.flatMap((other) => (other !== use && other.init.length > 0 ? other.files : []));
    await Promise.allSettled(needed.map((file) => this.files.prepare(file)));
    const imported = await Promise.all(use.files.map((file) => this.files.prepare(file)));
    const profile: Profile = {
      sandbox: use.sandbox,
      readOnly: uses.every(({ mayWrite, init }) => !mayWrite && init.length === 0),
      setups: uses.map(({ init, folder, files }) => ({
        statements: init.flatMap((script) => splitStatements(script, 'duckdb')),
        folder,
        tables: files.map((file) => ({ name: file.name, parquet: this.files.parquetOf(file) })),
      })),
      spillFolder: join(this.cache, `spill-${owner}`),
    };
    const filesVersion = imported.map(({ version }) => version).join();
    const request = { owner, path, profile, own: uses.indexOf(use), filesVersion, statement };
    const outcome = (await runningHelper().request(request, caller)) as Outcome;
    const sql = statement.pieces.join('').toLowerCase();
    return {
      ...outcome,
      notes: imported.flatMap(({ notes }, at) => (sql.includes(use.files[at]?.name.toLowerCase() ?? '') ? notes : [])),
    };
  }

  /** Users share the database in memory as `init` left it. One who writes gets a copy of their own. */
  private async ownerInMemory({ isRead }: Statement, { user }: Caller): Promise<string> {
    if (!this.writers.has(user)) {
      const place = this.runtime.use(placement);
      if (isRead) return place.refuseIfElsewhere({ user }, 'memory').then(() => this.owner);
      await place.claim({ user }, 'memory');
      this.writers.add(user);
    }
    return `${this.owner}-${digest(user)}`;
  }

  async close(): Promise<void> {
    clients.delete(this);
    this.files.close();
    const used = helper;
    if (!used?.isReusable) return;
    await used.request({ release: this.owner });
    if (clients.size > 0) return;
    used.close();
    await used.ended;
  }
}

export const duckDb: Engine<DuckDbClient> = (runtime) => new DuckDbClient(runtime);
