import { describe, expect, test } from 'vitest';
import { configFile, folderWith } from './support/files.js';
import { connectStdio, openKit, runCli } from './support/toolrig.js';

const stateTools = (scope: string, ops: string[], more = {}) =>
  ops.map((op) => ({ kind: 'state_tool', name: op, op, scope, key: 'k', ...more }));

async function openState(ops: string[], more = {}) {
  const kit = await openKit({ tools: stateTools('user', ops, more) });
  return Object.assign(kit, {
    value: async (op: string, args = {}) => ((await kit.call(op, args)).data as { value: unknown }).value,
  });
}

describe('state_tool', () => {
  test('stores, lists and deletes a JSON value', async () => {
    const kit = await openState(['get', 'set', 'delete', 'keys']);
    expect((await kit.call('get')).data).toEqual({ value: null, found: false });
    await kit.call('set', { value: { tags: ['a'], empty: '', none: null } });
    expect(await kit.value('get')).toEqual({ tags: ['a'], empty: '', none: null });
    expect(await kit.value('keys')).toEqual(['k']);
    expect(await kit.value('delete')).toBe(true);
    expect(await kit.value('delete')).toBe(false);
  });

  test('counts exactly, and refuses a value that is no number', async () => {
    const kit = await openState(['incr', 'decr', 'set']);
    expect(await kit.value('incr')).toBe(1);
    expect(await kit.value('decr', { by: 0.9 })).toBe(0.1);
    await kit.call('set', { value: Number.MAX_SAFE_INTEGER });
    expect(await kit.value('incr', { by: 2 })).toBe('9007199254740993');
    await kit.call('set', { value: 'text' });
    expect((await kit.call('incr')).error?.code).toBe('wrong_type');
  });

  test('keeps a list in order, in windows, under a filter', async () => {
    const filter = { path: 'meta.priority', op: 'gte', value: 3 };
    const kit = await openKit({
      tools: [...stateTools('user', ['set', 'append', 'pop']), ...stateTools('user', ['list'], { filter })],
    });
    await kit.call('set', { value: Array.from({ length: 1200 }, (_, priority) => ({ meta: { priority } })) });
    await kit.call('append', { value: { meta: { priority: 5000 } } });
    const first = (await kit.call('list')).data;
    expect(first).toMatchObject({ has_more: true, next_offset: 1000, size: 1201 });
    const rest = (await kit.call('list', { offset: 1000 })).data as { value: { meta: { priority: number } }[] };
    expect(rest.value.map(({ meta }) => meta.priority)).toEqual([
      ...Array.from({ length: 197 }, (_, index) => 1003 + index),
      5000,
    ]);
    expect((await kit.call('pop')).data).toMatchObject({ value: { meta: { priority: 5000 } } });
  });

  test('sets and maps', async () => {
    const set = await openState(['set_add', 'set_has', 'set_remove', 'set_members', 'map_set']);
    for (const value of ['b', 'a', 'b']) await set.call('set_add', { value });
    expect(await set.value('set_members')).toEqual(['a', 'b']);
    expect(await set.value('set_remove', { value: 'a' })).toBe(true);
    expect(await set.value('set_has', { value: 'a' })).toBe(false);
    expect((await set.call('map_set', { field: 'x', value: 1 })).content).toContain('holds a set, not a map');

    const map = await openState(['map_set', 'map_get', 'map_delete', 'map_entries']);
    for (const [field, value] of Object.entries({ x: 1, y: [2] })) await map.call('map_set', { field, value });
    expect(await map.value('map_get', { field: 'y' })).toEqual([2]);
    await map.call('map_delete', { field: 'y' });
    expect(await map.value('map_entries')).toEqual({ x: 1 });
  });

  test.each([
    ['session', [2, 1, 1, 3]],
    ['user', [2, 3, 1, 4]],
    ['agent', [2, 3, 4, 1]],
    ['template', [2, 3, 4, 1]],
    ['global', [2, 3, 4, 5]],
  ])('the %s scope is shared by the right callers', async (scope, expected) => {
    const home = folderWith();
    const one = await openKit({ name: 'one', tools: stateTools(scope, ['incr']) }, { home });
    const two = await openKit({ name: 'two', tools: stateTools(scope, ['incr']) }, { home });
    const count = async (kit: typeof one, user: string, session: string) =>
      ((await kit.call('incr', {}, { user, session })).data as { value: number }).value;
    await count(one, 'a', 's');
    expect([
      await count(one, 'a', 's'),
      await count(one, 'a', 't'),
      await count(one, 'b', 's'),
      await count(two, 'a', 's'),
    ]).toEqual(expected);
  });

  test('parallel calls in several processes lose no increment', async () => {
    const home = folderWith();
    const args = ['--config', configFile('{kind: state_tool, name: count, op: incr, scope: global, key: n}')];
    const clients = await Promise.all([1, 2, 3].map(() => connectStdio(args, { home })));
    const results = await Promise.all(
      clients.flatMap((client) => Array.from({ length: 60 }, () => client.call('count'))),
    );
    expect(new Set(results.map(({ text }) => text)).size).toBe(180);
    expect((await runCli(['call', 'count', ...args], { home })).stdout).toBe('{"value":181}\n');
  });
});

test('a read leaves a stored list or object as it was', async () => {
  const kit = await openState(['set', 'get', 'set_has', 'set_members', 'map_get', 'list']);
  await kit.call('set', { value: ['b', 'a', 'b'] });
  expect(await kit.value('set_has', { value: 'a' })).toBe(true);
  expect(await kit.value('set_members')).toEqual(['b', 'a']);
  expect(await kit.value('get')).toEqual(['b', 'a', 'b']);
  await kit.call('set', { value: { z: 1, a: 2 } });
  expect(await kit.value('map_get', { field: 'a' })).toBe(2);
  expect((await kit.call('get')).content).toBe('{"value":{"z":1,"a":2}}');
});

test("a counter steps by the operator's own argument", async () => {
  const kit = await openState(['incr'], { parameters: { type: 'object', properties: { delta: { type: 'integer' } } } });
  expect([await kit.value('incr', { delta: 5 }), await kit.value('incr')]).toEqual([5, 6]);
});

test('`get` filters a map as `list` does', async () => {
  const filter = { op: 'gt', value: 1 };
  const kit = await openKit({
    tools: [...stateTools('user', ['map_set']), ...stateTools('user', ['get'], { filter })],
  });
  for (const value of [1, 2]) await kit.call('map_set', { field: `f${value}`, value });
  expect((await kit.call('get')).data).toEqual({ value: { f2: 2 } });
});

test.each([
  [{ filter: { path: 'done', value: true } }, 'narrows only what is read'],
  [{ key: 'note:{{ id }}' }, 'not a template'],
])('a delete with %j, which would take more than was meant, does not load', async (more, message) => {
  expect((await openState(['delete'], more)).failures[0]?.error).toContain(message);
});

test('a long value is not sent back to the model that stored it', async () => {
  const kit = await openState(['append', 'pop']);
  const value = 'word '.repeat(100);
  expect(await kit.call('append', { value })).toMatchObject({ content: '{"stored":true,"size":1}', data: { value } });
  expect((await kit.call('pop')).content).toContain(value);
});
