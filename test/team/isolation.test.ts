import { describe, expect, test } from 'vitest';
import { calling, type Sent, startModel } from '../agent/scripted-model.js';
import { eventually } from '../faults/scale.js';
import { configFile, folderWith } from '../support/files.js';
import { findProgram, lacks } from '../support/programs.js';
import { runCli, spawnCommand, startHttp } from '../support/toolrig.js';
import { askConsole, callerAt, env, newMark, startTeam } from './belongings.js';

const team = await startTeam();

async function serveBoth(args: string[], home?: string) {
  const server = await startHttp(args, { env, home });
  return { ...server, ann: await callerAt(server.url, env.ANN), bob: await callerAt(server.url, env.BOB) };
}

describe('two users of one server', async () => {
  const [home, config] = [folderWith(), team.config()];
  const { ann, bob, url, output } = await serveBoth(['-c', config, '--log', 'json'], home);

  test.each(Object.entries({ ...team.inStore, ...team.onReplica }))(
    'do not share %s',
    async (_name, { keep, find }) => {
      const mark = newMark();
      await keep(ann, mark);
      expect(await find(bob)).not.toContain(mark);
      expect(await find(ann)).toContain(mark);
    },
  );

  test("cannot open each other's files by path or by SQL", async () => {
    const attempts = await Promise.all([
      bob.client.call('read_file', { path: '../../ann/named+3asame/a.txt' }),
      bob.client.call('artifacts', { operation: 'save', name: 'b.txt', path: `${home}/store.db` }),
      bob.client.call('sqlite', { operation: 'execute', sql: `ATTACH '${home}/sqlite/ann/team.db' AS other` }),
      bob.client.call('duck_file', { operation: 'execute', sql: `ATTACH '${config}/../data/ann.duckdb' AS other` }),
      bob.client.call('duck_memory', { sql: `FROM read_blob('${home}/store.db')` }),
    ]);
    for (const { isError, text } of attempts)
      expect([isError, text]).toEqual([true, expect.stringMatching(/outside|"\.\."|other files|sandbox/i)]);
  });

  test('do not share a connection, and its key blanks out nothing for the other', async () => {
    await runCli(['connect', 'acme', '--key', '-c', config, '--user', 'ann'], { home, env, input: 'stranger\n' });
    expect(await ann.text('me')).toContain('You are a [redacted]');
    expect(await bob.text('me')).toContain('not connected');
    expect(await bob.text('visit')).toContain('You are a stranger');
  });

  test("cannot see, answer or spend each other's approvals", async () => {
    const payments = () => team.site.requests.filter(({ path }) => path === '/pay').length;
    await ann.text('pay');
    const [shown] = (await ann.console('status')).done.pending;
    expect((await bob.console('status')).done).toMatchObject({ user: 'bob', pending: [] });
    expect((await bob.console('answer', { shown, approved: true })).status).toBe(409);
    expect((await ann.console('answer', { shown, approved: true })).status).toBe(200);
    await bob.text('pay');
    expect(payments()).toBe(0);
    await ann.text('pay');
    expect(payments()).toBe(1);
  });

  test('need their tokens for the console, and the log holds none', async () => {
    expect((await askConsole(url, 'token-of-nobody', 'calls')).status).toBe(401);
    const lines = output.stderr.trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).user)).toEqual(expect.arrayContaining(['ann', 'bob']));
    expect(output.stderr).not.toMatch(/token-of|mark\d/);
  });
});

test.skipIf(lacks('chromium-headless-shell'))(
  "a browser's kept logins go to `profile_user`, and never to whoever comes first",
  async () => {
    const cookieAfter = async (browser: object) => {
      const { ann, bob, child, ended } = await serveBoth(['-c', team.config({ browser })]);
      const visit = { url: `${team.site.origin}/?mark=operator` };
      await bob.console('call', { tool: 'navigate', arguments: visit });
      // These are other sessions than the console's, so only kept logins carry over.
      const look = { url: team.site.origin, observe: 'full' };
      const seen = [await ann.text('navigate', look), await bob.text('navigate', look)];
      child.kill();
      await ended;
      return seen.map((text) => /You are ([^.]+)/.exec(text)?.[1]);
    };
    expect(await cookieAfter({ profile_dir: 'profile' })).toEqual(['a stranger', 'a stranger']);
    expect(await cookieAfter({ profile_dir: 'profile', profile_user: 'bob' })).toEqual(['a stranger', 'id=operator']);
  },
);

test.skipIf(lacks('chromium-headless-shell'))(
  "users of one remote browser get neither its logins nor each other's",
  async () => {
    const { origin, requests } = team.site;
    const flags = [
      '--no-sandbox',
      '--remote-debugging-port=0',
      `--user-data-dir=${folderWith()}`,
      `${origin}/?mark=remote`,
    ];
    const remote = spawnCommand('setsid', [findProgram('chromium-headless-shell'), ...flags]);
    try {
      await eventually(() => expect(requests.map(({ url }) => url)).toContain('/?mark=remote'));
      const { ann, bob } = await serveBoth([
        '-c',
        team.config(),
        '--cdp-url',
        `http://${/ws:\/\/([^/]+)/.exec(remote.output.stderr)?.[1]}`,
      ]);
      expect(await ann.text('navigate', { url: origin })).toContain('You are a stranger');
      await ann.text('navigate', { url: `${origin}/?mark=ann` });
      expect(await bob.text('navigate', { url: origin })).toContain('You are a stranger');
      expect(await ann.text('navigate', { url: origin })).toContain('You are id=ann');
    } finally {
      process.kill(-(remote.child.pid as number), 'SIGKILL');
    }
  },
);

test("a tool's limit holds through `delegate` and in the console", async () => {
  const turns = [calling(['count', {}]), 'Done.'];
  const model = await startModel(...turns, ...turns);
  const count = { kind: 'state_tool', name: 'count', op: 'incr', scope: 'global', key: 'n', approval: 'never' };
  const tokens = [
    { user: 'ann', token_env: 'ANN', scopes: ['admin'] },
    { user: 'bob', token_env: 'BOB' },
  ];
  const agent = {
    model: model.model,
    tools: [count],
    delegate_agents: { clerk: 'clerk.yaml' },
    access: { tokens, tools: [{ match: 'count', scopes: ['admin'] }] },
  };
  const { ann, bob } = await serveBoth([
    '-c',
    configFile(JSON.stringify(agent), { 'clerk.yaml': JSON.stringify({ tools: [count] }) }),
  ]);

  await bob.text('delegate', { agent: 'clerk', task: 'Count' });
  expect(model.sent[0].tools.map((tool: Sent) => tool.function.name)).toEqual(['report_to_parent']);
  expect(model.results()[0]).toContain('There is no tool "count"');
  expect((await bob.console('call', { tool: 'count' })).done.result.error.code).toBe('unknown_tool');
  await ann.text('delegate', { agent: 'clerk', task: 'Count' });
  expect(model.results()).toEqual(['{"value":1}']);
});
