// npm run bench -- [NAME ...] [--data FOLDER] [--rounds N]
// Runs each bench/NAME.bench.mjs, or those named, in a process of its own. Keep the machine otherwise idle.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { options, positionals } from './support/options.mjs';

const all = readdirSync(import.meta.dirname).flatMap((file) => /^(.+)\.bench\.mjs$/.exec(file)?.[1] ?? []);
const unknown = positionals.find((name) => !all.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". Choose from: ${all.join(', ')}.`);

console.log(`Node ${process.version}, ${availableParallelism()} cores, ${cpus()[0]?.model}`);
const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
for (const name of positionals.length > 0 ? positionals : all) {
  console.log(`\n## ${name}`);
  const { status } = spawnSync(process.execPath, [join(import.meta.dirname, `${name}.bench.mjs`), ...flags], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}
