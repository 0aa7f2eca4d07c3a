// One script in QuickJS. It has a thread of its own, since only ending the thread stops a slow built-in.
import { readFileSync } from 'node:fs';
import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import releaseSync from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import { clip, head } from '../../core/content.js';
import { packagePath } from '../package.js';
import type { ScriptFault, ScriptJob, WorkerMessage } from './protocol.js';

declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const PAGES_PER_MB = 16;
const STACK_BYTES = 512 * 1024;
const MAX_FAULT_CHARS = 2000;
/** QuickJS's flag for global code that may `await`. */
const ALLOW_AWAIT = 1 << 7;

const job = workerData as ScriptJob;
let room = job.maxChars;
let unsentChars = 0;
/** Held back until work that the script started without `await` has run too. */
let done: WorkerMessage | undefined;

const post = (message: WorkerMessage): void => parentPort?.postMessage(message);

function end(message: WorkerMessage): never {
  if (unsentChars > 0) post({ type: 'print', text: '', length: unsentChars });
  post(message);
  process.exit();
}

function fail({ code, message }: ScriptFault): never {
  if (/InternalError: (?:out of memory|string too long)/.test(message) && !code) end({ type: 'out_of_memory' });
  end({ type: 'failed', fault: { code, message: clip(message, MAX_FAULT_CHARS) } });
}

function receive(type: string, json: string): string {
  if (type === 'call') {
    Atomics.store(job.bell, 0, 0);
    post({ type, request: json });
    Atomics.wait(job.bell, 0, 0);
    return receiveMessageOnPort(job.replies)?.message;
  }
  if (type === 'failed') fail(JSON.parse(json));
  const text: string = JSON.parse(json);
  if (type === 'done') {
    done = { type, text: head(text, job.maxChars), length: text.length };
    return '';
  }
  if (room > 0) post({ type: 'print', text: head(`${text}\n`, room), length: text.length + 1 });
  else unsentChars += text.length + 1;
  room -= text.length + 1;
  return '';
}

/** QuickJS's own limit sees only single large allocations, so the bound is the size of its memory. Untouched pages cost nothing. */
async function newContext(): Promise<QuickJSContext> {
  const pages = job.memoryMb * PAGES_PER_MB;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  wasmMemory.grow = () => end({ type: 'out_of_memory' });
  const quickJs = await newQuickJSWASMModuleFromVariant(
    newVariant(releaseSync as unknown as QuickJSSyncVariant, { wasmMemory, wasmModule: job.wasmModule }),
  );
  return quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

/** Both forms fail only to compile: what a running script throws rejects its promise. */
function start(vm: QuickJSContext): [QuickJSHandle, QuickJSHandle] {
  const asProgram = vm.evalCode(job.source, 'script.js', ALLOW_AWAIT);
  if (!asProgram.error) return [asProgram.value, vm.true];
  let error = vm.dump(asProgram.error);
  if (/^return /.test(error.message)) {
    const asBody = vm.evalCode(`(async () => {${job.source}\n})()`, 'script.js', { type: 'global' });
    if (!asBody.error) return [asBody.value, vm.false];
    error = vm.dump(asBody.error);
  }
  return fail({ message: `${error.lineNumber ? `Line ${error.lineNumber}: ` : ''}${error.name}: ${error.message}` });
}

const vm = await newContext();
const send = vm.newFunction('send', (type, json) => {
  const reply = receive(vm.getString(type), vm.getString(json));
  return reply ? vm.newString(reply) : undefined;
});
vm.setProp(vm.global, 'send', send);
vm.unwrapResult(
  vm.evalCode(readFileSync(packagePath('dist/assets/script-prelude.js'), 'utf8'), 'prelude.js', { type: 'global' }),
);
const finish = vm.getProp(vm.global, 'send');
vm.unwrapResult(vm.evalCode('delete globalThis.send'));
post({ type: 'started' });
vm.callFunction(finish, vm.undefined, ...start(vm));
vm.runtime.executePendingJobs();
if (done) end(done);
fail({ message: 'The script waits for a promise that nothing will settle.' });
