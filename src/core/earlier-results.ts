import type { ToolResult } from './result.js';
import type { Session, SessionSlot } from './session.js';
import type { Store } from './store.js';

type Kept = Pick<ToolResult, 'data' | 'metadata'> & { at: number };

const MAX_TOOLS_KEPT = 32;
const STORED_MS = 24 * 60 * 60_000;
const WRITE_DELAY_MS = 500;

const lastByTool: SessionSlot<Map<string, Kept>> = { create: () => new Map() };

interface Pending {
  tool: string;
  startedAt: number;
  result: Promise<ToolResult>;
}

const pending: SessionSlot<Set<Pending>> = { create: () => new Set() };

/** The last `data` of each tool in a session, for tools that take an earlier call as their source. */
export class EarlierResults {
  private readonly unwritten = new Map<Session, Map<string, Kept>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly store: Store) {}

  keep(session: Session, tool: string, { data, metadata }: ToolResult, shouldStore: boolean): void {
    const kept = session.use(lastByTool);
    const result = { data, metadata, at: Date.now() };
    kept.set(tool, result);
    if (kept.size > MAX_TOOLS_KEPT) kept.delete(kept.keys().next().value as string);
    if (!shouldStore) return;
    this.unwritten.set(session, (this.unwritten.get(session) ?? new Map<string, Kept>()).set(tool, result));
    // The next call may reach another replica at once.
    this.timer ??= setTimeout(() => void this.flush(), this.store.isShared ? 0 : WRITE_DELAY_MS).unref();
  }

  /** Notes a call that has begun, since a client may send the call that reads its result without waiting for it. */
  expect(session: Session, call: Pending): void {
    const calls = session.use(pending).add(call);
    const forget = (): boolean => calls.delete(call);
    call.result.then(forget, forget);
  }

  /** @param askedAt By `performance.now()`. Calls of the tool that began before then are waited for. */
  async get(session: Session, tool: string, askedAt: number): Promise<Kept | undefined> {
    for (const call of session.use(pending)) if (call.tool === tool && call.startedAt < askedAt) await call.result;
    const here = session.use(lastByTool).get(tool);
    if (here && !this.store.isShared) return here;
    const stored = await this.store.collection<Kept>(session, 'results').get(tool);
    return here && !(stored && stored.at > here.at) ? here : stored;
  }

  /** A result that cannot be stored is still served from memory, and its absence elsewhere is reported on use. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const writes = [...this.unwritten].flatMap(([session, results]) =>
      [...results].map(([tool, result]) =>
        this.store.collection<Kept>(session, 'results').set(tool, result, { ttlMs: STORED_MS }),
      ),
    );
    this.unwritten.clear();
    await Promise.allSettled(writes);
  }
}
