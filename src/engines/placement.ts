import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { hostname } from 'node:os';
import { digest } from '../core/digest.js';
import { ToolError } from '../core/errors.js';
import { lazy } from '../core/lazy.js';
import type { Session, SessionSlot } from '../core/session.js';
import { type Collection, type Collections, type Owner, SHARED } from '../core/store.js';
import { keptSecret } from './home.js';
import type { Engine, Runtime } from './runtime.js';

interface Holder {
  replica: string;
  process: string;
  /** Replicas that share a data folder share its files. */
  home: string;
}

const NEW_SESSION = ', or start a new session';

/** What lasts no longer than its replica: who can reach it, and how an error speaks of it. */
const PASSING = {
  tabs: { reach: 'process', where: "This session's tabs are open", otherwise: NEW_SESSION },
  scratch: { reach: 'home', where: "This session's scratch files are", otherwise: NEW_SESSION },
  memory: { reach: 'process', where: 'This database is in memory', otherwise: '' },
} as const;

type Passing = keyof typeof PASSING;

/** How long a replica that died keeps what it held from moving. */
const ALIVE_MS = 10_000;
const MAX_REMEMBERED_FILES = 10_000;

export const replicaName = lazy(() => (process.env.TOOLRIG_REPLICA || hostname()).replace(/[^\w-]/g, '-').slice(0, 40));

const elsewhere = (where: string, { replica }: Holder, otherwise: string): ToolError =>
  new ToolError(
    'wrong_replica',
    `${where} on replica ${replica}, and this call reached ${replica === replicaName() ? 'another of that name' : replicaName()}.`,
    `The operator must route each caller to one replica (session affinity)${otherwise}.`,
  );

const claimsOf = (within: Collections, owner: Owner): Collection<Holder> => within.collection(owner, 'placement');
const livingIn = (within: Collections): Collection<true> => within.collection(SHARED, 'replicas');

/** Lets other replicas make anew the database files of one that is gone for good. Returns how many there were. */
export async function forgetReplica(store: Collections, replica: string): Promise<number> {
  const files = claimsOf(store, SHARED);
  const held = (await files.list()).filter(({ value }) => value.replica === replica);
  for (const { key } of held) await files.delete(key);
  return held.length;
}

/** With a store that replicas share, records which of them holds what cannot be shared, so that a stray call fails rather than starts afresh. */
export class Placement {
  private readonly me = lazy(
    (): Holder => ({
      replica: replicaName(),
      process: randomUUID(),
      home: digest(keptSecret(this.runtime.home, 'home-id')),
    }),
  );
  private readonly claimedFiles = new Set<string>();
  private heartbeat: NodeJS.Timeout | undefined;

  private readonly held: SessionSlot<{ session: Session; things: Set<Passing> }> = {
    create: (session) => ({ session, things: new Set() }),
    dispose: async ({ session, things }) => {
      const release = (holder?: Holder): Holder | undefined =>
        holder?.process === this.me().process ? undefined : holder;
      for (const thing of things) await claimsOf(this.runtime.store, session).update(thing, release);
    },
  };

  constructor(private readonly runtime: Runtime) {}

  /** Takes a session's tabs or scratch files until it ends, or throws if a live replica has them. */
  async claimForSession(session: Session, thing: Passing): Promise<void> {
    if (!this.runtime.store.isShared) return;
    const { things } = session.use(this.held);
    if (things.has(thing)) return;
    await this.claim(session, thing);
    things.add(thing);
  }

  /** Takes it for as long as this process lives, or throws if a live replica has it. */
  async claim(owner: Owner, thing: Passing): Promise<void> {
    const { store } = this.runtime;
    if (!store.isShared) return;
    const beat = (within: Collections): Promise<void> =>
      livingIn(within).set(this.me().process, true, { ttlMs: ALIVE_MS });
    await store.transaction(digest('placement', owner.user, owner.session, thing), async (within) => {
      await this.refuseIfElsewhere(owner, thing, within);
      if (!this.heartbeat) await beat(within);
      await claimsOf(within, owner).set(thing, this.me());
    });
    this.heartbeat ??= setInterval(() => beat(store).catch(() => undefined), ALIVE_MS / 5).unref();
  }

  /** For a call that finds nothing here, and would otherwise report that there is nothing. */
  async refuseIfElsewhere(owner: Owner, thing: Passing, within: Collections = this.runtime.store): Promise<void> {
    if (!this.runtime.store.isShared) return;
    const { reach, where, otherwise } = PASSING[thing];
    const holder = await claimsOf(within, owner).get(thing);
    if (holder && holder[reach] !== this.me()[reach] && (await livingIn(within).get(holder.process)))
      throw elsewhere(where, holder, otherwise);
  }

  /**
   * Throws if a database file is missing here because another replica made it, even one that is down: a second copy would split the data.
   * @param name What all replicas call the file.
   */
  async claimFile(name: string, path: string): Promise<void> {
    if (!this.runtime.store.isShared) return;
    const isHere = existsSync(path);
    if (isHere && this.claimedFiles.has(path)) return;
    const mine = this.me();
    const holder = await claimsOf(this.runtime.store, SHARED).update(digest(name), (held) =>
      held && !isHere ? held : mine,
    );
    if (holder && holder.home !== mine.home) {
      const otherwise = `, or run \`toolrig store forget ${holder.replica}\` if that one's files are gone for good`;
      throw elsewhere('This database is kept', holder, otherwise);
    }
    if (this.claimedFiles.size >= MAX_REMEMBERED_FILES) this.claimedFiles.clear();
    this.claimedFiles.add(path);
  }

  async close(): Promise<void> {
    if (!this.heartbeat) return;
    clearInterval(this.heartbeat);
    await livingIn(this.runtime.store).delete(this.me().process);
  }
}

export const placement: Engine<Placement> = (runtime) => new Placement(runtime);
