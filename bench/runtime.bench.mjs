// One declared REST call to a loopback upstream, beside Google's MCP Toolbox and a server written by hand on the SDK.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { loadToolkit } from '../dist/index.js';
import { httpLoad, stdioClient } from './support/clients.mjs';
import { isWanted } from './support/options.mjs';
import {
  cpuMicros,
  dial,
  freePort,
  installPeer,
  launch,
  residentMb,
  scratch,
  stop,
  TOOLRIG,
} from './support/processes.mjs';
import { compare, median, printTable, quantile, target, timed } from './support/report.mjs';
import { CALL, EXPECT, startItemService, TOKEN, toolboxConfig, toolrigConfig } from './support/rest-job.mjs';

const upstream = await startItemService();
const toolboxProgram = join(
  installPeer('toolbox', '@toolbox-sdk/server'),
  `@toolbox-sdk/server-${process.platform}-${process.arch}/bin/toolbox`,
);
const playwright = [
  process.execPath,
  join(installPeer('playwright-mcp', '@playwright/mcp'), '@playwright/mcp/cli.js'),
  '--headless',
];
const env = { TOOLRIG_TOKEN: TOKEN, API_KEY: 'a-secret-to-redact' };

const toolrig = (tools) => (port) => [
  ...TOOLRIG,
  'serve',
  '--config',
  toolrigConfig(upstream, tools),
  ...(port ? ['--http', port] : []),
];
const toolbox = (tools) => (port) => [
  toolboxProgram,
  ...['--config', toolboxConfig(upstream, tools), '--disable-version-check', '--log-level', 'ERROR'],
  ...(port ? ['--address', '127.0.0.1', '--port', port] : ['--stdio']),
];
const byHand = (port) => [process.execPath, join(import.meta.dirname, 'support/sdk-server.mjs'), upstream, port ?? ''];

const mapValues = async (object, change) => {
  const entries = [];
  for (const [name, value] of Object.entries(object)) entries.push([name, await change(value, name)]);
  return Object.fromEntries(entries);
};

async function startUp() {
  const commands = {
    'Toolrig, 10 tools': toolrig(10)(),
    'Toolrig, the default agent': [...TOOLRIG, 'serve'],
    'Playwright MCP': playwright,
    'Toolbox, 10 tools': toolbox(10)(),
    'Toolrig, 1,000 tools': toolrig(1000)(),
    'Toolbox, 1,000 tools': toolbox(1000)(),
  };
  const listTools = async (command, name) => {
    const { ms, value } = await timed(async () => {
      const { child, request } = await stdioClient(command, { env });
      return { child, ...(await request('tools/list')) };
    });
    if (value.tools.length < (name.includes('1,000') ? 1000 : 10))
      throw new Error(`${name} listed ${value.tools.length} tools.`);
    await stop(value.child);
    return { ms };
  };
  const found = await compare('Spawn to tool list', commands, listTools, { rounds: 9 });
  const ratio = (ours, theirs) => found[ours].ms / found[theirs].ms;
  target('10 tools, over Playwright MCP', ratio('Toolrig, 10 tools', 'Playwright MCP'), { atMost: 0.5 });
  target('the default agent, over Playwright MCP', ratio('Toolrig, the default agent', 'Playwright MCP'), {
    atMost: 0.5,
  });
  target('1,000 tools, over Toolbox', ratio('Toolrig, 1,000 tools', 'Toolbox, 1,000 tools'), { atMost: 0.7 });
}

async function repeat(count, call) {
  const times = [];
  while (times.length < count) {
    const { ms, value } = await timed(call);
    if (!value.includes(EXPECT)) throw new Error(`Wrong reply: ${value}`);
    times.push(ms * 1000);
  }
  return times;
}

async function overStdio() {
  const clients = await mapValues({ Toolrig: toolrig(10), Toolbox: toolbox(10), 'SDK server': byHand }, (command) =>
    stdioClient(command(), { env }),
  );
  const measure = async ({ call }) => {
    const times = await repeat(5000, () => call(CALL.name, CALL.arguments));
    return { 'p50 µs': median(times), 'p99 µs': quantile(times, 0.99) };
  };
  const found = await compare('Sequential calls over stdio', clients, measure, { warmups: 2 });
  target('p50 over Toolbox', found.Toolrig['p50 µs'] / found.Toolbox['p50 µs'], { atMost: 1 });
  await mapValues(clients, ({ child }) => stop(child));
}

async function listening(command) {
  const port = await freePort();
  const child = launch(command(port), { env, stdio: 'ignore' });
  (await dial(port)).destroy();
  return { child, port };
}

async function overHttp() {
  const commands = {
    Toolrig: toolrig(10),
    'Toolrig, 1,000 tools': toolrig(1000),
    'Toolrig, 2026 revision': toolrig(10),
    Toolbox: toolbox(10),
    'SDK server': byHand,
  };
  const servers = await mapValues(commands, listening);
  const measure = async ({ child, port }, name) => {
    const cpuBefore = cpuMicros(child);
    const token = name.startsWith('Toolrig') ? TOKEN : undefined;
    const { calls, perSecond } = await httpLoad(port, CALL, {
      expect: EXPECT,
      token,
      isStateless: name.includes('2026'),
    });
    return { 'calls/s': perSecond, 'CPU µs a call': (cpuMicros(child) - cpuBefore) / calls };
  };
  const found = await compare('Streamable HTTP, 32 connections', servers, measure, { warmups: 2 });
  const ratio = (ours, theirs) => found[ours]['calls/s'] / found[theirs]['calls/s'];
  target('calls/s over Toolbox', ratio('Toolrig', 'Toolbox'), { atLeast: 1 });
  target('calls/s of the 2026 revision over Toolbox', ratio('Toolrig, 2026 revision', 'Toolbox'), { atLeast: 1 });
  target('calls/s over the SDK server', ratio('Toolrig', 'SDK server'), { atLeast: 3 });
  target('calls/s with 1,000 tools over 10, less 5% for noise', ratio('Toolrig, 1,000 tools', 'Toolrig'), {
    atLeast: 0.95,
  });
  await mapValues(servers, ({ child }) => stop(child));
}

async function memory() {
  const { child, port } = await listening(toolrig(10));
  const resident = {};
  for (let calls = 50_000; calls <= 200_000; calls += 50_000) {
    await httpLoad(port, CALL, { expect: EXPECT, token: TOKEN, ms: 60_000, maxCalls: 50_000 });
    resident[calls.toLocaleString('en')] = residentMb(child);
  }
  printTable('Resident memory after so many calls over HTTP', { MB: resident });
  target('MB after 100,000 calls', resident['100,000'], { atMost: 150 });
  await stop(child);
}

async function otherWaysIn() {
  Object.assign(process.env, env, { TOOLRIG_HOME: join(scratch, 'home') });
  const config = toolrigConfig(upstream, 10);
  const kit = await loadToolkit(config);
  const [node, cli] = TOOLRIG;
  const fromShell = async () =>
    execFileSync(node, [cli, 'call', CALL.name, 'id=42', '--config', config], { encoding: 'utf8' });
  printTable('The library and the command line', {
    'kit.call': {
      'p50 ms': median(await repeat(10_000, async () => (await kit.call(CALL.name, CALL.arguments)).content)) / 1000,
    },
    'toolrig call': { 'p50 ms': median(await repeat(9, fromShell)) / 1000 },
  });
  await kit.close();
}

for (const [part, run] of Object.entries({
  start: startUp,
  stdio: overStdio,
  http: overHttp,
  memory,
  other: otherWaysIn,
})) {
  if (isWanted(part)) await run();
}
process.exit();
