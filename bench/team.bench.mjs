// What authentication, limits and the PostgreSQL store cost a REST call, and what one replica spends on a call and on a browser session.
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { startPostgres } from '../test/support/postgres.mjs';
import { measureBrowserSessions } from './support/browser-sessions.mjs';
import { httpLoad } from './support/clients.mjs';
import { cpuMicros, dial, freePort, launch, scratchFile, stop, TOOLRIG } from './support/processes.mjs';
import { compare, target } from './support/report.mjs';
import { CALL, EXPECT, startItemService, TOKEN, toolrigConfig } from './support/rest-job.mjs';

const tool_files = [toolrigConfig(await startItemService(), 10)];
const postgres = await startPostgres(await freePort());

const { publicKey, privateKey } = await generateKeyPair('RS256');
const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
const issuerPort = await freePort();
createServer((_, response) => response.end(keys)).listen(issuerPort, '127.0.0.1');
const oauth = {
  issuer: `http://127.0.0.1:${issuerPort}`,
  jwks_url: `http://127.0.0.1:${issuerPort}/keys`,
  audience: 'https://tools.example.com/mcp',
};
const jwt = await new SignJWT({ iss: oauth.issuer, aud: oauth.audience, sub: 'user', scope: 'items' })
  .setProtectedHeader({ alg: 'RS256' })
  .setExpirationTime('1h')
  .sign(privateKey);

const counter = { kind: 'state_tool', name: 'count', op: 'incr', scope: 'user', key: 'n' };
const team = (access) => ({
  tool_files,
  tools: [counter],
  access: { ...access, tools: [{ match: 'tool_*', scopes: ['items'] }] },
  limits: { calls_per_minute: 5_000_000, concurrent_calls: 100 },
});

async function start(agent, flags, token) {
  const port = await freePort();
  const env = { API_KEY: 'a-secret-to-redact', NAMED: TOKEN, TOOLRIG_KEY: 'a key' };
  const child = launch(
    [...TOOLRIG, 'serve', '--http', port, '-c', scratchFile(`${port}.yaml`, JSON.stringify(agent)), ...flags],
    { env, stdio: 'ignore' },
  );
  (await dial(port)).destroy();
  return { child, port, token };
}

const shared = ['--store', postgres.url];
const [ALONE, NAMED, OAUTH] = ['No token, SQLite', 'Named token, limits, PostgreSQL', 'OAuth, limits, PostgreSQL'];
const servers = {
  [ALONE]: await start({ tool_files, tools: [counter] }, ['--no-auth']),
  [NAMED]: await start(team({ tokens: [{ user: 'user', token_env: 'NAMED', scopes: ['items'] }] }), shared, TOKEN),
  [OAUTH]: await start(team({ oauth }), shared, jwt),
};

const measuring =
  (call, expect) =>
  async ({ child, port, token }) => {
    const cpuBefore = cpuMicros(child);
    const { calls, perSecond } = await httpLoad(port, call, { expect, token });
    return { 'calls/s': perSecond, 'CPU µs a call': (cpuMicros(child) - cpuBefore) / calls };
  };

try {
  const found = await compare('A REST call over HTTP, 32 connections', servers, measuring(CALL, EXPECT), {
    warmups: 2,
  });
  for (const name of [NAMED, OAUTH])
    target(`the share of calls/s lost (${name})`, 1 - found[name]['calls/s'] / found[ALONE]['calls/s'], {
      atMost: 0.2,
    });
  const stores = { SQLite: servers[ALONE], PostgreSQL: servers[NAMED] };
  await compare(
    'Increments of one counter, 32 connections',
    stores,
    measuring({ name: 'count', arguments: {} }, 'value'),
  );
} finally {
  for (const { child } of Object.values(servers)) await stop(child);
  await postgres.close();
}
await measureBrowserSessions();
process.exit();
