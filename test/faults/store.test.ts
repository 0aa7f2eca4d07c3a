import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { connectStdio, openKit } from '../support/toolrig.js';
import { IS_SOAK, LONG } from './scale.js';

const config = configFile(
  JSON.stringify({
    tools: ['append', 'list'].map((op) => ({ kind: 'state_tool', name: op, op, scope: 'global', key: 'k' })),
  }),
);

async function storedIn(home: string) {
  const kit = await openKit(config, { home });
  const values: unknown[] = [];
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    const page = (await kit.call('list', { offset })).data as { value: unknown[]; next_offset?: number };
    values.push(...page.value);
    offset = page.next_offset;
  }
  return values;
}

test('after kill -9 during writes, the store opens and holds every acknowledged write once', LONG, async () => {
  const home = folderWith();
  const acknowledged: number[] = [];
  let sent = 0;
  for (let round = 0; round < (IS_SOAK ? 100 : 4); round++) {
    const client = await connectStdio(['-c', config], { home });
    const append = async () => {
      const value = sent++;
      expect((await client.call('append', { value })).isError).toBeUndefined();
      acknowledged.push(value);
    };
    await append();
    const writers = Array.from({ length: 4 }, async () => {
      for (let count = 0; count < 10_000; count++) await append();
    });
    await sleep(5 + ((round * 37) % 90));
    process.kill(client.pid, 'SIGKILL');
    for (const ending of await Promise.allSettled(writers))
      expect(String((ending as PromiseRejectedResult).reason)).toMatch(/closed|Not connected|EPIPE/i);
  }
  const stored = await storedIn(home);
  const distinct = new Set(stored);
  expect([distinct.size, acknowledged.filter((value) => !distinct.has(value))]).toEqual([stored.length, []]);
});

describe.skipIf(lacks('prlimit'))('a full disk', () => {
  test('fails writes clearly, loses nothing, and writes go on once there is room', async () => {
    const home = folderWith();
    const client = await connectStdio(['-c', config], { home });
    const limitFiles = (bytes: string) => execFileSync('prlimit', ['--pid', String(client.pid), `--fsize=${bytes}:`]);
    await client.call('append', { value: 'before' });
    limitFiles('1000');
    expect(await client.call('append', { value: 'x'.repeat(100_000) })).toMatchObject({
      isError: true,
      text: expect.stringContaining('The store failed'),
    });
    limitFiles('unlimited');
    await client.call('append', { value: 'after' });
    expect(await storedIn(home)).toEqual(['before', 'after']);
  });
});
