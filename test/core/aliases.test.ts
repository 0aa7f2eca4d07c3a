import { expect, test } from 'vitest';
import { library, openKit } from '../support/toolrig.js';

const file = { type: 'string' };
const echo = library.defineTool({
  name: 'echo',
  description: 'Echoes.',
  inputSchema: {
    type: 'object',
    properties: {
      file,
      name: file,
      parts: { type: 'array', items: { type: 'object', properties: { file } } },
      mode: { type: 'string', enum: ['read'], description: 'Nothing is written.' },
    },
  },
  argumentAliases: { file: ['path', 'src', 'name'] },
  run: (data) => ({ data }),
});

test('an alias stands for its argument at any depth, and is not listed', async () => {
  const kit = await openKit({ tools: [echo] });
  expect((await kit.call('echo', { path: 'a', parts: [{ src: 'b' }] })).data).toEqual({
    file: 'a',
    parts: [{ file: 'b' }],
  });
  expect(JSON.stringify(kit.list())).not.toContain('path');
});

test('an alias never replaces a value or a declared argument', async () => {
  const kit = await openKit({ tools: [echo] });
  expect((await kit.call('echo', { name: 'a' })).data).toEqual({ name: 'a' });
  expect((await kit.call('echo', { path: 'a', file: 'b' })).content).toContain('Unknown argument "path"');
  expect((await kit.call('echo', { path: 'a', src: 'b' })).content).toContain('Unknown argument "src"');
});

test('a value outside an enum is refused with what the choices mean', async () => {
  const kit = await openKit({ tools: [echo] });
  expect((await kit.call('echo', { mode: 'write' })).content).toContain('["read"] (Nothing is written).');
});
