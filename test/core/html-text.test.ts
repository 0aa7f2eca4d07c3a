import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collapseSpaces } from '../../src/core/content.js';
import { stripHtml } from '../../src/engines/html-text.js';

test.each([
  ['$19<sup>99</sup>', '$19 99'],
  ['<del>30</del><ins>20</ins>', '30 20'],
  ['85 m<sup>2</sup>', '85 m2'],
  ['<b>20</b>19', '2019'],
  ['<td>1</td><td>2<script>3</script></td>', '1 2'],
])('%s reads as %s', (html, text) => {
  expect(stripHtml(html)).toBe(text);
});

test('each run of white space becomes one space', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', ' ', '\n', '\t', '\u00a0') });
  fc.assert(fc.property(texts, (text) => collapseSpaces(text) === text.trim().split(/\s+/).join(' ')));
});
