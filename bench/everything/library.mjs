// Times the case named on stdin through the library, then by the bare call that it stands on, and prints the figures.
import { readFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { checked, repeated, timeJob } from './calls.mjs';
import { CASES } from './cases.mjs';

const { loadToolkit } = await import(new URL('../../dist/index.js', import.meta.url).href);
const { name, scale, world } = await json(process.stdin);
const job = CASES[name](scale, world);
const kit = await loadToolkit('agent.yaml', { onAsk: () => job.answer ?? true });
if (kit.failures.length > 0) throw new Error(JSON.stringify(kit.failures));

let result;
try {
  const figures = await timeJob(job, async (tool, args) => {
    result = await kit.call(tool, args);
    if (!result.success) throw new Error(result.content);
    return result.content;
  });
  figures.peakMb = Number(/VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]) / 1024;
  if (job.last) checked(JSON.stringify(result), job.last);
  const bare = await job.bare?.();
  if (bare) figures.bareMs = (await repeated(async () => checked(await bare(), job.last ?? job.expect))).ms;
  console.log(JSON.stringify(figures));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await kit.close();
}
// A bare client may still hold a connection.
process.stdout.write('', () => process.exit());
