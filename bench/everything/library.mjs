// Times the case named on stdin through the library, then by the bare calls that it stands on, and prints the figures.
import { readFileSync, writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { checked, repeated, timeJob } from './calls.mjs';
import { CASES } from './cases.mjs';

const { loadToolkit } = await import(new URL('../../dist/index.js', import.meta.url).href);
const { name, scale, world } = await json(process.stdin);
const job = { ...CASES[name](scale, world), name };
const kit = await loadToolkit('agent.yaml', { onAsk: () => ({ approved: true, values: job.answer }), onWarning() {} });
if (kit.failures.length > 0) throw new Error(JSON.stringify(kit.failures));

let result;
async function send(tool, args) {
  result = await kit.call(tool, args);
  if (!result.success) throw new Error(result.content);
  return result.content;
}

/** The peak since it was last read. */
function takePeakMb() {
  const kilobytes = /VmHWM:\s+(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1];
  writeFileSync('/proc/self/clear_refs', '5');
  return kilobytes / 1024;
}

async function inspect(call) {
  const peakMb = takePeakMb();
  if (call.last) checked(JSON.stringify(result), call.last);
  const bare = await call.bare?.();
  return { peakMb, bareMs: bare && (await repeated(async () => checked(await bare(), call.last ?? call.expect))).ms };
}

try {
  for (const [tool, args] of job.stored ?? []) await send(tool, args);
  console.log(JSON.stringify(await timeJob(job, send, { way: 'library', inspect })));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await kit.close();
}
// A bare client may still hold a connection.
process.stdout.write('', () => process.exit());
