import { expect, test } from 'vitest';
import { readNumber } from '../../src/engines/values/numbers.js';
import { loadError, restTool } from './tool.js';

const fetch = { url: 'https://shop.example.com' };

test.each([
  [{ split: { delimiter: ';' } }, 'no key "delimiter", and takes separator'],
  [{ replace: { from: 'a', replacement: 'b' } }, 'no key "replacement"'],
  [{ sort: { by: 'price', desc: true } }, 'no key "desc"'],
  [{ first: 3 }, 'takes no argument'],
  [{ unique: { by: 'id' } }, 'takes no argument'],
])('the transform %j is refused, not run without its argument', async (transform, message) => {
  expect(await loadError({ fetch, extract: { a: { pointer: '/a', transform } } })).toContain(message);
});

test('a broken selector is found at load', async () => {
  const error = await loadError({ fetch, source: { type: 'html', fields: { link: 'a[href' } } });
  expect(error).toContain('source.fields.link: The selector "a[href" is not valid');
});

test.each(['1,5 Mio. €', '1.2 k', '3 lakh', '2 миллиона', '$4 Billion'])(
  '%s is not read as its bare figure',
  (text) => {
    expect(() => readNumber(text)).toThrow('abbreviated');
  },
);

test('a parameter named `input` is told from all the arguments', async () => {
  const parameters = { type: 'object', properties: { input: { type: 'string' } } };
  const { kit } = await restTool({ parameters, fetch: { ...fetch, query: { q: '{{ input }}' } } });
  expect(kit.warnings).toEqual([expect.stringContaining('write `input.input`')]);
});
