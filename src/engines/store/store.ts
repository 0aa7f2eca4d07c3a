import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { type Collection, type Collections, type Owner, SHARED, type Store } from '../../core/store.js';
import { BatchedCallLog } from './call-log.js';
import { SqlCollection } from './collection.js';
import type { Database, Query } from './database.js';
import { locateStore, type StoreLocation } from './location.js';
import { migrate } from './migrations.js';
import { SWEEP_MS, sweep } from './retention.js';
import type { Retention } from './settings.js';

/** How long a process that died keeps others waiting. A live one renews its lease. */
const LEASE_MS = 15_000;
const LEASE_POLL_MS = 25;

interface StoreOptions {
  home: string;
  /** See `locateStore`. Default: `TOOLRIG_STORE`. */
  url?: string;
  warn(message: string): void;
  retention?(): Retention | undefined;
}

function unavailable(error: unknown): ToolError {
  if (error instanceof ToolError) return error;
  const hint = 'Check the disk or the database (`toolrig doctor`), then call again.';
  return new ToolError('store_unavailable', `The store failed: ${messageOf(error)}.`, hint);
}

const reportingFailure =
  (query: Query): Query =>
  (sql, values) =>
    query(sql, values).catch((error) => Promise.reject(unavailable(error)));

class SqlStore implements Store {
  readonly calls: BatchedCallLog;
  readonly isShared: boolean;
  private opened: Database | undefined;
  private sweeper: NodeJS.Timeout | undefined;
  private isClosed = false;
  private readonly open: () => Promise<Database>;

  private readonly database: Pick<Database, 'query' | 'transaction'> = {
    query: reportingFailure(async (sql, values) => (await this.open()).query(sql, values)),
    transaction: async (lock, work) => {
      // What `work` throws is the caller's own; anything else is the database's.
      let thrownByWork: unknown;
      const guarded = (query: Query): ReturnType<typeof work> =>
        work(reportingFailure(query)).catch((error) => {
          thrownByWork = error;
          throw error;
        });
      try {
        return await (await this.open()).transaction(lock, guarded);
      } catch (error) {
        throw error === thrownByWork ? error : unavailable(error);
      }
    },
  };

  constructor(
    private readonly location: StoreLocation,
    private readonly options: StoreOptions,
  ) {
    this.isShared = location.isShared;
    this.calls = new BatchedCallLog(this.database, location.isShared ? 'postgres' : 'sqlite', options.warn);
    const openOnce = lazy(() => this.prepare());
    this.open = () => (this.isClosed ? Promise.reject(new Error('it is closed')) : openOnce());
  }

  collection<T>(owner: Owner, ...path: string[]): Collection<T> {
    return new SqlCollection(this.database, owner, path);
  }

  transaction<R>(lock: string, work: (collections: Collections) => Promise<R>): Promise<R> {
    return this.database.transaction(lock, (query) => {
      const inside: Pick<Database, 'query' | 'transaction'> = { query, transaction: (_lock, nested) => nested(query) };
      return work({ collection: (owner, ...path) => new SqlCollection(inside, owner, path) });
    });
  }

  async exclusive<R>(name: string, work: () => Promise<R>, signal?: AbortSignal): Promise<R> {
    const leases = this.collection<{ holder: string }>(SHARED, 'leases');
    const holder = randomUUID();
    const claim = async (): Promise<boolean> => {
      const lease = await leases.update(name, (held) => (held && held.holder !== holder ? held : { holder }), {
        ttlMs: LEASE_MS,
      });
      return lease?.holder === holder;
    };
    while (!(await claim())) await sleep(LEASE_POLL_MS, undefined, { signal });
    const renewal = setInterval(() => claim().catch(() => false), LEASE_MS / 3);
    try {
      return await work();
    } finally {
      clearInterval(renewal);
      // A lease that cannot be released runs out by itself.
      await leases.update(name, (held) => (held?.holder === holder ? undefined : held)).catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    if (this.isClosed) return;
    await this.calls.flush();
    this.isClosed = true;
    clearInterval(this.sweeper);
    await this.opened?.close();
  }

  private async prepare(): Promise<Database> {
    const database = await this.location.connect();
    try {
      await migrate(database);
    } catch (error) {
      await database.close();
      throw error;
    }
    // Expired entries are invisible to reads, so a sweep that fails costs only space until the next.
    const sweepQuietly = (): Promise<void> => sweep(database, this.options.retention?.()).catch(() => undefined);
    await sweepQuietly();
    this.sweeper = setInterval(sweepQuietly, SWEEP_MS).unref();
    this.opened = database;
    return database;
  }
}

/** Does no I/O: the database is opened and migrated on first use. */
export function openStore(options: StoreOptions): Store {
  return new SqlStore(locateStore(options.home, options.url ?? (process.env.TOOLRIG_STORE || undefined)), options);
}
