import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import { lazy } from '../../core/lazy.js';
import { packagePath } from '../package.js';
import type { ThreadSetup } from './protocol.js';

declare const WebAssembly: { compile(bytes: Uint8Array): Promise<object> };

/** Room for QuickJS to reach its own stack limit first, which a script sees as an error. */
const THREAD_STACK_MB = 16;

/** Threads share the machine code, and nothing else. */
export const compiledQuickJs = lazy(async () =>
  WebAssembly.compile(
    await readFile(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
  ),
);

/** A thread that runs scripts, one at a time. */
export class ScriptThread {
  readonly worker: Worker;
  hasEnded = false;
  private readonly replies: MessagePort;
  private readonly bell = new Int32Array(new SharedArrayBuffer(4));

  constructor(
    wasmModule: object,
    readonly memoryMb: number,
  ) {
    const { port1, port2 } = new MessageChannel();
    this.replies = port1;
    this.worker = new Worker(packagePath('dist/script.worker.js'), {
      workerData: { wasmModule, memoryMb, replies: port2, bell: this.bell } satisfies ThreadSetup,
      transferList: [port2],
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: THREAD_STACK_MB },
    });
    // With a script running, its caller hears the error too.
    this.worker.on('error', () => {
      this.hasEnded = true;
    });
  }

  /** Wakes the script with the JSON of the reply to its tool call. */
  reply(json: string): void {
    this.replies.postMessage(json);
    Atomics.store(this.bell, 0, 1);
    Atomics.notify(this.bell, 0);
  }

  async end(): Promise<void> {
    this.replies.close();
    await this.worker.terminate();
  }
}
