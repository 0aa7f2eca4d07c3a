import fc from 'fast-check';
import { chromium } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { readHtml } from '../../src/engines/reader/html/page.js';
import { cleanUp } from '../support/cleanup.js';
import { findProgram, lacks } from '../support/programs.js';

const BODY = `<div id="box" class="a md:wide"><svg></svg><p class="b" data-state="off">w1</p><script></script>
  <p class="b c">w2</p><section class="c"><p>w3</p><p class="a">w4</p></section></div><p class="b">w5</p>`;

const pageWith = (css: string, body = BODY) => `<!doctype html><style>${css}</style><body>${body}`;

const wordsShown = (html: string) =>
  readHtml(html, new URL('https://example.com/')).blocks.flatMap(({ text }) => text.match(/w\d/g) ?? []);

describe('style sheets over plain HTTP', () => {
  it.each([
    ['#box > .b + script + p { display: none }', 'w2'],
    ['.a p:not(.b) { visibility: hidden }', 'w3 w4'],
    ['[data-state=off] { position: absolute; left: -9999px }', 'w1'],
    [String.raw`.md\:wide section { opacity: 0 }`, 'w3 w4'],
    ['p:first-child { font-size: 0 }', 'w3'],
    ['.b { display: none } .b.c { display: block } .b:hover { display: block }', 'w1 w5'],
    ['.c p { height: 0 } section p.a { overflow: hidden }', 'w4'],
    ['.c .a { color: #123; background: #112233 }', 'w4'],
    ['@layer base { @media screen and (min-width: 48em) { .c.b { display: none } } }', 'w2'],
    ['section { color: red; > .a { display: none } }', 'w4'],
    ['p::after { content: "}" } /* { */ .c>.a{DISPLAY:NONE!important} #box .c .a { display: block }', 'w4'],
    ['@media (max-width: 600px) { p { display: none } } @media print { p { display: none } }', ''],
    ['.b { display: none } @container (width > 1px) { .b { display: block } .c { display: none } }', ''],
    ['.a .b { opacity: 0 } p { transition: opacity 1s } .b::before { display: none }', ''],
    ['.c { height: 0; overflow: hidden; padding-bottom: 56% } @keyframes p { p { opacity: 0 } }', ''],
    ['.a .b { color: #fff; background: #fff } #box p { background: navy }', ''],
  ])('%s hides "%s"', (css, hidden) => {
    expect(wordsShown(pageWith(css))).toEqual(['w1', 'w2', 'w3', 'w4', 'w5'].filter((word) => !hidden.includes(word)));
  });

  it('refuses rules that would take minutes to apply', () => {
    const rules = Array.from({ length: 3000 }, (_, at) => `[x${at}] ~ p { display: none }`).join('');
    expect(() => wordsShown(pageWith(rules, '<p>w1</p>'.repeat(3000)))).toThrow('take too long');
  });

  it.skipIf(lacks('chromium-headless-shell'))('agrees with Chromium on any cascade of `display`', async () => {
    const compound = fc.constantFrom(
      ...'p section .a .b .c .b.c #box [data-state] p:not(.a) p:nth-child(2) :is(.a,#box) :where(.b) p:last-child div:has(.c)'.split(
        ' ',
      ),
    );
    const selector = fc.oneof(
      compound,
      fc.tuple(compound, fc.constantFrom(' ', '>', '+', '~', ','), compound).map((parts) => parts.join('')),
    );
    const rule = fc
      .tuple(selector, fc.constantFrom('none', 'none', 'block', 'none !important', 'block !important'))
      .map(([selects, value]) => `${selects} { display: ${value} }`);
    const browser = await chromium.launch({ executablePath: findProgram('chromium-headless-shell') });
    cleanUp(() => browser.close());
    const tab = await browser.newPage();
    await tab.setContent(pageWith(''));
    const sheets = fc
      .sample(fc.array(rule, { maxLength: 5 }), { seed: 1, numRuns: 500 })
      .map((rules) => rules.join(''));
    const shown = await tab.evaluate<string[][]>(
      `${JSON.stringify(sheets)}.map((css) => {
        document.querySelector('style').textContent = css;
        return document.body.innerText.match(/w\\d/g) ?? [];
      })`,
    );
    for (const [at, css] of sheets.entries()) expect(wordsShown(pageWith(css)), css).toEqual(shown[at]);
  });
});
