import type { MessagePort } from 'node:worker_threads';

/** What a thread starts with. */
export interface ThreadSetup {
  /** QuickJS, compiled. */
  wasmModule: object;
  memoryMb: number;
  /** Carries the replies to tool calls. */
  replies: MessagePort;
  /** The worker sleeps on this until a reply is there. */
  bell: Int32Array;
}

export interface ScriptJob {
  source: string;
  /** Printed text and the final value are each kept up to this length, and counted past it. */
  maxChars: number;
}

export interface ScriptFault {
  /** The code of a failed tool call that the script did not catch. */
  code?: string;
  message: string;
}

export type WorkerMessage =
  | { type: 'started' }
  | { type: 'print'; text: string; length: number }
  /** `request` is the JSON of `[name, arguments, wantsData]`. */
  | { type: 'call'; request: string }
  | { type: 'done'; text: string; length: number }
  | { type: 'failed'; fault: ScriptFault }
  | { type: 'out_of_memory' };

export type CallReply = { value: unknown } | { fault: ScriptFault };
