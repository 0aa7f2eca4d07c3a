import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { digest } from '../core/digest.js';
import { ToolError } from '../core/errors.js';
import { lazy } from '../core/lazy.js';
import type { Session, SessionSlot } from '../core/session.js';
import type { Collection, Owner } from '../core/store.js';
import { keptSecret } from './home.js';
import type { Engine, Runtime } from './runtime.js';

interface Holder {
  id: string;
  replica: string;
}

/** How long the tabs of a replica that died keep their session from moving. */
const CLAIM_MS = 20_000;

export const replicaName = lazy(() => (process.env.TOOLRIG_REPLICA || hostname()).replace(/[^\w-]/g, '-').slice(0, 40));

const elsewhere = (what: string, { replica }: Holder): ToolError =>
  new ToolError(
    'wrong_replica',
    `${what} on replica ${replica}, and this call reached ${replicaName()}.`,
    'The operator must route each caller to one replica.',
  );

/** With a store that replicas share, records which of them holds what cannot be shared, so that a stray call fails rather than starts afresh. */
export class Placement {
  private readonly processId = randomUUID();
  private readonly claimedFiles = new Set<string>();
  private readonly homeId = lazy(() => digest(keptSecret(this.runtime.home, 'home-id')));

  private readonly tabs: SessionSlot<{ claims: Collection<Holder>; renewal?: NodeJS.Timeout }> = {
    create: (session) => ({ claims: this.runtime.store.collection(session, 'placement') }),
    dispose: async ({ claims, renewal }) => {
      clearInterval(renewal);
      await claims.update('tabs', (held) => (held?.id === this.processId ? undefined : held));
    },
  };

  constructor(private readonly runtime: Runtime) {}

  /** Throws if another live process holds this session's browser tabs. */
  async claimTabs(session: Session): Promise<void> {
    if (!this.runtime.store.isShared) return;
    const slot = session.use(this.tabs);
    if (slot.renewal) return;
    const mine = { id: this.processId, replica: replicaName() };
    const claim = (): Promise<Holder | undefined> =>
      slot.claims.update('tabs', (held) => (held && held.id !== mine.id ? held : mine), { ttlMs: CLAIM_MS });
    const holder = await claim();
    if (holder && holder.id !== mine.id) throw elsewhere("This session's tabs are open", holder);
    slot.renewal ??= setInterval(() => claim().catch(() => undefined), CLAIM_MS / 4).unref();
  }

  /**
   * Throws if this file is missing here because a replica with another home folder made it.
   * @param exists Whether the file is here, in which case it is claimed whoever had it.
   */
  async claimFile(owner: Owner, name: string, exists: boolean): Promise<void> {
    if (!this.runtime.store.isShared) return;
    const key = digest(owner.user, owner.session, name);
    if (this.claimedFiles.has(key)) return;
    const mine = { id: this.homeId(), replica: replicaName() };
    const holder = await this.runtime.store
      .collection<Holder>(owner, 'placement')
      .update(key, (held) => (held && !exists ? held : mine));
    if (holder && holder.id !== mine.id) throw elsewhere('This file is kept', holder);
    this.claimedFiles.add(key);
  }
}

export const placement: Engine<Placement> = (runtime) => new Placement(runtime);
