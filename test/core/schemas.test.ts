import { expect, test } from 'vitest';
import type { JsonSchema } from '../../src/core/tool.js';
import { library, openKit } from '../support/toolrig.js';

const echoing = (schema: JsonSchema) =>
  openKit({
    tools: [library.defineTool({ name: 'echo', description: '', inputSchema: schema, run: (data) => ({ data }) })],
  });

test('an array with no `items` is published with some, at any depth, and still takes any', async () => {
  const properties = { rows: { type: 'array' }, tags: { anyOf: [{ type: 'array' }, { type: 'null' }] } };
  const kit = await echoing({ type: 'object', properties });
  const typed = { items: { anyOf: expect.any(Array) } };
  expect(kit.list()[0]?.inputSchema.properties).toMatchObject({ rows: typed, tags: { anyOf: [typed, {}] } });
  expect((await kit.call('echo', { rows: [[1, 2], null] })).data).toEqual({ rows: [[1, 2], null] });
});

test('JSON in a string is parsed where the type stands behind a $ref', async () => {
  const node = { type: 'object', properties: { size: { type: 'integer' }, next: { $ref: '#/$defs/node' } } };
  const first = { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] };
  const kit = await echoing({ type: 'object', $defs: { node }, properties: { first } });
  const { data } = await kit.call('echo', { first: '{"size":"1","next":{"size":"2"}}' });
  expect(data).toEqual({ first: { size: 1, next: { size: 2 } } });
});

test('a pattern may have escapes that Unicode mode refuses, and Unicode classes still work', async () => {
  const text = (pattern: string) => ({ type: 'string', pattern });
  const properties = { month: text('^\\d{4}\\-\\d{2}$'), host: text('^[\\w-.]+$'), word: text('^\\p{L}+$') };
  const kit = await echoing({ type: 'object', properties });
  expect((await kit.call('echo', { month: '2026-01', host: 'a-b.c', word: 'ёж' })).success).toBe(true);
  expect((await kit.call('echo', { month: '2026/01' })).error?.code).toBe('invalid_arguments');
});

test('an empty default for a number or a choice means none', async () => {
  const properties = {
    page: { type: 'integer', default: '' },
    sort: { type: 'string', enum: ['new'], default: '' },
    note: { type: 'string', default: '' },
  };
  expect((await (await echoing({ type: 'object', properties })).call('echo')).data).toEqual({ note: '' });
});
