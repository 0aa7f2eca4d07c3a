import { Secrets } from './secrets.js';
import type { Owner } from './store.js';

/** A kind of in-process state that a session holds, such as its browser tabs. */
export interface SessionSlot<T> {
  create(session: Session): T;
  dispose?(value: T): void | Promise<void>;
}

/** One conversation of one user. It can be passed to the store as the owner of session data. */
export class Session implements Owner {
  /** Values hidden from this session's results and log only, such as a typed password. */
  readonly secrets: Secrets;
  readonly revealed = new Set<string>();
  private readonly slots = new Map<SessionSlot<unknown>, unknown>();
  private readonly revealListeners = new Set<() => void>();
  private holds = 0;
  private lastUsedAt = Date.now();

  constructor(
    readonly user: string,
    readonly session: string,
    userSecrets: Secrets,
  ) {
    this.secrets = new Secrets(userSecrets);
  }

  get id(): string {
    return this.session;
  }

  use<T>(slot: SessionSlot<T>): T {
    if (!this.slots.has(slot)) this.slots.set(slot, slot.create(this));
    return this.slots.get(slot) as T;
  }

  /** Adds hidden tools to this session's list, and returns those that are new to it. */
  reveal(names: readonly string[]): string[] {
    const added = names.filter((name) => !this.revealed.has(name));
    for (const name of added) this.revealed.add(name);
    if (added.length > 0) for (const listener of this.revealListeners) listener();
    return added;
  }

  onReveal(listener: () => void): () => void {
    this.revealListeners.add(listener);
    return () => this.revealListeners.delete(listener);
  }

  /** Keeps the session from expiring until the matching `release`. */
  hold(): void {
    this.holds++;
  }

  release(): void {
    this.holds--;
    this.lastUsedAt = Date.now();
  }

  get idleMs(): number {
    return this.holds > 0 ? 0 : Date.now() - this.lastUsedAt;
  }

  async dispose(): Promise<void> {
    const held = [...this.slots];
    this.slots.clear();
    await Promise.allSettled(held.map(async ([slot, value]) => slot.dispose?.(value)));
  }
}

export const SESSION_IDLE_MS = 60 * 60_000;
export const MAX_SESSIONS_A_USER = 2000;
const SWEEP_MS = 60_000;

/** The live sessions of a toolkit. Ending one frees its in-process state; what it stored stays. */
export class Sessions {
  private readonly byUser = new Map<string, Map<string, Session>>();
  private readonly sweeper = setInterval(() => this.endIdle(), SWEEP_MS).unref();

  constructor(private readonly secrets: Secrets) {}

  open(user: string, id: string): Session {
    const known = this.byUser.get(user)?.get(id);
    if (known) return known;
    const session = new Session(user, id, this.secrets.of(user));
    const ofUser = this.byUser.get(user) ?? new Map<string, Session>();
    // A caller names its own sessions, and so could open any number. The stalest gives up its memory early.
    const stalest =
      ofUser.size >= MAX_SESSIONS_A_USER && [...ofUser.values()].reduce((a, b) => (a.idleMs >= b.idleMs ? a : b));
    if (stalest && stalest.idleMs > 0) void this.end(stalest);
    this.byUser.set(user, ofUser.set(id, session));
    return session;
  }

  async end(session: Session): Promise<void> {
    const ofUser = this.byUser.get(session.user);
    if (ofUser?.get(session.id) === session) ofUser.delete(session.id);
    if (ofUser?.size === 0) this.byUser.delete(session.user);
    await session.dispose();
  }

  all(): Session[] {
    return [...this.byUser.values()].flatMap((ofUser) => [...ofUser.values()]);
  }

  private endIdle(): void {
    for (const session of this.all()) if (session.idleMs > SESSION_IDLE_MS) void this.end(session);
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all(this.all().map((session) => this.end(session)));
  }
}
