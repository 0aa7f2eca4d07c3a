import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { ClientOptions, ElicitResult } from '@modelcontextprotocol/client';
import { describe, expect, test, vi } from 'vitest';
import { folderWith } from '../support/files.js';
import { connectStdio, MODERN, spawnCli, startHttp } from '../support/toolrig.js';

const AGENT = `{instructions: Be brief., plugins: [${resolve('test/mcp/tools.mjs')}], tool_files: [.]}`;
const stateTool = (name: string, op = 'get') => `{kind: state_tool, name: ${name}, op: ${op}, key: k}`;
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 30 });

describe.each([
  ['stdio', '2025'],
  ['stdio', '2026'],
  ['HTTP', '2025'],
  ['HTTP', '2026'],
])('%s, %s revision', (transport, era) => {
  async function connect(more: ClientOptions = {}) {
    const folder = folderWith({ 'agent.yaml': AGENT, 'first.yaml': stateTool('first') });
    const options = { ...(era === '2026' && MODERN), ...more };
    const args = ['--config', folder];
    const server = transport === 'HTTP' ? await startHttp(args) : undefined;
    const client = server ? await server.connect(options) : await connectStdio(args, { client: options });
    expect(client.getNegotiatedProtocolVersion()).toContain(era);
    const counts = async () => JSON.parse((await client.call('counts')).text);
    return {
      client,
      folder,
      counts,
      stderr: () => (server ?? (client as Awaited<ReturnType<typeof connectStdio>>)).output.stderr,
    };
  }

  test('lists with annotations, and answers with text alone', async () => {
    const { client } = await connect();
    expect(client.getInstructions()).toContain('Be brief.');
    const { tools } = await client.listTools();
    expect(tools.find(({ name }) => name === 'erase')).toMatchObject({
      annotations: { readOnlyHint: false, destructiveHint: true },
      _meta: { ui: { icon: 'bin' } },
    });
    expect(tools.find(({ name }) => name === 'first')?.annotations).toEqual({
      readOnlyHint: true,
      openWorldHint: false,
    });
    expect(await client.call('first')).not.toHaveProperty('structuredContent');
    expect((await client.call('whoami')).structuredContent).toHaveProperty('user');
    expect((await client.call('noisy')).text).toBe('Quiet \ufffd.');
    expect(await client.call('frist')).toMatchObject({
      isError: true,
      text: expect.stringContaining('Did you mean "first"?'),
    });
  });

  test('a client that drops `_continue` reads on, and repeats no write', async () => {
    const { client, counts } = await connect();
    expect((await client.call('report')).text).toContain('more characters');
    expect((await client.call('report')).text).toMatch(/^\[Not run again.* end$/s);
    expect((await counts()).reports).toBe(1);
  });

  test('sends progress, and a cancelled call is stopped', async () => {
    const { client, counts } = await connect();
    const controller = new AbortController();
    const updates: unknown[] = [];
    const onprogress = (update: unknown) => void updates.push(update) ?? controller.abort();
    await expect(client.callTool({ name: 'hang' }, { signal: controller.signal, onprogress })).rejects.toThrow();
    expect(updates).toMatchObject([{ message: 'Waiting', progress: 1, total: 2 }]);
    await eventually(async () => expect((await counts()).cancelled).toBe(1));
  });

  test('only an accepted form is an approval, and only an unticked one a refusal', async () => {
    const { client, counts } = await connect({ capabilities: { elicitation: {} } });
    let reply: ElicitResult;
    client.setRequestHandler('elicitation/create', () => reply);
    const erase = async (answer: ElicitResult) => {
      reply = answer;
      return (await client.call('erase')).text;
    };
    expect(await erase({ action: 'decline' })).toContain('toolrig approve');
    expect(await erase({ action: 'accept', content: { approve: false } })).toContain('A person refused');
    expect((await counts()).deleted).toBe(0);
    expect(await erase({ action: 'accept', content: { approve: true } })).toBe('Erased 1.');

    reply = { action: 'accept', content: { colour: 'red' } };
    expect((await client.call('interview')).text).toBe('red, after 1 step');
  });

  if (era === '2025')
    test('a client that declares elicitation and lacks it is offered the other way', async () => {
      const { client } = await connect({ capabilities: { elicitation: {} } });
      expect((await client.call('erase')).text).toContain('toolrig approve');
    });

  test('clients hear of unlocked tools and reloads, and a broken file keeps its last good tools', async () => {
    let names: string[] = [];
    const onChanged = (_: unknown, tools: { name: string }[] | null) => {
      names = tools?.map(({ name }) => name) ?? names;
    };
    const { client, folder, stderr } = await connect({ listChanged: { tools: { onChanged, debounceMs: 0 } } });
    await eventually(async () => {
      writeFileSync(join(folder, 'second.yaml'), stateTool('second'));
      await vi.waitFor(() => expect(names).toContain('second'));
    });
    expect(names).not.toContain('secret_door');
    await client.call('unlock');
    await eventually(() => expect(names).toContain('secret_door'));

    writeFileSync(join(folder, 'first.yaml'), stateTool('first', 'gte'));
    await eventually(() => expect(stderr()).toContain('first.yaml:1: op:'));
    writeFileSync(join(folder, 'agent.yaml'), 'tools: [');
    await eventually(() => expect(stderr()).toContain('The last good config stays in use'));
    expect((await client.call('first')).isError).toBeUndefined();
  });
});

test('stdio answers what was piped in, survives a bad line, and ends with its input', async () => {
  const { child, ended } = spawnCli(['serve', '--config', folderWith({ 'a.yaml': stateTool('put', 'set') })]);
  const initialize = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'pipe', version: '1' } };
  child.stdin.write(
    `nonsense\r\n${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params: initialize })}\r\n`,
  );
  child.stdin.write(
    '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"put","arguments":{"value":9007199254740993}}}\n',
  );
  child.stdout.on('data', (text) => text.includes('"id":2') && child.stdin.end());
  const { status, stdout } = await ended;
  const messages = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([status, messages[0].error.code, messages[2].result.content[0].text]).toEqual([
    0,
    -32700,
    '{"value":9007199254740993}',
  ]);
});

test('a batch on stdio is refused, not left without an answer', async () => {
  const { child, ended } = spawnCli(['serve']);
  child.stdin.end('[{"jsonrpc":"2.0","id":1,"method":"ping"}]\n');
  expect(JSON.parse((await ended).stdout).error.message).toBe('Each line must be one JSON-RPC message.');
});
