import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, test, vi } from 'vitest';
import { configFile } from '../support/files.js';
import { MODERN, runCli, startHttp } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { askConsole } from './belongings.js';

const plugins = [resolve('test/mcp/tools.mjs')];
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000, interval: 50 });

function initialize(url: string, headers: Record<string, string>) {
  const params = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 't', version: '1' } };
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params });
  return fetch(url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body });
}

describe('named tokens', async () => {
  const made = await runCli(['token', 'second']);
  const secondToken = made.stdout.trim();
  const tokens = [
    { user: 'first', token_env: 'FIRST', scopes: ['admin'] },
    { user: 'second', token_sha256: /[\da-f]{64}/.exec(made.stderr)?.[0] },
  ];
  const agent = {
    plugins,
    tools: ['use_tool', 'run', 'tool_search'],
    limits: { concurrent_calls: 2 },
    access: {
      tokens,
      tools: [
        { match: 'count*', scopes: ['admin'] },
        { match: 'noisy', users: ['second'] },
      ],
    },
  };
  const config = configFile(JSON.stringify(agent));
  const server = await startHttp(['-c', config], { env: { FIRST: 'first-token' } });

  test.each([undefined, MODERN])(
    'a token is a user, with the tools of its rules, however they are reached',
    async (era) => {
      const [first, second] = [
        await server.connect(era, bearer('first-token')),
        await server.connect(era, bearer(secondToken)),
      ];
      expect(JSON.parse((await second.call('whoami')).text).user).toBe('second');
      const ways = [
        ['counts', {}],
        ['use_tool', { name: 'counts' }],
        ['run', { script: 'tool("counts", {})' }],
      ] as const;
      for (const [name, args] of ways) {
        expect((await first.call(name, args)).text).toContain('deleted');
        expect((await second.call(name, args)).text).toContain('There is no tool "counts"');
      }
      const reachable = async (client: typeof first) =>
        JSON.stringify([
          await client.listTools(),
          (await client.call('tool_search', { query: 'counts' })).text.split('\n'),
        ]);
      expect(await reachable(first)).not.toContain('noisy');
      expect(await reachable(second)).not.toMatch(/"name":"counts"|"counts[(:]/);
    },
  );

  test("one user cannot use another's session, or take up another's share of calls", async () => {
    const session = (await initialize(server.url, bearer('first-token'))).headers.get('mcp-session-id') as string;
    expect(
      (await fetch(server.url, { method: 'DELETE', headers: { ...bearer(secondToken), 'mcp-session-id': session } }))
        .status,
    ).toBe(404);

    const [first, second] = [
      await server.connect(MODERN, bearer('first-token')),
      await server.connect(MODERN, bearer(secondToken)),
    ];
    const controller = new AbortController();
    for (const _ of [1, 2]) second.callTool({ name: 'hang' }, { signal: controller.signal }).catch(() => {});
    await eventually(async () => expect((await first.call('counts')).text).toContain('"started":2'));
    expect((await second.call('whoami')).text).toContain('2 calls running');
    controller.abort();
    await eventually(async () => expect((await second.call('whoami')).isError).toBeUndefined());
  });

  test('removing a token takes effect with no restart', async () => {
    writeFileSync(config, JSON.stringify({ ...agent, access: { tokens: tokens.slice(0, 1) } }));
    await eventually(async () => expect((await initialize(server.url, bearer(secondToken))).status).toBe(401));
  });

  test('an unset variable stops the server from starting', async () => {
    expect(await runCli(['serve', '--http', '0', '-c', config])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('FIRST is not set'),
    });
  });
});

describe('an OAuth resource server', async () => {
  const keys = [await generateKeyPair('RS256'), await generateKeyPair('ES256')];
  const published = [{ ...(await exportJWK(keys[0].publicKey)), kid: '0' }];
  const provider = await startUpstream(({ path }, response) => {
    if (path === '/realm/.well-known/openid-configuration') return { issuer, jwks_uri: `${provider.origin}/keys` };
    return path === '/keys' ? { keys: published } : response.writeHead(404).end();
  });
  const issuer: string = `${provider.origin}/realm`;
  const audience = 'https://tools.example.com/mcp';
  const access = {
    oauth: { issuer, audience, required_scopes: ['mcp'] },
    tools: [{ match: 'counts', scopes: ['admin'] }],
  };
  const server = await startHttp(['-c', configFile(JSON.stringify({ plugins, access })), '--log', 'json']);
  const sign = (claims = {}, key = 0, kid = key) =>
    new SignJWT({
      iss: issuer,
      aud: audience,
      sub: 'subject-1',
      scope: 'mcp',
      exp: Math.floor(Date.now() / 1000) + 600,
      ...claims,
    })
      .setProtectedHeader({ alg: key === 0 ? 'RS256' : 'ES256', kid: String(kid) })
      .sign(keys[key].privateKey);
  const statusOf = async (token: string | Promise<string>) =>
    (await initialize(server.url, bearer(await token))).status;

  test('a request with no token is pointed to the metadata', async () => {
    const challenge = (await initialize(server.url, {})).headers.get('www-authenticate');
    expect(challenge).toContain(
      'resource_metadata="https://tools.example.com/.well-known/oauth-protected-resource/mcp"',
    );
    const metadata = await (await fetch(new URL('/.well-known/oauth-protected-resource/mcp', server.url))).json();
    expect(metadata).toMatchObject({
      resource: audience,
      authorization_servers: [issuer],
      scopes_supported: ['mcp', 'admin'],
    });
  });

  test('the subject is the user, and scopes open tools', async () => {
    const plain = await server.connect(MODERN, bearer(await sign()));
    expect([(await plain.call('whoami')).structuredContent?.user, (await plain.call('counts')).isError]).toEqual([
      'subject-1',
      true,
    ]);
    expect(
      (await (await server.connect(undefined, bearer(await sign({ scope: 'mcp admin' })))).call('counts')).isError,
    ).toBeUndefined();
  });

  test('the console takes the same tokens, and the log holds none', async () => {
    const token = await sign({ sub: 'at-console' });
    const call = async (tool: string) => (await askConsole(server.url, token, 'call', { tool })).done.result;
    expect([(await call('whoami')).data.user, (await call('counts')).error.code]).toEqual([
      'at-console',
      'unknown_tool',
    ]);
    expect((await askConsole(server.url, await sign({ exp: 1 }), 'status')).status).toBe(401);
    await eventually(() => expect(server.output.stderr).toContain('"user":"at-console"'));
    expect(server.output.stderr).not.toContain(token.split('.')[2]);
  });

  test('any other token is refused', async () => {
    const wrong = [
      { aud: 'https://other.example.com' },
      { iss: provider.origin },
      { exp: 1 },
      { exp: undefined },
      { sub: '' },
    ].map((claims) => sign(claims));
    const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${(await sign()).split('.')[1]}.`;
    expect(new Set(await Promise.all([...wrong, sign({}, 1, 0), unsigned, 'text'].map(statusOf)))).toEqual(
      new Set([401]),
    );
    expect(await statusOf(sign({ scope: 'other' }))).toBe(403);
  });

  test('a new key is picked up', async () => {
    published.push({ ...(await exportJWK(keys[1].publicKey)), kid: '1' });
    await eventually(async () => expect(await statusOf(sign({}, 1))).toBe(200));
  });
});
