import { ToolError } from './errors.js';
import type { Store } from './store.js';

interface LimitedAgent {
  name: string;
  limits: { calls_per_minute?: number; concurrent_calls?: number };
}

/** Calls of one user that this process may still admit in one minute of the clock. */
interface Lease {
  left: number;
  isExhausted: boolean;
  renewal?: Promise<void>;
}

const MINUTE_MS = 60_000;
/** A process takes this share of a user's rate at a time, so that most calls do not wait for the store. */
const LEASE_SHARE = 1 / 50;

/** Limits on each user's calls. The rate is counted in the store, so it holds across processes. */
export class Quota {
  private readonly running = new Map<string, number>();
  private readonly leases = new Map<string, Lease>();
  private minute = 0;

  /** @param parent The quota of the agent that delegates to this one. A call counts against both rates. */
  constructor(
    private readonly store: Store,
    private readonly agent: () => LimitedAgent,
    private readonly parent?: Quota,
  ) {}

  get hasRate(): boolean {
    return this.agent().limits.calls_per_minute !== undefined || (this.parent?.hasRate ?? false);
  }

  /** Counts a call as running, and returns the function that ends it. */
  enter(user: string): (() => void) | undefined {
    const limit = this.agent().limits.concurrent_calls;
    if (limit === undefined) return undefined;
    const running = this.running.get(user) ?? 0;
    if (running >= limit)
      throw new ToolError(
        'rate_limited',
        `You have ${limit} calls running, which is the limit.`,
        'Wait for one to end.',
      );
    this.running.set(user, running + 1);
    return () => {
      const left = (this.running.get(user) ?? 1) - 1;
      if (left > 0) this.running.set(user, left);
      else this.running.delete(user);
    };
  }

  /** Takes one call from the user's rate, or throws. */
  async spend(user: string): Promise<void> {
    const limit = this.agent().limits.calls_per_minute;
    if (limit !== undefined) await this.spendOwn(user, limit);
    await this.parent?.spend(user);
  }

  private async spendOwn(user: string, limit: number): Promise<void> {
    for (;;) {
      const lease = this.leaseOf(user);
      if (lease.left > 0) return void lease.left--;
      if (lease.isExhausted) {
        const seconds = Math.ceil((MINUTE_MS - (Date.now() % MINUTE_MS)) / 1000);
        throw new ToolError(
          'rate_limited',
          `You have used your ${limit} calls for this minute.`,
          `Try again in ${seconds} s.`,
        );
      }
      lease.renewal ??= this.renew(lease, user, limit).finally(() => {
        lease.renewal = undefined;
      });
      await lease.renewal;
    }
  }

  private leaseOf(user: string): Lease {
    const minute = Math.floor(Date.now() / MINUTE_MS);
    if (minute !== this.minute) this.leases.clear();
    this.minute = minute;
    const lease = this.leases.get(user) ?? { left: 0, isExhausted: false };
    this.leases.set(user, lease);
    return lease;
  }

  private async renew(lease: Lease, user: string, limit: number): Promise<void> {
    let granted = 0;
    const take = (used = 0): number => {
      granted = Math.max(0, Math.min(Math.ceil(limit * LEASE_SHARE), limit - used));
      return used + granted;
    };
    const key = JSON.stringify([this.minute, this.agent().name, this.parent !== undefined]);
    await this.store.collection<number>({ user }, 'rate').update(key, take, { ttlMs: 2 * MINUTE_MS });
    lease.left += granted;
    lease.isExhausted = granted === 0;
  }
}
