import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { compileFunction } from 'node:vm';
import { requirePackage } from '../package.js';

export type JinjaModule = typeof import('minijinja-js');

const MEMORY_SECTION = 5;
/** 2,048 pages of 64 KB, in LEB128. */
const MAX_PAGES = [0x80, 0x10];
const HEADER_BYTES = 8;

const notLimited = (): Error => new Error('This version of minijinja-js cannot be given a memory limit');

function readLeb128(bytes: Uint8Array, start: number): { value: number; end: number } {
  const end = start + bytes.subarray(start).findIndex((byte) => byte < 0x80) + 1;
  return { value: bytes.subarray(start, end).reduceRight((value, byte) => value * 128 + (byte & 0x7f), 0), end };
}

/** Gives a WebAssembly binary's one memory a maximum. Its section holds a count, a flag for "has a maximum" and the minimum. */
function withMemoryLimit(wasm: Buffer): Buffer {
  for (let at = HEADER_BYTES; at < wasm.length; ) {
    const { value: size, end: body } = readLeb128(wasm, at + 1);
    if (wasm[at] === MEMORY_SECTION && wasm[body] === 1 && wasm[body + 1] === 0) {
      const section = [1, 1, ...wasm.subarray(body + 2, body + size), ...MAX_PAGES];
      return Buffer.concat([
        wasm.subarray(0, at + 1),
        Buffer.from([section.length, ...section]),
        wasm.subarray(body + size),
      ]);
    }
    at = body + size;
  }
  throw notLimited();
}

/**
 * A new instance of MiniJinja that cannot take more than 128 MB. Fuel stops loops but not memory, the package has no option
 * for a limit, and an instance that has run out is dead, so `require` with its cache would not do.
 */
export function instantiateJinja(): JinjaModule {
  const file = requirePackage.resolve('minijinja-js');
  let isLimited = false;
  const files = {
    readFileSync(path: string): Buffer {
      isLimited = true;
      return withMemoryLimit(readFileSync(path));
    },
  };
  const module = { exports: {} };
  const load = compileFunction(readFileSync(file, 'utf8'), ['module', 'exports', 'require', '__dirname'], {
    filename: file,
  });
  load(module, module.exports, (name: string) => (name === 'fs' ? files : requirePackage(name)), dirname(file));
  if (!isLimited) throw notLimited();
  return module.exports as JinjaModule;
}
