// Preloaded into a server: on SIGUSR2 it collects garbage and tells on stdout how many bytes are still held.
import { writeSync } from 'node:fs';

process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  writeSync(1, `${heapUsed + external}\n`);
});
