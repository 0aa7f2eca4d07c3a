import { load } from 'cheerio';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePage, readRecords } from '../../src/engines/extract/html.js';

const TAGS = [
  'div',
  'div class="a"',
  'p',
  'b class="a"',
  'table',
  'td',
  'form',
  'a',
  '/div',
  '/p',
  '/b',
  '/form',
  '/a',
];
const SELECTORS = ['p', 'div', '.a', 'b.a', '[class="a"]', 'td', 'div p', '> p', 'p:first', 'a, b'];

test('a field finds what cheerio finds within its record, in the same order', () => {
  const pages = fc.array(fc.constantFrom(...TAGS), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(pages, fc.constantFrom(...SELECTORS), (tags, selector) => {
      const html = tags.map((tag, index) => `<${tag} id="${index}">x`).join('');
      const fields = [{ name: 'ids', selector, attr: 'id', collectsAll: true, finish: (value: unknown) => value }];
      const source = { selector: 'div', fields, pageFields: [] };
      const { items } = readRecords(parsePage(html), source, { base: undefined, warn: () => {} });
      const $ = load(html);
      const expected = $('div')
        .toArray()
        .map((record) => {
          const inside = $(record).find(selector);
          const matches = inside.length > 0 ? inside : $(record).filter(selector);
          return { ids: matches.toArray().flatMap(({ attribs }) => attribs.id ?? []) };
        });
      expect(items).toEqual(expected);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('only nesting counts towards the limit, not tags that close themselves or each other', () => {
  expect(parsePage('<p><b>x</p></b><li><br>'.repeat(5000))('li')).toHaveLength(5000);
  expect(() => parsePage('<div>'.repeat(5000))).toThrow('nested over 4000 levels');
});
