// What is the same through every interface: the calls of a job, their check and their timing.
import { ROUNDS } from '../support/options.mjs';
import { median } from '../support/report.mjs';

const MAX_ROUNDS = 5 * ROUNDS;
const ENOUGH_MS = 40 * ROUNDS;

export function checked(content, expected) {
  if (!content.includes(expected)) throw new Error(`No "${expected}" in: ${content.slice(0, 400)}`);
  return content;
}

/** The calls of a job, by the name of their row. */
export const callsOf = (name, job) =>
  Object.entries(job.calls ?? { [name]: job }).map(([row, call]) => [row, { tool: row.split(':')[0], ...call }]);

/** The median time of `work` after one warm-up, and the CPU time that this process spent on each. `prepare` is not timed. */
export async function repeated(work, prepare, { isCold = false } = {}) {
  const samples = [];
  const sample = async (round) => {
    await prepare?.(round);
    const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
    await work(round);
    const { user, system } = process.cpuUsage(cpuBefore);
    return { ms: performance.now() - startedAt, cpuMs: (user + system) / 1000 };
  };
  const first = await sample(0);
  if (isCold) return first;
  const endAt = performance.now() + ENOUGH_MS;
  while (samples.length < ROUNDS || (samples.length < MAX_ROUNDS && performance.now() < endAt))
    samples.push(await sample(samples.length + 1));
  return { ms: median(samples.map(({ ms }) => ms)), cpuMs: median(samples.map(({ cpuMs }) => cpuMs)) };
}

/**
 * Times each call of a job. `send(tool, args)` resolves to the result's text, and rejects if the call fails.
 * `inspect(call)` may add figures.
 */
export async function timeJob(job, send, { way, inspect }) {
  const figures = {};
  for (const [row, call] of callsOf(job.name, job)) {
    let [seen, content] = ['', ''];
    // The mark differs in every round and interface, so that no cache answers.
    const at = (round, value) => (typeof value === 'function' ? value(`${way}${round}`, seen) : value);
    const sendAll = async (round, calls = []) => {
      for (const [tool, args = {}] of calls) seen = await send(tool, at(round, args));
    };
    const work = async (round) => {
      const reply = send(call.tool, at(round, call.args ?? {}));
      content = checked(await (call.refuses ? reply.catch(({ message }) => message) : reply), at(round, call.expect));
    };
    try {
      await sendAll(0, call.before);
      const times = await repeated(work, (round) => sendAll(round, call.beforeEach), { isCold: way === 'CLI' });
      figures[row] = { ...times, content, ...(await inspect?.(call)) };
    } catch (error) {
      throw new Error(`${row} through ${way}: ${error.message}`);
    }
  }
  return figures;
}
