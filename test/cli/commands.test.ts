import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { runCli, spawnInTerminal } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

test('init writes a starter that checks, lists and runs, and never overwrites', async () => {
  const options = { cwd: folderWith(), home: join(folderWith(), 'home'), env: { TOOLRIG_CONFIG: 'agent.yaml' } };
  expect((await runCli(['init'], options)).status).toBe(0);
  expect(await runCli(['init'], options)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing was written'),
  });
  expect(await runCli(['check'], options)).toEqual({ status: 0, stdout: 'OK: 4 tools.\n', stderr: '' });
  expect((await runCli(['doctor'], options)).status).toBe(0);
  expect((await runCli(['call', 'find_planet', 'name=mars'], options)).stdout).toBe(
    '{"radius_km":3390,"year_in_earth_days":687}\n',
  );
  await runCli(['call', 'add_note', '--args', '-'], { ...options, input: '{"value": "a=b"}' });
  expect(JSON.parse((await runCli(['call', 'list_notes', '--json'], options)).stdout)).toMatchObject({
    success: true,
    data: { value: ['a=b'] },
  });
  expect((await runCli(['call', 'list_notes', '--user', 'another'], options)).stdout).toBe('{"value":[]}\n');
  for (const path of ['', 'store.db', 'key']) expect(statSync(join(options.home, path)).mode & 0o077).toBe(0);
});

test('an unknown tool with no config named points to --config', async () => {
  expect((await runCli(['call', 'my_tool'])).stderr).toContain('Name yours with --config');
});

test('check names the unset variables that calls will need', async () => {
  const config = configFile(`kind: rest_tool
name: get
description: Reads env_var('IN_PROSE').
fetch:
  url: "http://127.0.0.1/{{ env_var('SET') }}/{{ env_var('REGION', 'eu') }}/{{ env_var('SHOP') | default('a') }}"
  query:
    a: "{% if env_var('TESTED') %}{{ env_var('TESTED') }}{% endif %}"
    b: "{{ env_var('API_KEY') }}"
  oauth2: { token_url: "http://127.0.0.1/token", client_id_env: SET, refresh_token_env: REFRESH }`);
  const { status, stdout, stderr } = await runCli(['check', '-c', config], { env: { SET: 'set' } });
  expect([status, stdout]).toEqual([0, 'OK: 1 tool. Calls need 2 more environment variables.\n']);
  expect(stderr.match(/:\d+: .* is not set/g)).toEqual([
    ':8: fetch.query.b: API_KEY is not set',
    ':9: fetch.oauth2.refresh_token_env: REFRESH is not set',
  ]);
});

test('TOOLRIG_TOOL_TIMEOUT_SECS sets the deadline', async () => {
  const { origin } = await startUpstream(() => undefined);
  const config = configFile(`{kind: rest_tool, name: hang, fetch: {url: "${origin}"}}`);
  const { stdout } = await runCli(['call', 'hang', '-c', config], { env: { TOOLRIG_TOOL_TIMEOUT_SECS: '0.2' } });
  expect(stdout).toMatch(/within 0\.\d+ s/);
});

test('exit statuses, and what list says of a broken tool', async () => {
  const config = [
    '-c',
    configFile('tools: [{kind: state_tool, name: put, op: set, key: k}, {kind: nothing, name: bad}]'),
  ];
  const statuses = [
    ['call', 'put', 'value=1'],
    ['call', 'put'],
    ['call', 'other'],
    ['call', 'bad'],
    ['call', 'put', 'value'],
    ['check'],
    ['lst'],
  ];
  expect(await Promise.all(statuses.map(async (args) => (await runCli([...args, ...config])).status))).toEqual([
    0, 1, 2, 2, 2, 2, 2,
  ]);
  const listed = JSON.parse((await runCli(['list', '--json', ...config])).stdout);
  expect(listed).toMatchObject({
    tools: [{ name: 'put' }],
    tools_declared: 2,
    tools_loaded: 1,
    tools_failed: [{ name: 'bad' }],
  });
});

describe.skipIf(lacks('script'))('approval from a terminal', () => {
  const call = ['call', 'bump', '-c', configFile('{kind: state_tool, name: bump, op: incr, key: k, approval: always}')];

  async function answer(args: string[], home: string, typed: string) {
    const { child, output, ended } = spawnInTerminal(args, { home });
    await vi.waitFor(() => expect(output.stdout).toContain('Approve?'), { timeout: 30_000 });
    child.stdin.write(typed);
    return ended;
  }

  test('a call waits with status 3, and runs once after `approve`', async () => {
    const home = folderWith();
    const waiting = await runCli(call, { home });
    const id = /toolrig approve (\w+)/.exec(waiting.stdout)?.[1] as string;
    expect(waiting.status).toBe(3);
    expect((await runCli(['approve', '--list'], { home })).stdout).toContain(id);
    expect((await runCli(['approve', id], { home, input: 'y\n' })).status).toBe(2);
    await answer(['approve', id], home, 'y\n');
    expect((await runCli(call, { home })).stdout).toBe('{"value":1}\n');
    expect((await runCli(call, { home })).status).toBe(3);
  });

  test('a call in a terminal asks there', async () => {
    const home = folderWith();
    expect((await answer(call, home, '\n')).status).toBe(1);
    expect((await answer(call, home, 'yes\n')).stdout).toContain('{"value":1}');
  });
});

describe('install', () => {
  const config = configFile('name: x');
  const install = (home: string, ...args: string[]) =>
    runCli(['install', ...args, '-c', config], {
      home,
      env: { HOME: home, XDG_CONFIG_HOME: '', CLAUDE_CONFIG_DIR: '', CODEX_HOME: '' },
    });

  test.each([
    ['claude-code', '.claude.json', '{"numStartups": 9007199254740993, "mcpServers": {"other": {"command": "x"}}}'],
    [
      'claude-desktop',
      '.config/Claude/claude_desktop_config.json',
      '\ufeff{"mcpServers": {"other": {"command": "x"}}}',
    ],
    ['cursor', '.cursor/mcp.json', '{"mcpServers": {"other": {"command": "x"}}}'],
    ['vscode', '.config/Code/User/mcp.json', '{\n  // mine\n  "servers": {"other": {"command": "x"},}\n}'],
    ['codex', '.codex/config.toml', '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n'],
  ])('%s keeps what its file holds', async (client, path, before) => {
    const home = folderWith({ [path]: before });
    expect((await install(home, client)).status).toBe(0);
    const after = readFileSync(join(home, path), 'utf8');
    for (const word of [...(before.match(/\w+/g) ?? []), config]) expect(after).toContain(word);
    expect((await install(home, client)).stderr).toContain('already');
    expect((await install(home, client, '--name', 'other')).status).toBe(2);
    expect(readFileSync(join(home, path), 'utf8')).toBe(after);
    await install(home, client, '--name', 'other', '--force');
    expect(readFileSync(join(home, path), 'utf8').split(config)).toHaveLength(3);
  });

  test('a file that cannot be parsed is left alone', async () => {
    const home = folderWith({ '.cursor/mcp.json': '{"mcpServers": ' });
    expect(await install(home, 'cursor')).toMatchObject({ status: 2, stderr: expect.stringContaining('left alone') });
  });
});

test.each(['[]', '{"mcpServers":null}'])('install leaves alone a client config of the shape %s', async (text) => {
  const file = join(folderWith({ 'mcp.json': text }), 'mcp.json');
  const result = await runCli(['install', 'cursor', '--file', file]);
  expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('left alone') });
});

test('a wrong flag is not blamed on the config file', async () => {
  const { stderr } = await runCli(['list', '-c', configFile('name: a'), '--allow-host', 'http://a']);
  expect(stderr).toMatch(/^toolrig: network.allow_hosts\[0\]: Must be a host/);
});
