import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { restTool } from './tool.js';

const env = { ID: 'client-1', SECRET: 'client-secret', REFRESH: 'refresh-0' };

/** A provider whose refresh tokens are good for one use, as RFC 6749 allows. */
async function startProvider(grant = 'refresh_token') {
  const state = { issued: 0, acceptsTokens: true, revoked: '' };
  const { origin, requests } = await startUpstream(({ path, body, headers }, response) => {
    const form = new URLSearchParams(body);
    if (path === '/api') {
      const isValid =
        state.acceptsTokens &&
        headers.authorization === `OAuth access-${state.issued}` &&
        state.revoked !== `access-${state.issued}`;
      return isValid ? { seen: headers.authorization } : response.writeHead(401).end();
    }
    const isValid =
      form.get('client_secret') === env.SECRET &&
      (grant !== 'refresh_token' || form.get('refresh_token') === `refresh-${state.issued}`);
    if (!isValid || form.get('grant_type') !== grant) return response.writeHead(400).end('{"error":"invalid_grant"}');
    state.issued++;
    return { access_token: `access-${state.issued}`, expires_in: '3600', refresh_token: `refresh-${state.issued}` };
  });
  const oauth2 = {
    token_url: `${origin}/token`,
    grant,
    client_id_env: 'ID',
    client_secret_env: 'SECRET',
    refresh_token_env: 'REFRESH',
    prefix: 'OAuth ',
  };
  const config = configFile(
    JSON.stringify({ kind: 'rest_tool', name: 'api', fetch: { url: `${origin}/api`, oauth2 } }),
  );
  return { state, requests, args: ['--config', config], home: folderWith() };
}

test.each(['refresh_token', 'client_credentials'])(
  '%s: concurrent calls in two processes share one refresh, also after a 401',
  async (grant) => {
    const { state, args, home } = await startProvider(grant);
    const clients = await Promise.all([1, 2].map(() => connectStdio(args, { home, env })));
    const burst = async () =>
      (await Promise.all(clients.flatMap((client) => [1, 2, 3, 4, 5].map(() => client.call('api'))))).map(
        ({ text }) => text,
      );
    for (const text of await burst()) expect(text).toContain('{"seen":"OAuth [redacted]"}');
    expect(state.issued).toBe(1);
    state.revoked = 'access-1';
    for (const text of await burst()) expect(text).toContain('"seen"');
    expect(state.issued).toBe(2);
  },
);

test('a rotated refresh token survives a restart, encrypted', async () => {
  const { state, args, home } = await startProvider();
  for (const revoked of ['', 'access-1', 'access-2']) {
    state.revoked = revoked;
    expect((await runCli(['call', 'api', ...args], { home, env })).status).toBe(0);
  }
  expect(state.issued).toBe(3);
  for (const file of readdirSync(home))
    expect(readFileSync(join(home, file), 'latin1')).not.toMatch(/(refresh|access)-\d/);
  expect((await runCli(['call', 'api', ...args], { home, env: { ...env, TOOLRIG_KEY: 'another' } })).stdout).toContain(
    'TOOLRIG_KEY',
  );
});

test('a 401 refreshes once and no more; a refused grant names the variables', async () => {
  const { state, requests, args, home } = await startProvider();
  state.acceptsTokens = false;
  expect((await runCli(['call', 'api', ...args], { home, env })).stdout).toContain('HTTP 401');
  expect(requests.map(({ path }) => path)).toEqual(['/token', '/api', '/token', '/api']);
  expect((await runCli(['call', 'api', ...args], { env })).stdout).toMatch(/invalid_grant.*check ID, SECRET, REFRESH/s);
});

test('`auth` gets a token first', async () => {
  const { origin, requests } = await startUpstream(({ path, headers }) =>
    path === '/auth' ? { token: { accessToken: 'anon-token' } } : headers['x-token'],
  );
  const auth = {
    token_url: `${origin}/auth`,
    json: { app: 'mobile' },
    field: 'token.accessToken',
    header: 'X-Token',
    prefix: '',
  };
  expect((await (await restTool({ fetch: { url: origin, auth } }))()).data).toBe('[redacted]');
  expect(requests).toMatchObject([
    { method: 'POST', body: '{"app":"mobile"}' },
    { headers: { 'x-token': 'anon-token' } },
  ]);
});

test('token_params go with the request, and a refused client is told of the other way to send its secret', async () => {
  const { origin, requests } = await startUpstream((_, response) =>
    response.writeHead(401).end('{"error":"invalid_client"}'),
  );
  process.env.ORDERS_ID = 'client-2';
  const token_params = { audience: 'orders' };
  const oauth2 = { token_url: origin, grant: 'client_credentials', client_id_env: 'ORDERS_ID', token_params };
  const { content } = await (await restTool({ fetch: { url: origin, oauth2 } }))();
  expect(content).toMatch(/HTTP 401, invalid_client.*client_auth: basic/);
  expect(requests[0]?.body).toContain('audience=orders');
});
