import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, openKit, startHttp } from '../support/toolrig.js';
import { freePort } from '../support/upstream.js';

const everything = {
  command: process.execPath,
  args: [resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js'), 'stdio'],
};

function smallServer(tools: string) {
  const folder = folderWith({ starts: '', tools });
  const env = { STARTS: join(folder, 'starts'), TOOLS: join(folder, 'tools') };
  const small = { command: process.execPath, args: [resolve('test/integrations/fixtures/small-server.mjs')], env };
  const starts = () => readFileSync(env.STARTS, 'utf8').split('\n').length - 1;
  return { config: { mcp_servers: { small } }, starts, offer: (names: string) => writeFileSync(env.TOOLS, names) };
}

describe('the official server-everything', async () => {
  process.env.PROXY_TEST_PRIVATE = 'not-for-the-child';
  process.env.PROXY_TEST_TOKEN = 'tok-handed-over';
  const env = { API_TOKEN: "{{ env_var('PROXY_TEST_TOKEN') }}", MODE: 'plain' };
  const kit = await openKit({ mcp_servers: { ev: { ...everything, env } }, limits: { max_result_chars: 2000 } });

  it('has its tools under a prefix, validated, fenced and cut like any other', async () => {
    expect(kit.failures).toEqual([]);
    expect((await kit.call('ev_get-sum', { a: '2', b: 3 })).content).toMatch(/^<page_content.*\n.* is 5\.\n/);
    expect((await kit.call('ev_get-sum', { a: 'two', b: 3 })).error?.code).toBe('invalid_arguments');
    expect((await kit.call('ev_echo', { message: 'x'.repeat(5000) })).content).toContain('_continue');
  });

  it('passes on images, structured values and progress', async () => {
    expect((await kit.call('ev_get-tiny-image')).visual).toMatchObject([{ type: 'image', mime_type: 'image/png' }]);
    const weather = await kit.call('ev_get-structured-content', { location: 'Chicago' });
    expect(weather.data).toHaveProperty('temperature');
    const onProgress = vi.fn();
    await kit.call('ev_trigger-long-running-operation', { duration: 0.2, steps: 2 }, { onProgress });
    expect(onProgress).toHaveBeenCalledWith(expect.objectContaining({ progress: 1, total: 2 }));
  });

  it('hands the program only the variables named, and redacts the secret among them', async () => {
    const { content } = await kit.call('ev_get-env');
    expect(content).toContain('"MODE": "plain"');
    expect(content).toContain('"API_TOKEN": "[redacted]"');
    expect(content).not.toContain('PROXY_TEST_PRIVATE');
  });

  it('asks before a tool that is not marked as read-only', async () => {
    expect((await kit.call('ev_toggle-simulated-logging')).error?.code).toBe('approval_required');
  });

  it("puts the server's questions to the person", async () => {
    const result = await kit.call(
      'ev_trigger-elicitation-request',
      {},
      {
        onAsk: ({ schema }) => (schema ? { approved: true, values: { name: 'Ada' } } : true),
      },
    );
    expect(result.content).toContain('Ada');
  });

  it('is filtered, and served to a stock client', async () => {
    const server = { ...everything, prefix: 'x', include: ['echo', 'get-s*'], exclude: 'get-structured-content' };
    const client = await connectStdio(['-c', configFile(JSON.stringify({ mcp_servers: { ev: server } }))]);
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(['x_echo', 'x_get-sum']);
    expect((await client.call('x_echo', { message: 'hi' })).text).toContain('Echo: hi');
  });
});

describe('a stdio server', () => {
  it('is started only by a call once its tools are known, and a changed list is taken over', async () => {
    const { config, starts, offer } = smallServer('count');
    const home = folderWith();
    await (await openKit(config, { home })).close();
    offer('count later');
    const kit = await openKit(config, { home });
    expect([kit.list().map(({ name }) => name), starts()]).toEqual([['small_count'], 1]);
    expect((await kit.call('small_count')).success).toBe(true);
    await expect.poll(() => kit.list().length).toBe(2);
    expect((await kit.call('small_later')).content).toContain('new');
    expect(starts()).toBe(2);
  });

  it("keeps one user's state from another, and is started again after a crash", async () => {
    const kit = await openKit(smallServer('count crash').config, { onAsk: () => true });
    const count = async (user: string) => (await kit.call('small_count', {}, { user })).content.split('\n')[1];
    expect([await count('ann'), await count('ann'), await count('bob')]).toEqual(['1', '2', '1']);
    expect((await kit.call('small_crash', {}, { user: 'ann' })).error?.code).toBe('outcome_unknown');
    expect(await count('ann')).toBe('1');
  });

  it('that is slow holds up neither the other tools nor the end, and joins when it answers', async () => {
    const [slow, never] = [smallServer(''), smallServer('')];
    const mcp_servers = {
      ...slow.config.mcp_servers,
      never: { ...never.config.mcp_servers.small, start_timeout_secs: 600 },
    };
    const kit = await openKit({ tools: ['web_fetch'], mcp_servers }, { watch: true });
    const names = () => kit.list().map(({ name }) => name);
    expect([names(), kit.warnings[0]]).toEqual([['web_fetch'], expect.stringContaining('slow to start')]);
    slow.offer('count');
    await expect.poll(names, { timeout: 20_000 }).toEqual(['web_fetch', 'small_count']);
    await kit.close();
  });

  it('judges for itself by a schema that is not valid here, and fills in its own defaults', async () => {
    const onWarning = vi.fn();
    const kit = await openKit(smallServer('loose lazy').config, { onWarning });
    expect((await kit.call('small_loose', { size: 2, id: 'a', rows: '[1]' })).content).toContain(
      '{"size":2,"id":"a","rows":[1]}',
    );
    expect((await kit.call('small_lazy')).content).toContain('{}');
    expect(onWarning).not.toHaveBeenCalled();
  });

  it('gets names and schemas that clients take, and its failures stay failures', async () => {
    const kit = await openKit(smallServer('odd.name/here fail').config);
    expect(kit.list()[0]).toMatchObject({
      name: 'small_odd_name_here',
      inputSchema: { properties: { id: {}, any: {} } },
    });
    expect((await kit.call('small_odd_name_here', { id: '7' })).content).toContain('{"id":7}');
    expect(await kit.call('small_fail')).toMatchObject({
      success: false,
      content: expect.stringContaining('disk full'),
    });
  });
});

it('reaches an HTTP server with its headers, and opens a new session when the old one is gone', async () => {
  const remote = configFile('tools: [{kind: state_tool, name: keys, op: keys}]');
  const address = `127.0.0.1:${await freePort()}`;
  const start = () => startHttp(['-c', remote, '--http', address], { env: { TOOLRIG_TOKEN: 'remote-token' } });
  const first = await start();
  const kit = await openKit({ mcp_servers: { far: { url: first.url, headers: first.headers } } });
  expect((await kit.call('far_keys')).content).toContain('{"value":[]}');
  first.child.kill();
  await first.ended;
  expect((await kit.call('far_keys')).error?.code).toBe('server_unavailable');
  await start();
  expect((await kit.call('far_keys')).success).toBe(true);
});

it('loses only the tools of a server that does not start, and says why', async () => {
  const kit = await openKit({
    tools: [{ kind: 'state_tool', name: 'keys', op: 'keys' }],
    mcp_servers: {
      absent: { command: 'no-such-program-here' },
      broken: { command: process.execPath, args: ['-e', 'console.error("bad flag"); process.exit(2)'] },
      closed: { url: `http://127.0.0.1:${await freePort()}/mcp` },
      misspelt: { ...smallServer('count').config.mcp_servers.small, exclude: ['cuont'] },
    },
  });
  expect(kit.list().map(({ name }) => name)).toEqual(['keys']);
  expect(kit.failures.map(({ error }) => error)).toEqual([
    expect.stringContaining('there is no program "no-such-program-here"'),
    expect.stringContaining('bad flag'),
    expect.stringContaining('ECONNREFUSED'),
    expect.stringContaining('Did you mean "count"?'),
  ]);
});
