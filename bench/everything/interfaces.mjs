import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { httpClient, stdioClient, textOf } from '../support/clients.mjs';
import { ROUNDS } from '../support/options.mjs';
import { dial, freePort, launch, stop, TOOLRIG } from '../support/processes.mjs';
import { timeJob } from './calls.mjs';

const TOKEN = 'a-token-for-the-benchmark';
const CONFIG = ['--config', 'agent.yaml'];
const SERVE = [...TOOLRIG, 'serve', ...CONFIG];
/** The background server of the CLI sees within this time that its data folder is gone, and ends. */
const RESIDENT_ENDS_MS = 800;

async function outputOf(command, place, input) {
  const child = launch(command, { ...place, stdio: 'pipe' });
  child.stdin.end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  if (status !== 0) throw new Error(`${stdout}${stderr}`.slice(0, 600));
  return stdout;
}

export const runToolrig = (args, place, input) => outputOf([...TOOLRIG, ...args], place, input);

/** Makes a call on a pseudo-terminal, and types the answer at its prompt. */
async function callInTerminal(job, tool, args) {
  const words = [...TOOLRIG, 'call', tool, ...CONFIG, '--args', JSON.stringify(args)];
  const child = launch(['script', '-qefc', words.map((word) => `'${word}'`).join(' '), '/dev/null'], job.place);
  let [output, isTyped] = ['', false];
  for await (const chunk of child.stdout) {
    output += chunk;
    if (isTyped || !output.includes(job.prompt)) continue;
    [output, isTyped] = ['', true];
    child.stdin.write(`${job.answer.answer ?? 'y'}\n`);
  }
  return output;
}

/** The lean clients cannot be asked, so the stock one takes the jobs that need a person. */
async function answeringClient(job, transport) {
  const client = new Client({ name: 'bench', version: '1' }, { capabilities: { elicitation: { form: {} } } });
  client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: job.answer }));
  await client.connect(transport);
  return {
    call: async (name, args) => textOf(await client.callTool({ name, arguments: args })),
    close: () => client.close(),
  };
}

async function connectStdio(job) {
  const [command, ...args] = SERVE;
  if (job.answer) return answeringClient(job, new StdioClientTransport({ command, args, ...job.place }));
  const { child, call } = await stdioClient(SERVE, job.place);
  return { call, close: () => stop(child) };
}

async function connectHttp(job, port) {
  if (!job.answer) return httpClient(port, TOKEN);
  (await dial(port)).destroy();
  const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
  return answeringClient(
    job,
    new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`), { requestInit }),
  );
}

/** In a process of its own, whose memory and CPU time are then the job's. */
export async function viaLibrary({ name, scale, world, place }) {
  const command = [process.execPath, join(import.meta.dirname, 'library.mjs'), '--rounds', ROUNDS];
  return JSON.parse(await outputOf(command, place, JSON.stringify({ name, scale, world })));
}

/** Each resolves to the figures of the job's calls. The CLI comes last, since it takes the data folder away. */
export const INTERFACES = {
  async stdio(job) {
    const { call, close } = await connectStdio(job);
    return timeJob(job, call, { way: 'stdio' }).finally(close);
  },
  async HTTP(job) {
    const port = await freePort();
    const child = launch([...SERVE, '--http', port], { ...job.place, env: { ...job.place.env, TOOLRIG_TOKEN: TOKEN } });
    const { call, close } = await connectHttp(job, port);
    return timeJob(job, call, { way: 'HTTP' })
      .finally(close)
      .finally(() => stop(child));
  },
  CLI(job) {
    const home = job.place.env.TOOLRIG_HOME;
    const call = (tool, args) => {
      if (job.answer) return callInTerminal(job, tool, args);
      const words = job.commandLine ?? ['call', tool, '--args', '-'];
      return runToolrig([...words, ...CONFIG], job.place, JSON.stringify(args));
    };
    return timeJob(job, call, { way: 'CLI' }).finally(async () => {
      if (!existsSync(join(home, 'run'))) return;
      rmSync(home, { recursive: true, force: true, maxRetries: 5 });
      await sleep(RESIDENT_ENDS_MS);
    });
  },
};
