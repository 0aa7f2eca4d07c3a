import { join } from 'node:path';
import { stringify } from 'devalue';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDate } from '../../src/engines/values/dates.js';
import { readNumber } from '../../src/engines/values/numbers.js';
import { folderWith } from '../support/files.js';
import { openKit } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { loadError, restTool } from './tool.js';

async function scrape(reply: unknown, config: object, args = {}) {
  const { origin } = await startUpstream(() => reply);
  return { origin, ...(await (await restTool({ fetch: { url: `${origin}/shop/list` }, ...config }))(args)) };
}

describe('sources', () => {
  test.each([
    '<script>var other = {"a": 0}; window.productData = {"a": "}"}; go({x: 1})</script>',
    '<script>var s = {"b": 1}</script><script id="productData" type="application/json">{"a": "}"}</script>',
    '<script>init({mode: 1}, {"productData": 1, "a": "}"})</script>',
    String.raw`<script>productData = JSON.parse('{\x22a\x22: "}", "b": "it\'s"}')</script>`,
  ])('script_json in %s', async (page) => {
    expect((await scrape(page, { source: { type: 'script_json', contains: 'productData' } })).data).toMatchObject({
      a: '}',
    });
  });

  test('json_ld finds a type in a graph, with its references in place', async () => {
    const graph = [
      { '@type': 'Person', '@id': '#p', name: 'Desk' },
      { '@type': ['https://schema.org/Product'], name: 'Lamp', author: { '@id': '#p' } },
    ];
    const page = `<script type="application/ld+json">broken</script>
      <script type="application/ld+json">//<![CDATA[\n${JSON.stringify({ '@graph': graph })}\n//]]></script>`;
    expect((await scrape(page, { source: { type: 'json_ld', type_selector: 'Product' } })).data).toMatchObject({
      name: 'Lamp',
      author: { name: 'Desk' },
    });
    expect(
      (await scrape(page, { source: { type: 'json_ld', type_selector: 'Product', graph: false } })).content,
    ).toContain('Structured data not found');
  });

  test('devalue unwraps any tag, and ends cycles', async () => {
    class Box {
      constructor(readonly inner: unknown) {}
    }
    const state: Record<string, unknown> = { when: new Date(0), tags: new Set(['a']), big: 2n ** 60n };
    state.self = state;
    const payload = stringify(new Box({ state }), { AppBox: (value) => value instanceof Box && value.inner });
    const { data } = await scrape(`<script id="__NUXT_DATA__" type="application/json">${payload}</script>`, {
      source: { type: 'devalue' },
    });
    expect(data).toEqual({
      state: { when: '1970-01-01T00:00:00.000Z', tags: ['a'], big: '1152921504606846976', self: null },
    });
  });

  test('html records, with selectors as a browser gives them', async () => {
    const page =
      '<table><tr><td><a href="../p/1"> Desk\n <b>lamp</b><script>x</script></a><td>1 299,50 €<tr><td><a href="/p/2">Pen</a></table>';
    const fields = {
      title: 'a',
      url: { selector: 'a', attr: 'href', transform: 'absolute_url' },
      price: { selector: 'td + td', transform: 'float' },
    };
    const { data, origin } = await scrape(page, { source: { type: 'html', selector: 'table > tbody > tr', fields } });
    expect(data).toEqual({
      items: [
        { title: 'Desk lamp', url: `${origin}/p/1`, price: 1299.5 },
        { title: 'Pen', url: `${origin}/p/2`, price: null },
      ],
      _warnings: ['price: nothing matches td + td'],
    });
  });

  test('file_json reads beside the tool file, also with a byte-order mark', async () => {
    const folder = folderWith({
      't.yaml': '{kind: site_tool, name: t, source: {type: file_json, file: d/in.json}}',
      'd/in.json': '\ufeff{"a":1}',
    });
    expect(await (await openKit(join(folder, 't.yaml'))).call('t')).toMatchObject({
      content: '{"a":1}',
      data: { a: 1 },
    });
  });
});

test('the three field types, output and warnings', async () => {
  const reply = {
    geo: [{ text: 'Oslo' }],
    byId: { k9: { 'a/b': 5 } },
    fields: [
      { type: 'km', payload: '1' },
      { type: 'year', payload: '2020' },
    ],
    images: [1, 2, 3, 4].map((n) => ({ image: { src: `i${n}` } })),
    deleted: true,
  };
  const compute = JSON.parse(
    '[{"when":{"op":"not_null","pointer":"/sold"},"then":"sold"},{"when":{"op":"equals","pointer":"/deleted","value":true},"then":"deleted"}]',
  );
  const extract = {
    city: { pointer: '/geo/0', value: '/text' },
    keyed: '/byId/*/{{ key }}',
    either: { pointer: ['/nowhere', '/byId/~first/a~1b'] },
    year: { pointer: '/fields', array_match: { type: 'year' }, value: '/payload', transform: 'int' },
    photos: { pointer: '/images', collect_all: true, value: '/image/src', transform: [{ skip: 1 }, { take: 2 }] },
    kinds: { pointer: '/fields', fields: { kind: '/type' } },
    status: { compute, default: 'active' },
    colour: { pointer: '/colour', fallback: 'unknown' },
    missing: '/missing',
  };
  const expected = {
    city: 'Oslo',
    keyed: 5,
    either: 5,
    year: 2020,
    photos: ['i2', 'i3'],
    kinds: [{ kind: 'km' }, { kind: 'year' }],
    status: 'deleted',
    colour: 'unknown',
  };
  expect((await scrape(reply, { extract }, { key: 'a/b' })).data).toEqual({
    ...expected,
    missing: null,
    _warnings: ['missing: nothing at /missing'],
  });

  const shaped = await scrape(
    reply,
    { extract, output: { line: '{{ extracted.city }}, {{ key }}', age: '{{ 2027 - extracted.year }}' } },
    { key: 'a/b' },
  );
  expect(shaped).toMatchObject({
    data: { line: 'Oslo, a/b', age: 7 },
    content: expect.stringContaining('Warnings: missing'),
  });
});

describe('transforms', () => {
  test.each([
    ['int', '1 234 500 ₽', 1_234_500],
    ['float', '$1,299.00', 1299],
    ['float', '1.299,50 €', 1299.5],
    ['int', ['85 m2', '−3.7°'], [85, -3]],
    [{ float: { locale: 'de' } }, '1.299', 1299],
    ['string', 12, '12'],
    ['bool', ['Yes', 0], [true, false]],
    [['trim', 'upper'], ' a ', 'A'],
    ['lower', 'ÄB', 'äb'],
    ['strip_html', '<p>a&amp;<b>b</b></p><p>c</p>', 'a&b c'],
    [[{ split: ';' }, 'unique', { sort: 'desc' }, { join: '|' }], 'a10; a9;a10', 'a10|a9'],
    [{ replace: ['.', '$&'] }, 'a.b.c', 'a$&b$&c'],
    [{ replace: { regex: '(\\d)', to: '<$1>' } }, 'a1', 'a<1>'],
    [{ regex: '(?i)(\\d+) KM' }, 'in 12 km', '12'],
    ['first', [1, 2], 1],
    ['last', [1, 2], 2],
    ['length', [1, 2], 2],
    [[{ prefix: '<' }, { suffix: '>' }], 'a', '<a>'],
    ['date', 'Sat, 2 Jan 2027 08:05:00 EST', '2027-01-02T08:05:00-05:00'],
    ['json', '{"a":[1]}', { a: [1] }],
  ])('%j of %j', async (transform, value, expected) => {
    expect((await scrape({ value }, { extract: { x: { pointer: '/value', transform } } })).data).toEqual({
      x: expected,
    });
  });

  test.each([
    ['float', '1,299'],
    ['date', '01/02/2027'],
  ])('an ambiguous %s is a warning that names `locale`', async (transform, value) => {
    const extract = { x: { pointer: '/value', transform } };
    expect((await scrape({ value }, { extract })).data).toEqual({
      x: null,
      _warnings: [expect.stringContaining('`locale`')],
    });
    expect((await scrape({ value }, { extract, locale: 'en-US' })).data).toEqual({
      x: transform === 'date' ? '2027-01-02' : 1299,
    });
  });

  test('a regular expression that backtracks without end is stopped', async () => {
    const { error } = await scrape(
      { value: `${'a'.repeat(60)}!` },
      { extract: { x: { pointer: '/value', transform: { regex: '^(a+)+$' } } } },
    );
    expect(error?.code).toBe('too_slow');
  });

  test('a wrong transform does not load', async () => {
    const withTransform = (transform: unknown) =>
      loadError({ fetch: { url: 'https://a.test' }, extract: { x: { pointer: '/', transform } } });
    expect(await withTransform('trimm')).toContain(
      'extract.x.transform: There is no transform "trimm". Did you mean "trim"?',
    );
    expect(await withTransform({ take: 'some' })).toContain('needs a count');
  });
});

describe('numbers and dates as locales print them', () => {
  const locale = fc.constantFrom('en-US', 'en-GB', 'en-IN', 'de', 'de-CH', 'fr', 'ru', 'es', 'pt-BR');

  test('a number is read exactly with its locale, and without it is right or refused', () => {
    fc.assert(
      fc.property(fc.integer(), fc.constantFrom(0, 1, 2, 3), locale, fc.boolean(), (units, digits, tag, isMoney) => {
        const value = units / 10 ** digits;
        const text = value.toLocaleString(tag, {
          minimumFractionDigits: digits,
          maximumFractionDigits: digits,
          ...(isMoney && value >= 0 && { style: 'currency', currency: 'EUR' }),
        });
        expect(readNumber(text, tag)).toBe(value);
        let unaided: unknown;
        try {
          unaided = readNumber(text);
        } catch (error) {
          return void expect(String(error)).toContain('ambiguous');
        }
        expect(unaided).toBe(value);
      }),
      { numRuns: 1000 },
    );
  });

  test.each(['2 for $5', '10-20', '1.2K', '3 млн ₽', 'free', '1.2.3'])('%j is refused', (text) => {
    expect(() => readNumber(text)).toThrow(text);
  });

  test('a date is read in any style of its locale', () => {
    const date = fc.date({ min: new Date('1900-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });
    fc.assert(
      fc.property(date, locale, fc.constantFrom('numeric', 'long', 'short'), (value, tag, month) => {
        const text = value.toLocaleDateString(tag, { timeZone: 'UTC', year: 'numeric', month, day: 'numeric' });
        expect(readDate(text, tag)).toBe(value.toISOString().slice(0, 10));
      }),
      { numRuns: 1000 },
    );
  });

  test.each([
    ['2027-01-02T08:00:00+03:00', '2027-01-02T08:00:00+03:00'],
    ['2027-01-02 08:00:00+0300', '2027-01-02T08:00:00+03:00'],
    ['January 2nd, 2027 at 12:30 AM', '2027-01-02T00:30:00'],
    ['1798848000', '2027-01-02T00:00:00Z'],
  ])('%s keeps its own time', (text, expected) => {
    expect(readDate(text)).toBe(expected);
  });
});
