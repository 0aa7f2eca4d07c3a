import { ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';

const MAX_WAIT_MS = 60_000;
/** Leaves the refusal time to arrive before the call's own deadline. */
const MARGIN_MS = 200;

/** Lets a bounded number of jobs run at once, first come first served. */
export class Pool {
  private running = 0;
  private readonly waiting = new Set<() => void>();

  constructor(private readonly size: number) {}

  async run<T>(call: Cancellation, job: () => Promise<T>): Promise<T> {
    if (this.running < Math.max(1, this.size)) this.running++;
    else await this.slot(call);
    try {
      return await job();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.running--;
    }
  }

  private slot(call: Cancellation): Promise<void> {
    call.signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const leave = (error?: Error): void => {
        clearTimeout(timer);
        stopListening();
        this.waiting.delete(leave);
        if (error) reject(error);
        else resolve();
      };
      const busy = new ToolError(
        'busy',
        `All ${this.size} browser slots stayed busy.`,
        'Try again, or raise TOOLRIG_MAX_BROWSERS.',
      );
      const timer = setTimeout(leave, Math.min(MAX_WAIT_MS, call.remainingMs() - MARGIN_MS), busy);
      const stopListening = call.whenStopped(leave);
      this.waiting.add(leave);
    });
  }
}
