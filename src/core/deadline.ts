import { ToolError } from './errors.js';
import type { Cancellation } from './tool.js';

const MAX_TIMER_MS = 2 ** 31 - 1;

/** News that work is no longer wanted, at a twentieth of an AbortSignal's cost. */
export type StopSource = Pick<Cancellation, 'whenStopped'>;

export const stopsWith = (signal: AbortSignal): StopSource => ({
  whenStopped(listener) {
    const tell = (): void => listener(signal.reason);
    if (signal.aborted) tell();
    signal.addEventListener('abort', tell);
    return () => signal.removeEventListener('abort', tell);
  },
});

/** The time that one call has left. It stops while a person is asked, and so does that of the calls above it. */
export class Deadline implements Cancellation {
  private controller: AbortController | undefined;
  private timer: NodeJS.Timeout | undefined;
  private endsAt = 0;
  private pauses = 0;
  private leftAtPause = 0;
  private onStop: ((reason: ToolError) => void) | undefined;
  private reason: ToolError | undefined;
  private listeners: Set<(reason: ToolError) => void> | undefined;

  constructor(
    readonly budgetMs = Number.POSITIVE_INFINITY,
    private readonly parent?: Deadline,
  ) {
    this.start(budgetMs);
  }

  // Made on demand: an AbortSignal costs more than the rest of the pipeline.
  get signal(): AbortSignal {
    this.controller ??= new AbortController();
    if (this.reason) this.controller.abort(this.reason);
    return this.controller.signal;
  }

  get isStopped(): boolean {
    return this.reason !== undefined;
  }

  remainingMs(): number {
    const own = this.pauses > 0 ? this.leftAtPause : Math.max(0, this.endsAt - performance.now());
    return Math.min(own, this.parent?.remainingMs() ?? own);
  }

  /** A cheaper way than `signal` to hear of the stop. Returns the function that stops listening. */
  whenStopped(listener: (reason: ToolError) => void): () => void {
    if (this.reason) listener(this.reason);
    this.listeners ??= new Set();
    this.listeners.add(listener);
    return () => this.listeners?.delete(listener);
  }

  /** Settles as `work` does, or rejects as soon as the call is stopped, whether or not `work` notices. */
  race<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.reason) return reject(this.reason);
      this.onStop = reject;
      work().then(resolve, reject);
    });
  }

  async paused<T>(work: () => Promise<T>): Promise<T> {
    if (this.pauses++ === 0) {
      this.leftAtPause = this.endsAt - performance.now();
      clearTimeout(this.timer);
    }
    try {
      return await (this.parent ? this.parent.paused(work) : work());
    } finally {
      if (--this.pauses === 0 && this.onStop) this.start(this.leftAtPause);
    }
  }

  readonly cancel = (): void => {
    this.stop(new ToolError('cancelled', 'The call was cancelled.', 'Call again if it is still needed.'));
  };

  throwIfStopped(): void {
    if (this.reason) throw this.reason;
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.onStop = undefined;
  }

  private start(ms: number): void {
    this.endsAt = performance.now() + Math.min(ms, MAX_TIMER_MS);
    if (ms <= MAX_TIMER_MS) this.timer = setTimeout(this.expire, Math.ceil(ms));
  }

  private readonly expire = (): void => {
    const hint = 'Ask for less at once, or raise `timeout_secs` for this tool.';
    this.stop(new ToolError('timeout', `The call did not finish within ${this.budgetMs / 1000} s.`, hint));
  };

  private stop(reason: ToolError): void {
    if (this.reason) return;
    this.reason = reason;
    this.onStop?.(reason);
    this.dispose();
    this.controller?.abort(reason);
    for (const listener of this.listeners ?? []) listener(reason);
  }
}

/** Runs work that is not a tool call, such as a command's, under a deadline of its own. */
export async function withDeadline<T>(
  ms: number,
  work: (deadline: Cancellation) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  signal?.throwIfAborted();
  const deadline = new Deadline(ms);
  signal?.addEventListener('abort', deadline.cancel);
  try {
    return await deadline.race(() => work(deadline));
  } finally {
    deadline.dispose();
    signal?.removeEventListener('abort', deadline.cancel);
  }
}
