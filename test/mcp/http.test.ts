import { once } from 'node:events';
import { statSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { MODERN, runCli, startHttp } from '../support/toolrig.js';

const args = ['--config', configFile(`plugins: [${resolve('test/mcp/tools.mjs')}]`)];
const home = folderWith();
const publicHosts = ['--public-host', 'Tools.test:8443', '--public-host', 'https://other.test/mcp'];
const server = await startHttp([...args, ...publicHosts], { home });

async function post(body: unknown, headers = {}, method = 'POST') {
  const sent = request(server.url, {
    method,
    headers: { 'content-type': 'application/json', ...server.headers, ...headers },
  });
  const [response] = await once(sent.end(typeof body === 'string' ? body : JSON.stringify(body)), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

const initialize = {
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-03-26', capabilities: {}, clientInfo: { name: 't', version: '1' } },
};

test.each([
  [{}, 200],
  [{ authorization: '' }, 401],
  [{ authorization: 'Bearer wrong' }, 401],
  [{ host: 'rebound.test' }, 403],
  [{ origin: 'https://page.test' }, 403],
  [{ host: 'tools.test:8443', origin: 'https://tools.test:8443' }, 200],
  [{ host: 'other.test' }, 200],
  [{ origin: 'null' }, 403],
  [{ origin: new URL(server.url).origin }, 200],
  [{ 'content-type': 'text/plain' }, 415],
])('a request with %j gets %i', async (headers, status) => {
  expect((await post(initialize, headers)).status).toBe(status);
});

test('bad bodies get a JSON-RPC error', async () => {
  for (const body of [
    '{',
    'null',
    '[]',
    '[1]',
    '{"jsonrpc":"2.0","id":1,"method":7}',
    '{"jsonrpc":"2.0","id":1,"method":"ping"}',
  ]) {
    expect(await post(body)).toMatchObject({ status: 400, body: expect.stringContaining('"error"') });
  }
  expect((await post(`"${'x'.repeat(17e6)}"`)).status).toBe(413);
});

test('a session takes a batch, and is gone once deleted', async () => {
  const session = { 'mcp-session-id': (await post(initialize)).headers['mcp-session-id'] };
  const pings = ['a', 'b'].map((id) => ({ jsonrpc: '2.0', id, method: 'ping' }));
  expect((await post(pings, session)).body.match(/"id":"\w"/g)).toEqual(['"id":"a"', '"id":"b"']);
  expect((await post('', session, 'DELETE')).status).toBe(200);
  expect((await post(pings[0], session)).status).toBe(404);
});

test.each(['2025-11-25', '2026-07-28'])(
  'in %s, a plain call is answered as the SDK answers any other',
  async (version) => {
    const envelope = {
      'io.modelcontextprotocol/protocolVersion': version,
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    const [_meta, session] = version.startsWith('2026')
      ? [envelope, {}]
      : [undefined, { 'mcp-session-id': (await post(initialize)).headers['mcp-session-id'] }];
    const answer = async (params: { name: string; [key: string]: unknown }) => {
      const headers = {
        ...session,
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': version,
        'mcp-method': 'tools/call',
        'mcp-name': params.name,
      };
      return JSON.parse(
        (await post({ jsonrpc: '2.0', id: 7, method: 'tools/call', params: { _meta, ...params } }, headers)).body,
      );
    };
    for (const name of ['whoami', 'missing']) {
      const plain = await answer({ name });
      expect(plain).toHaveProperty('result.content');
      expect(await answer({ name, extra: true })).toEqual(plain);
    }
    expect(await answer({ name: 'whoami', arguments: [] })).toHaveProperty('error.code', -32602);
  },
);

test('sessions come from the connection or a header', async () => {
  const sessionOf = async (...given: Parameters<typeof server.connect>) =>
    JSON.parse((await (await server.connect(...given)).call('whoami')).text).session;
  expect(await sessionOf()).not.toBe(await sessionOf());
  expect(await sessionOf(MODERN)).toBe(await sessionOf(MODERN));
  expect(await sessionOf(MODERN, { 'toolrig-session': 'mine' })).not.toBe(await sessionOf(MODERN));
});

test('an answer cannot be replayed, or given before the request', async () => {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': { elicitation: {} },
  };
  const headers = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': 'erase' };
  const erase = async (more: object) =>
    JSON.parse(
      (await post({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'erase', _meta, ...more } }, headers))
        .body,
    );
  const inputResponses = { approval: { action: 'accept', content: { approve: true } } };
  const { requestState, resultType } = (await erase({ inputResponses })).result;
  expect(resultType).toBe('input_required');
  expect((await erase({ inputResponses, requestState })).result.content[0].text).toBe('Erased 1.');
  expect((await erase({ inputResponses, requestState })).error.code).toBe(-32602);
});

test('the token is kept privately, or taken from the environment and not printed', async () => {
  expect((await startHttp(args, { home })).token).toBe(server.token);
  expect(statSync(join(home, 'token')).mode & 0o077).toBe(0);
  const chosen = await startHttp(args, { env: { TOOLRIG_TOKEN: 'chosen-token' } });
  expect((await (await chosen.connect()).listTools()).tools).not.toEqual([]);
  expect(chosen.output.stderr).not.toContain('chosen-token');
});

test('a server with --no-auth stops answering once its config names tokens', async () => {
  const config = configFile('tools: [plan_task]');
  const { url } = await startHttp(['--no-auth', '--config', config]);
  writeFileSync(config, `access: {tokens: [{user: ana, token_sha256: ${'a'.repeat(64)}}]}`);
  await expect.poll(async () => (await fetch(url, { method: 'POST' })).status, { timeout: 20_000 }).toBe(503);
});

test('--no-auth is refused beyond loopback, and a port in use is named', async () => {
  expect(await runCli(['serve', '--http', '0.0.0.0:0', '--no-auth', ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('loopback only'),
  });
  expect(await runCli(['serve', '--http', new URL(server.url).port, ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('EADDRINUSE'),
  });
});
