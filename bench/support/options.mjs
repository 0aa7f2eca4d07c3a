import { resolve } from 'node:path';
import { parseArgs } from 'node:util';

export const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: 'string' },
    rounds: { type: 'string', default: '3' },
    only: { type: 'string' },
    scale: { type: 'string', default: '10' },
  },
});

export const ROUNDS = Number(options.rounds);

/** Whether `--only PATTERN` lets this part of a benchmark run. */
export const isWanted = (part) => new RegExp(options.only ?? '').test(part);

/** A path in the folder of labelled data sets. Without `--data`, the benchmark says so and ends. */
export function dataPath(...segments) {
  if (options.data) return resolve(options.data, ...segments);
  console.log('Not run: it needs --data FOLDER (see docs/performance.md).');
  process.exit(0);
}
