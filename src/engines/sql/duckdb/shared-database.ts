import { digest } from '../../../core/digest.js';
import { initFailed, type Outcome } from '../database.js';
import { type OpenDatabase, openDatabase } from './open.js';
import { IN_MEMORY, type RunRequest } from './protocol.js';
import { runStatement } from './run.js';

/** Long enough to serve a burst of calls, and short enough that a person never meets the lock. */
const RELEASE_AFTER_MS = 150;
/** What a model's statement does to the open database and not to its file. */
const OF_THE_INSTANCE = /^(?:attach|detach|load)\b/i;

/** One database, open while calls use it. Reads run side by side, each on its own connection, and writes take turns. */
export class SharedDatabase {
  private open: (OpenDatabase & { profile: string }) | undefined;
  private readonly running = new Set<Promise<unknown>>();
  private admission: Promise<unknown> = Promise.resolve();
  private lastWrite: Promise<unknown> = Promise.resolve();
  private releaseTimer: NodeJS.Timeout | undefined;
  /** Repeated when the file is opened again. */
  private readonly attachments: string[] = [];

  async run(request: RunRequest, signal: AbortSignal): Promise<Outcome> {
    clearTimeout(this.releaseTimer);
    try {
      const { outcome } = await this.inTurn(async () => {
        const database = await this.openFor(request, signal);
        const outcome = this.execute(database, request, signal);
        const ended: Promise<unknown> = Promise.allSettled([outcome]).then(() => this.running.delete(ended));
        this.running.add(ended);
        return { outcome };
      });
      return await outcome;
    } finally {
      clearTimeout(this.releaseTimer);
      if (request.path !== IN_MEMORY) this.releaseTimer = setTimeout(() => void this.releaseIfIdle(), RELEASE_AFTER_MS);
    }
  }

  /** @param graceMs How long to wait for calls that are ending. */
  async releaseIfIdle(graceMs = 0): Promise<void> {
    await Promise.race([Promise.all(this.running), new Promise((resolve) => setTimeout(resolve, graceMs))]);
    await this.inTurn(async () => this.running.size === 0 && this.close());
  }

  private inTurn<R>(work: () => Promise<R>): Promise<R> {
    const result = this.admission.then(work);
    this.admission = result.catch(() => undefined);
    return result;
  }

  private close(): void {
    this.open?.connections.close();
    this.open = undefined;
  }

  /** A sandbox cannot be opened again, so a tool that needs another profile waits until the database is free. */
  private async openFor(request: RunRequest, signal: AbortSignal): Promise<OpenDatabase> {
    const profile = digest({ ...request.profile, spillFolder: undefined });
    if (this.open?.profile === profile) return this.open;
    await Promise.all(this.running);
    signal.throwIfAborted();
    this.close();
    this.open = { ...(await openDatabase(request, this.attachments, signal)), profile };
    return this.open;
  }

  private async execute(database: OpenDatabase, request: RunRequest, signal: AbortSignal): Promise<Outcome> {
    const failure = database.initFailures[request.own];
    if (failure) throw initFailed(failure);
    const { statement, profile } = request;
    const run = async (): Promise<Outcome> => {
      const outcome = await database.connections.use(request, signal, (connection) =>
        runStatement(connection, statement, profile.sandbox),
      );
      if (OF_THE_INSTANCE.test(statement.pieces.join(''))) this.attachments.push(statement.pieces.join(''));
      return outcome;
    };
    if (statement.isRead) return run();
    // Two writes to one row would otherwise fail as a conflict.
    const written = this.lastWrite.then(run);
    this.lastWrite = written.catch(() => undefined);
    return written;
  }
}
