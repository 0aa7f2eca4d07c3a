// What is the same through every interface: the calls of a job, their check and their timing.
import { median, timed } from '../support/report.mjs';

const MAX_ROUNDS = 15;
const ENOUGH_MS = 120;

export function checked(content, expected) {
  if (!content.includes(expected)) throw new Error(`No "${expected}" in: ${content.slice(0, 400)}`);
  return content;
}

/** Arguments may depend on the round, so that no cache answers. */
export const argumentsOf = ({ args = {} }, round) => (typeof args === 'function' ? args(round) : args);

/** The median time of `work(round)` after one warm-up, and the CPU time that this process spent on each. */
export async function repeated(work) {
  await work(0);
  const times = [];
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  while (times.length < 2 || (times.length < MAX_ROUNDS && performance.now() - startedAt < ENOUGH_MS))
    times.push((await timed(() => work(times.length + 1))).ms);
  const { user, system } = process.cpuUsage(cpuBefore);
  return { ms: median(times), cpuMs: (user + system) / 1000 / times.length };
}

/** `call(tool, args)` resolves to the result's text, and rejects if the call fails. */
export async function timeJob(job, call) {
  for (const [tool, args] of job.before ?? []) await call(tool, args);
  let content;
  const times = await repeated(async (round) => {
    content = checked(await call(job.tool, argumentsOf(job, round)), job.expect);
  });
  return { ...times, content };
}
