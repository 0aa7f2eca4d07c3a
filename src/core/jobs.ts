import { type Content, lengthOf, renderContent, splitAt, toSegments } from './content.js';
import { howToGoOn, NOTE_CHARS, newHandle } from './continuation.js';
import { digest } from './digest.js';
import type { ToolResult } from './result.js';
import type { Secrets } from './secrets.js';
import type { SessionSlot } from './session.js';
import type { Arguments } from './tool.js';

/** A call that goes on after its caller had to be answered. */
interface Job {
  tool: string;
  args: Arguments;
  maxChars: number;
  /** By `performance.now()`. */
  startedAt: number;
  result: Promise<ToolResult>;
  partial(): Content | undefined;
  cancel(): void;
}

/** The jobs of one session whose results nobody has collected. */
class Jobs {
  private readonly byHandle = new Map<string, Job>();

  constructor(private readonly secrets: Secrets) {}

  /** The job's result if it comes within `waitMs`, else what it has so far and a handle. */
  async await(job: Job, waitMs: number, knownAs?: string): Promise<ToolResult> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise<undefined>((resolve) => {
      if (Number.isFinite(waitMs)) timer = setTimeout(resolve, waitMs, undefined);
    });
    const result = await Promise.race([job.result, tooLate]);
    clearTimeout(timer);
    if (result) {
      if (knownAs) this.byHandle.delete(knownAs);
      return result;
    }

    const handle = knownAs ?? newHandle();
    this.byHandle.set(handle, job);
    const error = {
      code: 'still_running',
      message: 'Still running.',
      hint: `To wait for the result, ${howToGoOn(handle)}.`,
    };
    const [soFar, rest] = splitAt(toSegments(job.partial(), this.secrets.redact), job.maxChars - NOTE_CHARS);
    const more = rest.length > 0 ? `[${lengthOf(rest)} more characters so far.]` : '';
    const content = renderContent(toSegments([`${error.message} ${error.hint}`, ...soFar, more]));
    return { success: false, content, error, metadata: { handle } };
  }

  /** Undefined if no job has this handle. */
  resume(handle: string, waitMs: number): Promise<ToolResult> | undefined {
    const job = this.byHandle.get(handle);
    return job && this.await(job, waitMs, handle);
  }

  /** Waits for the job that this very call began, if there is one. Its result says so, since the repeat may have meant a new run. */
  rejoin(tool: string, args: Arguments, waitMs: number): Promise<ToolResult> | undefined {
    for (const [handle, job] of this.byHandle) {
      if (job.tool !== tool || digest(job.args) !== digest(args)) continue;
      const note = `[From the same call as begun ${Math.round((performance.now() - job.startedAt) / 1000)} s ago. It was not run again.]`;
      return this.await(job, waitMs, handle).then((result) => ({ ...result, content: `${note}\n${result.content}` }));
    }
    return undefined;
  }

  cancelAll(): void {
    for (const job of this.byHandle.values()) job.cancel();
  }
}

export const jobs: SessionSlot<Jobs> = {
  create: (session) => new Jobs(session.secrets),
  dispose: (running) => running.cancelAll(),
};
