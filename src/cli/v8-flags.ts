// Once a flag has changed, Node's own modules lose their compiled code and load at a third of the speed. So flags are set late.
import { subscribe } from 'node:diagnostics_channel';
import { lazy } from '../core/lazy.js';

const setFlags = (flags: string): void => process.getBuiltinModule('node:v8').setFlagsFromString(flags);

/** One reply would have V8 optimise undici's WebAssembly parser. That takes 36 MB, makes no call faster, and holds up the exit. */
export function spareWasmOptimiser(): void {
  subscribe(
    'undici:client:beforeConnect',
    lazy(() => setFlags('--wasm-tiering-budget=100000000')),
  );
}

export function tuneHeapForServing(): void {
  // V8 lets a small heap grow fourfold between full collections, which under load holds 60 MB of garbage.
  setFlags('--heap-growing-percent=40');
  // Loading a large config would otherwise pause for each doubling of the young generation.
  setFlags('--semi-space-growth-factor=16');
}
