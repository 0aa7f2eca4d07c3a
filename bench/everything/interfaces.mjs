import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { httpClient, stdioClient } from '../support/clients.mjs';
import { freePort, launch, stop, TOOLRIG } from '../support/processes.mjs';
import { timed } from '../support/report.mjs';
import { argumentsOf, checked, timeJob } from './calls.mjs';

const TOKEN = 'a-token-for-the-benchmark';
const CONFIG = ['--config', 'agent.yaml'];

async function outputOf(command, place, input) {
  const child = launch(command, { ...place, stdio: 'pipe' });
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  if (status !== 0) throw new Error(`${stdout}${stderr}`.slice(0, 600));
  return stdout;
}

export const runToolrig = (args, place, input) => outputOf([...TOOLRIG, ...args], place, input);

/** In a process of its own, whose memory and CPU time are then the job's. */
export async function viaLibrary({ name, scale, world, place }) {
  const command = [process.execPath, join(import.meta.dirname, 'library.mjs')];
  return JSON.parse(await outputOf(command, place, JSON.stringify({ name, scale, world })));
}

/** Each resolves to the milliseconds of one call. */
export const INTERFACES = {
  async stdio(job) {
    const { child, call } = await stdioClient([...TOOLRIG, 'serve', ...CONFIG], job.place);
    return (await timeJob(job, call).finally(() => stop(child))).ms;
  },
  async HTTP(job) {
    const port = await freePort();
    const env = { ...job.place.env, TOOLRIG_TOKEN: TOKEN };
    const child = launch([...TOOLRIG, 'serve', ...CONFIG, '--http', port], { ...job.place, env });
    const { call, close } = await httpClient(port, TOKEN);
    return (await timeJob(job, call).finally(() => close() && stop(child))).ms;
  },
  async CLI(job) {
    const call = (tool, args) => runToolrig(['call', tool, ...CONFIG, '--args', '-'], job.place, JSON.stringify(args));
    for (const [tool, args] of job.before ?? []) await call(tool, args);
    const { ms, value } = await timed(() => call(job.tool, argumentsOf(job, 0)));
    checked(value, job.expect);
    return ms;
  },
};
