import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import { requirePackage } from '../package.js';

export type JinjaModule = typeof import('minijinja-js');

const MEMORY_SECTION = 5;
/** 2,048 pages of 64 KB, in LEB128. */
const MAX_PAGES = [0x80, 0x10];

function readLeb128(bytes: Uint8Array, start: number): { value: number; end: number } {
  let value = 0;
  for (let at = start; ; at++) {
    const byte = bytes[at] as number;
    value += (byte & 0x7f) * 128 ** (at - start);
    if (byte < 0x80) return { value, end: at + 1 };
  }
}

/** Gives a WebAssembly binary's one memory a maximum. Its section holds a count, a flag for "has a maximum" and the minimum. */
function withMemoryLimit(wasm: Buffer): Buffer {
  for (let at = 8; ; ) {
    const { value: size, end: body } = readLeb128(wasm, at + 1);
    if (wasm[at] === MEMORY_SECTION) {
      const section = [1, 1, ...wasm.subarray(body + 2, readLeb128(wasm, body + 2).end), ...MAX_PAGES];
      return Buffer.concat([
        wasm.subarray(0, at + 1),
        Buffer.from([section.length, ...section]),
        wasm.subarray(body + size),
      ]);
    }
    at = body + size;
  }
}

/**
 * A new instance of MiniJinja that cannot take more than 128 MB. Fuel stops loops but not memory, the package has no option
 * for a limit, and an instance that has run out is dead, so `require` with its cache would not do.
 */
export function instantiateJinja(): JinjaModule {
  const file = requirePackage.resolve('minijinja-js');
  const files = { readFileSync: (path: string): Buffer => withMemoryLimit(readFileSync(path)) };
  const module = { exports: {} };
  const load = compileFunction(readFileSync(file, 'utf8'), ['module', 'exports', 'require', '__dirname'], {
    filename: file,
  });
  load(module, module.exports, (name: string) => (name === 'fs' ? files : requirePackage(name)), dirname(file));
  return module.exports as JinjaModule;
}
