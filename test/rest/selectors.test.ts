import { load } from 'cheerio';
import fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { expect, test } from 'vitest';
import { compileHtmlSource } from '../../src/engines/extract/html.js';
import { parsePage } from '../../src/engines/extract/parse-page.js';
import type { HtmlFields } from '../../src/engines/extract/schema.js';

const TAGS = 'div,div class="a",p,b class="a",table,td,form,a,/div,/p,/b,/form,/a'.split(',');
const SELECTORS =
  'p;div;.a;b.a;[class="a"];td;div p;> p;p:first-child;a, b;' +
  ':scope > b;+ div;+ div b;+ * + div;~ p;p ~ b;.a ~ div > b, td;~ div ~ *;+ p ~ p;div p ~ *;:scope ~ div b;p + p;:nth-child(2);p:nth-of-type(n+2);:not(:nth-child(odd))';

function itemsOf(html: string, selector: string, fields: HtmlFields) {
  return compileHtmlSource({ type: 'html', selector, fields }, undefined)(parsePage(html), { warn: () => {} }).items;
}

test('a page is parsed to the tree that plain parse5 gives', () => {
  const markup =
    '<script>,</script>,<style>,</style>,<title>,</title>,<svg>,</svg>,<table>,<td>,<pre>,<select>,</body>';
  const pieces = [...markup.split(','), ...'<!--,-->,<a b=",">,<,&amp;,&not,&,\r\n,\r,\n, ,\0,x,y z,😀'.split(',')];
  const options = { treeAdapter: adapter, scriptingEnabled: false };
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }), (parts) => {
      const html = parts.join('');
      expect(serialize(parsePage(html), options)).toBe(serialize(parse(html, options), options));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test('a field finds what cheerio finds from its record, in the same order', () => {
  const pages = fc.array(fc.constantFrom(...TAGS), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(pages, fc.constantFrom(...SELECTORS.split(';')), (tags, selector) => {
      const html = tags.map((tag, index) => `<${tag} id="${index}">x`).join('');
      const $ = load(html);
      const expected = $('div')
        .toArray()
        .map((record) => {
          const inside = $(record).find(selector);
          const matches = inside.length > 0 || /^(?:[+~>]|:scope)/.test(selector) ? inside : $(record).filter(selector);
          return { ids: matches.toArray().flatMap(({ attribs }) => attribs.id ?? []) };
        });
      expect(itemsOf(html, 'div', { ids: { selector, attr: 'id', collect_all: true } })).toEqual(expected);
    }),
    { seed: 1, numRuns: 900 },
  );
});

test.each(['+ dd', '~ dd'])('a long list of terms is read with %s of each', (meaning) => {
  const html = `<dl>${Array.from({ length: 5000 }, (_, index) => `<dt>t<dd>${index}`).join('')}</dl>`;
  expect(itemsOf(html, 'dt', { meaning })).toMatchObject({ length: 5000, 4999: { meaning: '4999' } });
});

test('a flag counts by being there, and an option with no value has its text', () => {
  const fields = { id: { attr: 'value' }, off: { attr: 'disabled', transform: 'bool', fallback: false } };
  expect(itemsOf('<select><option disabled>a<option VALUE=2>b</select>', 'option', fields)).toEqual([
    { id: 'a', off: true },
    { id: '2', off: false },
  ]);
});

test('a pseudo-class that CSS lacks is a mistake at load', () => {
  expect(() => itemsOf('', 'td:eq(2)', {})).toThrow('"td:eq(2)" is not valid');
});

test('only nesting counts towards the limit, not tags that close themselves or each other', () => {
  expect(itemsOf('<p><b>x</p></b><li><br>'.repeat(5000), 'li', {})).toHaveLength(5000);
  expect(() => parsePage('<div>'.repeat(5000))).toThrow('nested over 4000 levels');
});
