import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Agent, fetch } from 'undici';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { browserOf, descendantsOf, isRunning, memoryMb, openFiles } from '../support/processes.js';
import { lacks } from '../support/programs.js';
import { startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { eventually, IS_SOAK, LONG } from './scale.js';

const SESSIONS = IS_SOAK ? 200 : 20;
const BROWSING_SESSIONS = IS_SOAK ? 4 : 1;
/** Between phases all sessions have ended, and the server is measured. The first phase warms it up. */
const PHASES = IS_SOAK ? 5 : 3;
const PHASE_MS = IS_SOAK ? (Number(process.env.SOAK_SECS ?? 600) * 1000) / PHASES : 0;
/** The pool of SQLite's processes grows and shrinks with the load. */
const POOLED = 12;
const USERS = Array.from({ length: 10 }, (_, index) => `user${index}`);

type Step = [tool: string, args: Record<string, unknown>, expected: string];

async function startServer() {
  const site = await startUpstream(({ path }, response) => {
    // A connection that is kept for reuse would look like a leak.
    response.setHeader('connection', 'close');
    if (path.startsWith('/item')) return { path };
    return `<title>Page</title><main><h1>At ${path}</h1><button>Go</button><p>${'Some words to read. '.repeat(200)}</p></main>`;
  });
  const tools = [
    { kind: 'rest_tool', name: 'item', fetch: { url: `${site.origin}/item/{{ id }}`, cookies: true } },
    { kind: 'state_tool', name: 'count', op: 'incr', scope: 'session', key: 'n', approval: 'never' },
    { kind: 'duckdb_tool', name: 'duck', readonly: true },
    ...['sqlite', 'research', { name: 'browser', config: { profile: 'all' } }],
  ];
  const access = { tokens: USERS.map((user) => ({ user, token_env: user })) };
  const TMPDIR = folderWith();
  const env = {
    ...Object.fromEntries(USERS.map((user) => [user, `token-of-${user}`])),
    NODE_OPTIONS: `--expose-gc --import ${new URL('heap-probe.mjs', import.meta.url)}`,
    TMPDIR,
  };
  const config = configFile(JSON.stringify({ tools, access, limits: { calls_per_minute: 1_000_000 } }));
  return { ...(await startHttp(['-c', config, '--allow-host', site.host], { env })), site, TMPDIR };
}

function stepsOf(id: number, origin: string, browses: boolean): Step[] {
  const steps: Step[] = [
    ['item', { id }, `/item/${id}`],
    ['count', {}, '"value":1'],
    ['duck', { sql: `SELECT 'n' || ${id}` }, `n${id}`],
    ['sqlite', { sql: `SELECT 'n' || ${id}` }, `n${id}`],
    ['read', { url: `${origin}/${id}` }, `At /${id}`],
    ['count', {}, '"value":2'],
  ];
  if (id % 4 === 0) steps.push(['run', { script: 'tool("count", {})' }, '3']);
  if (browses) steps.push(['navigate', { url: `${origin}/${id}` }, 'button "Go"'], ['snapshot', {}, `At /${id}`]);
  return steps;
}

async function inSession(url: string, user: string, steps: Step[], dispatcher: Agent) {
  const requestInit = { headers: { authorization: `Bearer token-of-${user}` }, dispatcher };
  const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit, fetch });
  const client = new Client({ name: 'soak', version: '1' });
  await client.connect(transport);
  for (const [name, args, expected] of steps) {
    const { isError, content } = await client.callTool({ name, arguments: args });
    const text = content.map((block) => (block.type === 'text' ? block.text : '')).join();
    if (isError || !text.includes(expected)) throw new Error(`${name} gave: ${text}`);
  }
  await transport.terminateSession();
  await client.close();
}

describe.skipIf(process.platform !== 'linux' || lacks('chromium-headless-shell'))(
  'mixed calls from many sessions',
  () => {
    test('leave memory flat, and no process, socket or file behind', LONG, async () => {
      const { child, url, site, TMPDIR, ended } = await startServer();
      const pid = child.pid as number;
      let sessions = 0;

      async function runPhase() {
        const [endsAt, connections] = [Date.now() + PHASE_MS, new Agent()];
        const work = async (_: unknown, index: number) => {
          const user = USERS[index % USERS.length];
          do await inSession(url, user, stepsOf(++sessions, site.origin, index < BROWSING_SESSIONS), connections);
          while (Date.now() < endsAt);
        };
        await Promise.all(Array.from({ length: SESSIONS }, work));
        await connections.destroy();
        site.requests.length = 0;
      }

      async function measure() {
        child.kill('SIGUSR2');
        const heldMb = Number((await once(child.stdout, 'data'))[0]) / 2 ** 20;
        const ofBrowser = descendantsOf(browserOf(pid) as number).length;
        const others = descendantsOf(pid).length - ofBrowser;
        return { sessions, heldMb, residentMb: memoryMb(pid, 'VmRSS'), open: openFiles(pid), ofBrowser, others };
      }

      await runPhase();
      // A socket left by each session would already show here.
      await eventually(() => expect(openFiles(pid)).toBeLessThan(80));
      const first = await measure();
      const phases = [first];
      while (phases.length < PHASES) {
        await runPhase();
        await eventually(async () => {
          const now = await measure();
          expect(now.heldMb).toBeLessThan(first.heldMb + 5);
          expect(now.residentMb).toBeLessThan(first.residentMb * 1.5);
          expect(now.open).toBeLessThanOrEqual(first.open + POOLED);
          expect(now.others).toBeLessThanOrEqual(first.others + POOLED);
          expect(now.ofBrowser).toBeLessThanOrEqual(first.ofBrowser + 1);
          expect(readdirSync(TMPDIR).filter((name) => name.startsWith('toolrig-'))).toHaveLength(1);
          phases.push(now);
        });
      }
      if (IS_SOAK) console.table(phases);

      const processes = descendantsOf(pid);
      child.kill();
      expect((await ended).status).toBe(0);
      await eventually(() => expect(processes.filter(isRunning)).toEqual([]));
      expect(readdirSync(TMPDIR)).toEqual([]);
    });
  },
);
