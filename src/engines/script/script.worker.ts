// Scripts in QuickJS, one after another, each in a new instance with new memory.
// They have a thread of their own, since only ending the thread stops a slow built-in.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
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
import type { ScriptFault, ScriptJob, ThreadSetup, WorkerMessage } from './protocol.js';

declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { grow(pages: number): number };
};

const PAGES_PER_MB = 16;
const STACK_BYTES = 512 * 1024;
const MAX_FAULT_CHARS = 2000;
/** QuickJS's flag for global code that may `await`. */
const ALLOW_AWAIT = 1 << 7;

const { wasmModule, memoryMb, replies, bell } = workerData as ThreadSetup;
const host = parentPort as MessagePort;
const prelude = readFileSync(packagePath('dist/assets/script-prelude.js'), 'utf8');

interface Running extends ScriptJob {
  room: number;
  unsentChars: number;
  /** Held back until work that the script started without `await` has run too. */
  done?: WorkerMessage;
}

let job: Running | undefined;

const post = (message: WorkerMessage): void => host.postMessage(message);

function report(message: WorkerMessage): void {
  if (job?.unsentChars) post({ type: 'print', text: '', length: job.unsentChars });
  post(message);
  job = undefined;
}

/** Ends the thread, which is the one way out of a script that nothing in it can catch. */
function end(message: WorkerMessage): never {
  report(message);
  process.exit();
}

function fail({ code, message }: ScriptFault): never {
  if (/InternalError: (?:out of memory|string too long)/.test(message) && !code) end({ type: 'out_of_memory' });
  end({ type: 'failed', fault: { code, message: clip(message, MAX_FAULT_CHARS) } });
}

function receive(running: Running, type: string, json: string): string {
  if (type === 'call') {
    Atomics.store(bell, 0, 0);
    post({ type, request: json });
    Atomics.wait(bell, 0, 0);
    return receiveMessageOnPort(replies)?.message;
  }
  if (type === 'failed') fail(JSON.parse(json));
  const text: string = JSON.parse(json);
  if (type === 'done') {
    running.done = { type, text: head(text, running.maxChars), length: text.length };
    return '';
  }
  if (running.room > 0) post({ type: 'print', text: head(`${text}\n`, running.room), length: text.length + 1 });
  else running.unsentChars += text.length + 1;
  running.room -= text.length + 1;
  return '';
}

/** QuickJS's own limit sees only single large allocations, so the bound is the size of its memory. Untouched pages cost nothing. */
async function newContext(): Promise<QuickJSContext> {
  const pages = memoryMb * PAGES_PER_MB;
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  wasmMemory.grow = () => end({ type: 'out_of_memory' });
  const quickJs = await newQuickJSWASMModuleFromVariant(
    newVariant(releaseSync as unknown as QuickJSSyncVariant, { wasmMemory, wasmModule }),
  );
  return quickJs.newRuntime({ maxStackSizeBytes: STACK_BYTES }).newContext();
}

/** Both forms fail only to compile: what a running script throws rejects its promise. */
function start(vm: QuickJSContext, source: string): [QuickJSHandle, QuickJSHandle] {
  const asProgram = vm.evalCode(source, 'script.js', ALLOW_AWAIT);
  if (!asProgram.error) return [asProgram.value, vm.true];
  let error = vm.dump(asProgram.error);
  if (/^return /.test(error.message)) {
    const asBody = vm.evalCode(`(async () => {${source}\n})()`, 'script.js', { type: 'global' });
    if (!asBody.error) return [asBody.value, vm.false];
    error = vm.dump(asBody.error);
  }
  return fail({ message: `${error.lineNumber ? `Line ${error.lineNumber}: ` : ''}${error.name}: ${error.message}` });
}

/** The instance is made before its script has come, so that no call but a thread's first waits for that. */
async function runNext(): Promise<void> {
  const vm = await newContext();
  const send = vm.newFunction('send', (type, json) => {
    const reply = receive(job as Running, vm.getString(type), vm.getString(json));
    return reply ? vm.newString(reply) : undefined;
  });
  vm.setProp(vm.global, 'send', send);
  vm.unwrapResult(vm.evalCode(prelude, 'prelude.js', { type: 'global' }));
  const finish = vm.getProp(vm.global, 'send');
  vm.unwrapResult(vm.evalCode('delete globalThis.send'));

  const [next] = (await once(host, 'message')) as [ScriptJob];
  const running: Running = { ...next, room: next.maxChars, unsentChars: 0 };
  job = running;
  post({ type: 'started' });
  vm.callFunction(finish, vm.undefined, ...start(vm, next.source));
  vm.runtime.executePendingJobs();
  if (!running.done) fail({ message: 'The script waits for a promise that nothing will settle.' });
  report(running.done);
}

for (;;) await runNext();
