import { setTimeout as sleep } from 'node:timers/promises';
import type { Cancellation } from '../../core/tool.js';

export interface Pooled {
  /** False once it has broken, or holds state that another call must not meet. */
  readonly isReusable: boolean;
  /** Asks the database to stop what this connection runs. */
  interrupt(): Promise<void>;
  close(): void;
}

const IDLE_MS = 30_000;
const INTERRUPT_EVERY_MS = 200;
const MAX_INTERRUPTS = 15;

/** Connections that are opened on demand, lent to one call at a time, and closed when idle. */
export class Pool<T extends Pooled> {
  private readonly idle: { connection: T; since: number }[] = [];
  private readonly waiting = new Set<() => void>();
  private readonly stopping = new Set<Promise<void>>();
  private readonly sweeper = setInterval(() => this.closeIdle(Date.now() - IDLE_MS), IDLE_MS / 2).unref();
  private lent = 0;
  private isClosed = false;

  constructor(
    private readonly open: () => Promise<T>,
    private readonly size: number,
  ) {}

  /** Runs `work` on a connection. If the call is stopped, so is the work, and the connection is not used again. */
  async use<R>(call: Pick<Cancellation, 'whenStopped'>, work: (connection: T) => Promise<R>): Promise<R> {
    if (this.lent < this.size) this.lent++;
    else await new Promise<void>((resolve) => this.waiting.add(resolve));
    let connection: T | undefined;
    let running: Promise<R> | undefined;
    let stop: Error | undefined;
    const stopListening = call.whenStopped((reason) => {
      stop = reason;
      if (connection && running) this.stop(connection, running);
    });
    try {
      if (!stop) connection = this.takeIdle() ?? (await this.open());
      if (stop || !connection) throw stop;
      running = work(connection);
      return await running;
    } finally {
      stopListening();
      this.giveBack(connection, stop === undefined);
    }
  }

  /** Resolves once the databases have been told of every stopped call. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.sweeper);
    this.closeIdle(Number.POSITIVE_INFINITY);
    await Promise.all(this.stopping);
  }

  private takeIdle(): T | undefined {
    for (let entry = this.idle.pop(); entry; entry = this.idle.pop()) {
      if (entry.connection.isReusable) return entry.connection;
      entry.connection.close();
    }
    return undefined;
  }

  private giveBack(connection: T | undefined, hasFinished: boolean): void {
    if (connection?.isReusable && hasFinished && !this.isClosed) this.idle.push({ connection, since: Date.now() });
    else connection?.close();
    const [next] = this.waiting;
    if (next && this.waiting.delete(next)) next();
    else this.lent--;
  }

  /** An interrupt that arrives just before its statement starts is lost, so it is repeated until the work ends. */
  private stop(connection: T, running: Promise<unknown>): void {
    const ended = running.then(
      () => true,
      () => true,
    );
    const insist = async (): Promise<void> => {
      for (let attempt = 0; attempt < MAX_INTERRUPTS; attempt++) {
        connection.interrupt().catch(() => undefined);
        if (await Promise.race([ended, sleep(INTERRUPT_EVERY_MS, false)])) return;
      }
      connection.close();
    };
    const stopped: Promise<void> = insist().finally(() => this.stopping.delete(stopped));
    this.stopping.add(stopped);
  }

  private closeIdle(before: number): void {
    while (this.idle[0] && this.idle[0].since < before) this.idle.shift()?.connection.close();
  }
}
