import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { SHARED } from '../../src/core/store.js';
import { cleanUp } from '../support/cleanup.js';
import { configFile, folderWith } from '../support/files.js';
import { startPostgres } from '../support/postgres.mjs';
import { lacks } from '../support/programs.js';
import { openKit, runCli } from '../support/toolrig.js';
import { freePort, startUpstream } from '../support/upstream.js';

process.env.TOOLRIG_KEY = 'a key for the tests';
const postgres = lacks('postgres') ? undefined : await startPostgres(await freePort());
cleanUp(() => postgres?.close());
afterEach(() => void vi.useRealTimers());

let databases = 0;
async function newDatabase() {
  const name = `store_${++databases}`;
  await postgres.query(`CREATE DATABASE ${name}`);
  return postgres.url.replace(/postgres$/, name);
}

const counter = { kind: 'state_tool', name: 'count', op: 'incr', scope: 'global', key: 'n' };

describe.for([
  ['SQLite', async () => `sqlite:${join(folderWith(), 'store.db')}`],
  ['PostgreSQL', newDatabase],
] as const)('the store contract on %s', ([name, newStore]) => {
  const contract = test.skipIf(name === 'PostgreSQL' && !postgres);
  /** Two toolkits on one new store, as two processes would be. */
  async function openPair(agent = {}) {
    const store = await newStore();
    const kits = await Promise.all([1, 2].map(() => openKit({ tools: [counter], ...agent }, { store })));
    return Object.assign(
      kits.map((kit) => kit.runtime.store),
      { kits, url: store },
    );
  }

  contract('any keys and values come back, in byte order, apart by owner and path', async () => {
    const [one, two] = await openPair();
    let round = 0;
    const key = fc.string({ unit: 'binary', maxLength: 6 }).filter((text) => !text.includes('\0'));
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(fc.tuple(key, fc.jsonValue({ stringUnit: 'binary' })), { selector: ([text]) => text }),
        async (entries) => {
          const owner = { user: `u${round++}`, session: 's' };
          for (const [text, value] of entries) await one.collection(owner, 'a', 'b').set(text, value);
          const sorted = entries.toSorted(([a], [b]) => Buffer.compare(Buffer.from(a), Buffer.from(b)));
          expect(JSON.stringify(await two.collection(owner, 'a', 'b').list())).toBe(
            JSON.stringify(sorted.map(([text, value]) => ({ key: text, value }))),
          );
          for (const other of [two.collection({ user: owner.user }, 'a', 'b'), two.collection(owner, 'a/b')])
            expect(await other.count()).toBe(0);
        },
      ),
      { numRuns: 30 },
    );
  });

  contract('listing windows, deleting and expiry', async () => {
    const [store] = await openPair();
    const items = store.collection<number>(SHARED, 'items');
    for (const key of ['a1', 'a2', 'a3', 'b1']) await items.set(key, 0, key === 'a3' ? { ttlMs: 60_000 } : {});
    const keys = async (options = {}) => (await items.list(options)).map(({ key }) => key).join();
    expect([await keys({ prefix: 'a', after: 'a1' }), await keys({ reverse: true, after: 'b1', limit: 2 })]).toEqual([
      'a2,a3',
      'a3,a2',
    ]);
    expect([await items.delete('a1'), await items.delete('a1')]).toEqual([true, false]);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
    expect([await keys(), await items.get('a3')]).toEqual(['a2,b1', undefined]);
  });

  contract('updates are atomic, a failed transaction leaves nothing, and exclusive work never overlaps', async () => {
    const stores = await openPair();
    const each = (work: (store: (typeof stores)[0]) => Promise<unknown>) =>
      Promise.all(stores.flatMap((store) => Array.from({ length: 15 }, () => work(store))));
    const numbers = (store: (typeof stores)[0]) => store.collection<number>(SHARED, 'numbers');
    await each((store) => numbers(store).update('n', (n = 0) => n + 1));
    await each((store) =>
      store.exclusive('n', async () => numbers(store).set('n', ((await numbers(store).get('n')) ?? 0) + 1)),
    );
    const failing = stores[0].transaction('n', async (inside) => {
      await inside.collection(SHARED, 'numbers').set('n', 0);
      throw new Error('Stopped.');
    });
    await expect(failing).rejects.toThrow('Stopped.');
    expect(await numbers(stores[1]).get('n')).toBe(60);
  });

  contract('a rate holds across processes, for each user', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const { kits } = await openPair({ limits: { calls_per_minute: 10 } });
    const results = await Promise.all(
      kits.flatMap((kit) => Array.from({ length: 12 }, () => kit.call('count', {}, { user: 'a' }))),
    );
    expect(results.filter(({ success }) => success)).toHaveLength(10);
    expect(results.find(({ error }) => error)?.error).toMatchObject({
      code: 'rate_limited',
      hint: expect.stringMatching(/Try again in \d+ s/),
    });
    expect((await kits[0].call('count', {}, { user: 'b' })).data).toEqual({ value: 11 });
    vi.setSystemTime(Date.now() + 60_000);
    expect((await kits[1].call('count', {}, { user: 'a' })).success).toBe(true);
  });

  contract('retention removes old calls and idle sessions, by the policy that the store remembers', async () => {
    const { kits, url } = await openPair({ retention: { call_log_days: 100, idle_session_days: 50 } });
    const notes = (kit: (typeof kits)[0], session?: string) =>
      kit.runtime.store.collection({ user: 'a', session }, 'notes');
    for (const session of ['idle', 'reading', undefined]) await notes(kits[0], session).set('k', 1);
    await kits[0].call('count');
    await kits[0].close();
    const later = async (days: number) => {
      vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + days * 86_400_000 });
      const kit = await openKit({ tools: [counter] }, { store: url });
      const found = [
        await notes(kit, 'idle').count(),
        await notes(kit, 'reading').count(),
        await notes(kit).count(),
        (await kit.runtime.store.calls.list()).length,
      ];
      await kit.call('count', {}, { user: 'a', session: 'reading' });
      await kit.close();
      return found;
    };
    expect([await later(40), await later(40), await later(40)]).toEqual([
      [1, 1, 1, 1],
      [0, 1, 1, 2],
      [0, 1, 1, 2],
    ]);
  });
});

describe.skipIf(!postgres)('PostgreSQL', () => {
  test('needs TOOLRIG_KEY, and never prints its password', async () => {
    const args = [
      'call',
      'count',
      '-c',
      configFile(JSON.stringify(counter)),
      '--store',
      `postgres://u:pass-word@127.0.0.1:${await freePort()}/d`,
    ];
    expect(await runCli(args, { env: { TOOLRIG_KEY: '' } })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('TOOLRIG_KEY'),
    });
    const down = await runCli(args);
    expect([down.status, /The store failed/.test(down.stdout), /pass-word/.test(down.stdout + down.stderr)]).toEqual([
      1,
      true,
      false,
    ]);
  });

  test('`store copy` moves state, cookies and the log from SQLite, once', async () => {
    const { origin } = await startUpstream(({ headers }, response) =>
      response.setHeader('set-cookie', 'id=7').end(headers.cookie ?? 'none'),
    );
    const config = [
      '-c',
      configFile(
        JSON.stringify({
          tools: [counter, { kind: 'rest_tool', name: 'visit', fetch: { url: origin, cookies: true } }],
        }),
      ),
    ];
    const home = folderWith();
    for (const tool of ['count', 'visit']) await runCli(['call', tool, ...config], { home, env: { TOOLRIG_KEY: '' } });
    const store = await newDatabase();
    expect((await runCli(['store', 'copy', store], { home })).stderr).toContain("Set TOOLRIG_KEY to that file's text");

    const env = { TOOLRIG_KEY: readFileSync(join(home, 'key'), 'utf8').trim() };
    expect((await runCli(['store', 'copy', store], { home, env })).stdout).toContain('2 entries and 2 logged calls');
    expect((await runCli(['store', 'copy', '--to', store], { home, env })).stdout).toContain('0 logged calls');
    expect((await runCli(['call', 'count', ...config, '--store', store], { env })).stdout).toBe('{"value":2}\n');
    expect((await runCli(['call', 'visit', ...config, '--store', store], { env })).stdout).toContain('id=7');
    expect((await runCli(['store', 'copy', store], { home, env })).stderr).toContain('nothing was copied');
  });

  test('`store copy` moves large entries within a small heap', async () => {
    const home = folderWith();
    const source = await openKit({ tools: [] }, { home });
    const entries = source.runtime.store.collection({ user: 'u' }, 'large');
    for (let index = 0; index < 30; index++) await entries.set(String(index), 'x'.repeat(3e6));
    const env = { NODE_OPTIONS: '--max-old-space-size=64' };
    expect((await runCli(['store', 'copy', await newDatabase()], { home, env })).stdout).toContain('30 entries');
  });

  test('a restart gives a clear error, then calls work again; a newer format is refused', async () => {
    const kit = await openKit({ tools: [counter] }, { store: postgres.url });
    await kit.call('count');
    await postgres.stop();
    expect((await kit.call('count')).error?.code).toBe('store_unavailable');
    await postgres.start();
    expect((await kit.call('count')).data).toEqual({ value: 2 });
    await postgres.query('INSERT INTO toolrig_migrations VALUES (99)');
    expect((await (await openKit({ tools: [counter] }, { store: postgres.url })).call('count')).content).toContain(
      'format 99',
    );
  });
});
