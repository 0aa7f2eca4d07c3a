import { on } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { MessageChannel, Worker } from 'node:worker_threads';
import { ToolError } from '../../core/errors.js';
import { parseExactJson, stringifyJson } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { packagePath } from '../package.js';
import type { Engine } from '../runtime.js';
import type { CallReply, ScriptFault, ScriptJob, WorkerMessage } from './protocol.js';

declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

const MAX_RUNNING = 8;
/** Room for QuickJS to reach its own stack limit first, which a script sees as an error. */
const THREAD_STACK_MB = 16;

/** The start of a text, and the length of the whole. */
export interface Excerpt {
  text: string;
  length: number;
}

interface Script extends Pick<ScriptJob, 'source' | 'memoryMb' | 'maxChars'> {
  /** For the script's own code: the clock stops while a tool runs. */
  computeSecs: number;
  signal: AbortSignal;
  onPrint(printed: Excerpt): void;
  /** Throwing ends the script, with nothing that it could catch. */
  onCall(name: string, args: unknown, wantsData: boolean): Promise<CallReply>;
}

type ScriptEnd = { value: Excerpt } | { fault: ScriptFault };

/** Threads share the machine code, which is most of a short script's cost, and nothing else. */
const compiledQuickJs = lazy(async () =>
  WebAssembly.compile(
    await readFile(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
  ),
);

async function execute(script: Script, wasmModule: object): Promise<ScriptEnd> {
  const { source, memoryMb, maxChars, computeSecs } = script;
  const { port1: replies, port2 } = new MessageChannel();
  const job: ScriptJob = {
    wasmModule,
    source,
    memoryMb,
    maxChars,
    replies: port2,
    bell: new Int32Array(new SharedArrayBuffer(4)),
  };
  const worker = new Worker(packagePath('dist/script.worker.js'), {
    workerData: job,
    transferList: [port2],
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: THREAD_STACK_MB },
  });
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
    for await (const [message] of on(worker, 'message', { signal: stop.signal }) as AsyncIterable<[WorkerMessage]>) {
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
        replies.postMessage(stringifyJson(await script.onCall(name, args, wantsData)));
        Atomics.store(job.bell, 0, 1);
        Atomics.notify(job.bell, 0);
        resumeClock();
      }
    }
    throw new Error('The script ended without a result.');
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(timer);
    script.signal.removeEventListener('abort', cancel);
    replies.close();
    await worker.terminate();
  }
}

/** Runs scripts, a few at a time, so that their memory together has a bound too. */
class Sandbox {
  private running = 0;
  private readonly waiting: (() => void)[] = [];

  async run(script: Script): Promise<ScriptEnd> {
    if (this.running < MAX_RUNNING) this.running++;
    else await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      const wasmModule = await compiledQuickJs();
      script.signal.throwIfAborted();
      return await execute(script, wasmModule);
    } finally {
      const next = this.waiting.shift();
      if (next) next();
      else this.running--;
    }
  }
}

export const sandbox: Engine<Sandbox> = () => new Sandbox();
