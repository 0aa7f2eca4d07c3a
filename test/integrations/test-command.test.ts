import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { configFile } from '../support/files.js';
import { runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

it('reports each way in which a test can fail, and reaches no server', async () => {
  const api = await startUpstream();
  const config = configFile(`
kind: rest_tool
name: price
fetch:
  url: ${api.origin}/items/{{ id }}
  oauth2: { token_url: "${api.origin}/token", grant: client_credentials, client_id_env: UNSET_ID, client_secret_env: UNSET_SECRET }
extract: { price: /price }
tests:
  - { name: good, args: { id: 1 }, reply: { json: { price: 5 } }, expect: { data: { price: 5 }, contains: "5" } }
  - { name: expected failure, args: { id: 1 }, reply: { status: 404 }, expect: { error: http_error } }
  - { name: value, args: { id: 1 }, reply: { json: { price: "5" } }, expect: { data: { price: 5 } } }
  - { name: request, args: { id: 1 }, reply: { request: { path: /items/2 }, json: { price: 5 } } }
  - { name: failure, args: { id: 1 }, reply: { status: 500 } }
  - { name: success, args: { id: 1 }, reply: { json: {} }, expect: { error: http_error } }
  - { name: spare, args: { id: 1 }, reply: [{ json: {} }, { json: {} }] }
  - { name: unrecorded, args: { id: 1 } }`);
  const { status, stdout } = await runCli(['test', '-c', config]);
  expect([status, api.requests]).toEqual([1, []]);
  for (const line of [
    'ok   price: good\nok   price: expected failure',
    'data.price is "5"; expected 5',
    'request.path is "/items/1"; expected "/items/2"',
    'the call failed with http_error',
    'the call succeeded; expected http_error',
    'only 1 of 2 replies were asked for',
    'request 1 (GET /items/1) has no reply',
    '2 passed, 6 failed.',
  ])
    expect(stdout).toContain(line);
});

it('records replies into the file without secrets, and replays them once the server is gone', async () => {
  const api = await startUpstream(({ headers }, response) => {
    response.writeHead(200, { 'content-type': 'application/json', 'set-cookie': 'sid=cookie-value' });
    response.end(
      `{"id": 9007199254740993, "total": 19.90, "seen": "${headers.authorization}", "api_key": "issued-by-them", "next_page_token": "p2"}`,
    );
  });
  const config = configFile(`# Orders, for the shop.
base_url: ${api.origin}
http_tools:
  order:
    endpoint: /orders/1 # the first
    headers: { Authorization: "Bearer {{ env_var('SHOP_TOKEN') }}" }
    tests:
      - name: first
`);
  const recorded = await runCli(['test', '--record', '-c', config], { env: { SHOP_TOKEN: 'real-token-value' } });
  expect(recorded).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
  const text = readFileSync(config, 'utf8');
  for (const kept of [
    '# Orders, for the shop.',
    '# the first',
    'id: 9007199254740993',
    'total: 19.90',
    'p2',
    'expect:',
  ])
    expect(text).toContain(kept);
  expect(text).not.toMatch(/real-token-value|issued-by-them|cookie-value/);
  api.close();
  expect((await runCli(['test', '-c', config])).status).toBe(0);
  writeFileSync(config, text.replace('/orders/1 #', '/orders/2 #'));
  expect((await runCli(['test', '-c', config])).status).toBe(1);
});

it('makes a real write only when told to', async () => {
  const api = await startUpstream();
  const config = configFile(
    `{ kind: rest_tool, name: order, fetch: { method: POST, url: "${api.origin}" }, tests: [{}] }`,
  );
  expect(await runCli(['test', '--record', '-c', config])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('--record-writes'),
  });
  expect(api.requests).toEqual([]);
  expect([(await runCli(['test', '--record-writes', '-c', config])).status, api.requests.length]).toEqual([0, 1]);
});

it('does not call a config with no tests a pass', async () => {
  expect((await runCli(['test', '-c', configFile('tools: []')])).status).toBe(2);
});
