import { on } from 'node:events';
import { ToolError } from '../../core/errors.js';
import { parseExactJson, stringifyJson } from '../../core/json.js';
import type { Engine } from '../runtime.js';
import type { CallReply, ScriptFault, ScriptJob, WorkerMessage } from './protocol.js';
import { compiledQuickJs, ScriptThread } from './thread.js';

const MAX_RUNNING = 8;
/** How long a thread waits for another script. Starting one is most of a short script's cost. */
const SPARE_MS = 5 * 60_000;

/** The start of a text, and the length of the whole. */
export interface Excerpt {
  text: string;
  length: number;
}

interface Script extends ScriptJob {
  memoryMb: number;
  /** For the script's own code: the clock stops while a tool runs. */
  computeSecs: number;
  signal: AbortSignal;
  onPrint(printed: Excerpt): void;
  /** Throwing ends the script, with nothing that it could catch. */
  onCall(name: string, args: unknown, wantsData: boolean): Promise<CallReply>;
}

type ScriptEnd = { value: Excerpt } | { fault: ScriptFault };

async function execute(script: Script, thread: ScriptThread): Promise<ScriptEnd> {
  const { source, memoryMb, maxChars, computeSecs } = script;
  const stop = new AbortController();
  const cancel = (): void => stop.abort(script.signal.reason);
  const overrun = (): void =>
    stop.abort(
      new ToolError(
        'script_timeout',
        `The script was stopped at its time limit of ${computeSecs} s of computing.`,
        'Look for an endless loop, or do less.',
      ),
    );
  script.signal.addEventListener('abort', cancel);
  let timer: NodeJS.Timeout | undefined;
  let leftMs = computeSecs * 1000;
  let resumedAt = 0;
  const resumeClock = (): void => {
    resumedAt = performance.now();
    timer = setTimeout(overrun, leftMs);
  };
  try {
    thread.worker.postMessage({ source, maxChars } satisfies ScriptJob);
    for await (const [message] of on(thread.worker, 'message', { signal: stop.signal }) as AsyncIterable<
      [WorkerMessage]
    >) {
      if (message.type === 'done') return { value: message };
      if (message.type === 'failed') return { fault: message.fault };
      if (message.type === 'out_of_memory')
        throw new ToolError(
          'too_large',
          `The script ran out of memory: it may use ${memoryMb} MB.`,
          'Keep only what you need of each result.',
        );
      if (message.type === 'print') script.onPrint(message);
      else if (message.type === 'started') resumeClock();
      else {
        clearTimeout(timer);
        leftMs -= performance.now() - resumedAt;
        stop.signal.throwIfAborted();
        const [name, args, wantsData] = parseExactJson(message.request) as [string, unknown, boolean];
        thread.reply(stringifyJson(await script.onCall(name, args, wantsData)));
        resumeClock();
      }
    }
    throw new Error('The script ended without a result.');
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(timer);
    script.signal.removeEventListener('abort', cancel);
  }
}

/** Runs scripts, a few at a time, so that their memory together has a bound too. */
class Sandbox {
  private running = 0;
  private readonly waiting: (() => void)[] = [];
  private spare: { thread: ScriptThread; expiry: NodeJS.Timeout } | undefined;

  async run(script: Script): Promise<ScriptEnd> {
    if (this.running < MAX_RUNNING) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    let thread: ScriptThread | undefined;
    try {
      const wasmModule = await compiledQuickJs();
      script.signal.throwIfAborted();
      thread = this.takeSpare(script.memoryMb) ?? new ScriptThread(wasmModule, script.memoryMb);
      const end = await execute(script, thread);
      if ('value' in end && !this.spare) [this.spare, thread] = [this.asSpare(thread), undefined];
      return end;
    } finally {
      await thread?.end();
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }

  async close(): Promise<void> {
    const { spare } = this;
    this.spare = undefined;
    clearTimeout(spare?.expiry);
    await spare?.thread.end();
  }

  private asSpare(thread: ScriptThread): Sandbox['spare'] {
    thread.worker.unref();
    return { thread, expiry: setTimeout(() => void this.close(), SPARE_MS).unref() };
  }

  private takeSpare(memoryMb: number): ScriptThread | undefined {
    const { thread, expiry } = this.spare ?? {};
    if (thread?.memoryMb !== memoryMb || thread.hasEnded) return void this.close();
    this.spare = undefined;
    clearTimeout(expiry);
    thread.worker.ref();
    return thread;
  }
}

export const sandbox: Engine<Sandbox> = () => new Sandbox();
