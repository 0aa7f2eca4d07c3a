import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cleanUp } from '../support/cleanup.js';
import { configFile, folderWith } from '../support/files.js';
import { startPostgres } from '../support/postgres.mjs';
import { findProgram, lacks } from '../support/programs.js';
import { connectHttp, MODERN, openKit, spawnCommand, startHttp } from '../support/toolrig.js';
import { freePort, startUpstream } from '../support/upstream.js';
import { eventually, IS_SOAK, LONG, listening } from './scale.js';

const USERS = Array.from({ length: 12 }, (_, index) => `user${index}`);
const SPARES = ['spare0', 'spare1', 'spare2', 'spare3', 'spare4'];
const env = {
  TOOLRIG_KEY: 'one key for all',
  ID: 'id',
  REFRESH: 'refresh-0',
  ...Object.fromEntries([...USERS, ...SPARES].map((user) => [user, `token of ${user}`.replaceAll(' ', '-')])),
};
const bearer = (user: string) => ({ authorization: `Bearer ${env[user as keyof typeof env]}` });

/** nginx on the manual's own config, with its ports changed and its files kept in a temporary folder. */
async function startNginx(replicaPorts: string[]) {
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi']
    .map((name) => `${name}_temp_path ${name};`)
    .join(' ');
  const conf = readFileSync('docs/nginx.conf', 'utf8')
    .replace(/:875(\d)/g, (_, index) => `:${[port, ...replicaPorts][index]}`)
    .replace('http {', `http { access_log off; ${temporary}`);
  const folder = folderWith({ 'nginx.conf': conf });
  const globals = 'daemon off; master_process off; pid nginx.pid;';
  spawnCommand(findProgram('nginx'), ['-p', folder, '-c', join(folder, 'nginx.conf'), '-e', 'stderr', '-g', globals]);
  await listening(port);
  return `http://127.0.0.1:${port}/mcp`;
}

describe.skipIf(lacks('postgres', 'nginx'))('three replicas behind nginx', () => {
  test('one is killed under load, and nothing acknowledged is lost or doubled', LONG, async () => {
    const postgres = await startPostgres(await freePort());
    cleanUp(postgres.close);
    const provider = { issued: 0, reused: 0, valid: '' };
    const { origin, requests } = await startUpstream(({ path, body, headers }, response) => {
      if (path !== '/token')
        return path === '/pay' || headers.authorization === provider.valid ? {} : response.writeHead(401).end();
      if (new URLSearchParams(body).get('refresh_token') !== `refresh-${provider.issued}`) provider.reused++;
      provider.valid = `Bearer access-${++provider.issued}`;
      return { access_token: `access-${provider.issued}`, refresh_token: `refresh-${provider.issued}` };
    });
    const tools = [
      { kind: 'state_tool', name: 'count', op: 'incr', scope: 'global', key: 'n' },
      {
        kind: 'rest_tool',
        name: 'api',
        fetch: {
          url: origin,
          oauth2: { token_url: `${origin}/token`, client_id_env: 'ID', refresh_token_env: 'REFRESH' },
        },
      },
      { kind: 'rest_tool', name: 'pay', approval: 'always', fetch: { url: `${origin}/pay`, method: 'POST' } },
    ];
    const tokens = [
      ...USERS.map((user) => ({ user, token_env: user })),
      ...SPARES.map((token_env) => ({ user: 'user0', token_env })),
    ];
    const config = configFile(JSON.stringify({ name: 'team', tools, access: { tokens } }));
    const replicas = await Promise.all(
      ['a', 'b', 'c'].map((name) =>
        startHttp(['-c', config, '--store', postgres.url], { env: { ...env, TOOLRIG_REPLICA: name } }),
      ),
    );
    const url = await startNginx(replicas.map((replica) => new URL(replica.url).port));
    Object.assign(process.env, env);
    const operator = await openKit(config, { store: postgres.url });

    // The same caller, on every replica at once.
    const direct = await Promise.all(replicas.map((replica) => replica.connect(MODERN, bearer('user0'))));
    const everywhere = (tool: string) =>
      Promise.all(direct.flatMap((client) => [client.call(tool), client.call(tool)]));
    await everywhere('pay');
    for (const request of await operator.questions.pending())
      await operator.questions.answer(request, { approved: true });
    await everywhere('pay');
    expect(requests.filter(({ path }) => path === '/pay')).toHaveLength(1);
    for (const _ of [1, 2]) {
      provider.valid = '';
      expect((await everywhere('api')).filter(({ isError }) => isError)).toEqual([]);
    }

    const sessions = await Promise.all(USERS.map((user) => connectHttp(url, bearer(user))));
    const idOf = (client: (typeof sessions)[0]) => client.transport?.sessionId as string;
    const doomed = 'abc'.indexOf(idOf(sessions[0])[0] as string);
    expect(new Set(sessions.map((client) => idOf(client)[0])).size).toBeGreaterThan(1);
    for (const token of SPARES) expect(idOf(await connectHttp(url, bearer(token)))[0]).toBe('abc'[doomed]);
    expect((await fetch(url, { method: 'POST' })).headers.get('www-authenticate')).toContain('Bearer');
    const stray = await fetch(replicas[(doomed + 1) % 3].url, {
      method: 'DELETE',
      headers: { ...bearer('user0'), 'mcp-session-id': idOf(sessions[0]) },
    });
    expect(await stray.text()).toContain(`it is held by replica ${'abc'[doomed]}`);

    const values: number[] = [];
    let unknown = 0;
    const rounds = IS_SOAK ? 1000 : 25;
    const load = USERS.map(async (user, index) => {
      let client = index % 2 === 0 ? sessions[index] : await connectHttp(url, bearer(user), MODERN);
      for (let round = 0; round < rounds; round++) {
        if (index === 0 && round === 8) replicas[doomed].child.kill('SIGKILL');
        try {
          values.push(JSON.parse((await client.call('count')).text).value);
        } catch {
          unknown++;
          client = await eventually(() => connectHttp(url, bearer(user), index % 2 === 0 ? undefined : MODERN));
        }
      }
    });
    await Promise.all(load);
    const total = ((await operator.call('count')).data as { value: number }).value - 1;
    expect(new Set(values).size).toBe(values.length);
    expect(total).toBeGreaterThanOrEqual(Math.max(values.length, ...values));
    expect(total).toBeLessThanOrEqual(values.length + unknown);
    expect(unknown).toBeGreaterThan(0);
    expect(unknown).toBeLessThanOrEqual(2 * USERS.length);

    provider.valid = '';
    expect((await (await connectHttp(url, bearer('user0'))).call('api')).isError).toBeUndefined();
    expect(provider).toMatchObject({ issued: 3, reused: 0 });
  });
});
