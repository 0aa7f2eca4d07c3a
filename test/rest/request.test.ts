import { createHmac } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { connectStdio, openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';
import { loadError, restTool } from './tool.js';

const { origin, requests } = await startUpstream();
const last = () => requests.at(-1) as (typeof requests)[number];
const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(...'/?#&=%+ "\'\\<>{}]\n.'), fc.string({ unit: 'grapheme', maxLength: 1 })),
  minLength: 1,
});
const givenText = anyText.filter((text) => text !== '' && !/(^|[/\\])\.\.?([/\\]|$)/.test(text));

afterEach(() => void vi.unstubAllEnvs());

describe('the address', () => {
  test('any value arrives whole, in the path and in the query', async () => {
    const call = await restTool({
      fetch: { url: `${origin}/a/{{ x }}/b?inline={{ input.x | urlencode }}`, query: { q: '{{ x }}' } },
    });
    await fc.assert(
      fc.asyncProperty(givenText, async (x) => {
        await call({ x });
        expect(last().path.split('/').map(decodeURIComponent)).toEqual(['', 'a', x, 'b']);
        expect([...last().query]).toEqual([
          ['inline', x],
          ['q', x],
        ]);
      }),
    );
  });

  test.each(['..', '.', 'a/../b', ''])('the path value %j is refused before any request', async (id) => {
    const call = await restTool({ fetch: { method: 'DELETE', url: `${origin}/items/{{ id }}` } });
    const before = requests.length;
    expect((await call({ id })).error?.code).toBe('invalid_arguments');
    expect(requests.length).toBe(before);
  });

  test('`path`, state() and env_var() keep their slashes', async () => {
    vi.stubEnv('BASE', `${origin}/v1`);
    const url =
      "{{ env_var('BASE') }}/{{ state('agent', 'repo') }}/{{ file | path }}/{{ state('user', 'none') | default('x y') }}";
    const kit = await openKit({
      tools: [
        { kind: 'state_tool', name: 'set', op: 'set', scope: 'agent', key: 'repo' },
        { kind: 'rest_tool', name: 'get', fetch: { url } },
      ],
    });
    await kit.call('set', { value: 'own/er' });
    await kit.call('get', { file: 'a b/c?.md' });
    expect(last().url).toBe('/v1/own/er/a%20b/c%3F.md/x%20y');
  });

  test('empty query values are left out; false, zero and lists are not', async () => {
    const query = { none: '{{ none_given }}', flag: '{{ flag }}', zero: 0, tag: '{{ tags }}', fixed: '1' };
    const call = await restTool({ fetch: { url: `${origin}/?a={{ a }}&b=&c={{ c | default('') }}`, query } });
    await call({ flag: false, tags: ['x', 'y'] });
    expect(last().url).toBe('/?b=&flag=false&zero=0&tag=x&tag=y&fixed=1');
  });

  test('the path builder, with conditions and lookup tables', async () => {
    const call = await restTool({
      fetch: {
        base: `${origin}/`,
        path_opt: [
          { when: { has: 'region' }, value: 'region{{ region | code }}' },
          { when: { equals: ['condition', 'new'] }, value: 'new' },
        ],
        path: [
          '{{ brand }}',
          "{{ model | default('') | slugify }}",
          '{% if page is defined and page > 1 %}page{{ page }}{% endif %}',
        ],
        query: { city: '{{ city | city_code }}' },
        filters: {
          slugify: '_builtin_',
          code: { moscow: '77' },
          city_code: { case_insensitive: true, default: '0', Москва: '77' },
        },
      },
    });
    await call({ brand: 'ford', model: 'Ка́ Coupé 2', region: 'moscow', condition: 'new', page: 2, city: 'МОСКВА' });
    expect(decodeURI(last().url)).toBe('/region77/new/ford/ка́-coupe-2/page2?city=77');
    await call({ brand: 'ford', page: 1 });
    expect(last().url).toBe('/ford?city=0');
    expect((await call({ brand: 'ford', region: 'moskow' })).content).toContain('Did you mean "moscow"?');
  });

  test('`extends` takes a profile, and the tool wins', async () => {
    const config = configFile('tool_files: [tools/*.yaml]', {
      'tools/_shared.yaml': `base_url: ${origin}/api\ncache_ttl_secs: 60\nheaders: {Accept: application/json, X-Team: blue}`,
      'tools/make.yaml':
        '{kind: rest_tool, name: make, fetch: {extends: _shared.yaml, method: post, path: [issues], headers: {accept: text/plain}}}',
    });
    const kit = await openKit(config);
    await kit.call('make');
    expect(last()).toMatchObject({
      method: 'POST',
      url: '/api/issues',
      headers: { accept: 'text/plain', 'x-team': 'blue' },
    });
    expect(kit.tool('make')?.effect).toBe('write');
  });
});

describe('the body', () => {
  const post = (fetch: object) => restTool({ fetch: { url: origin, method: 'POST', ...fetch } });

  test('json leaves keep their type, and values are never templates', async () => {
    const json = {
      n: '{{ n }}',
      list: '{{ list }}',
      sum: '{{ n + 1 }}',
      text: 'is {{ ok }}',
      raw: '{{ text }}',
      absent: '{{ x }}',
      also: '{{ x.y[0] }}',
    };
    await (await post({ json }))({ n: 2, list: [{ b: 1, a: null }], ok: true, text: '{{ 7 * 7 }}"' });
    expect(last().body).toBe('{"n":2,"list":[{"b":1,"a":null}],"sum":3,"text":"is true","raw":"{{ 7 * 7 }}\\""}');
    expect(last().headers['content-type']).toBe('application/json');
  });

  test('omit_empty drops empty values at any depth', async () => {
    await (await post({ omit_empty: true, json: { a: '', b: { c: null, d: [] }, e: 0, f: false } }))();
    expect(last().body).toBe('{"e":0,"f":false}');
  });

  test.each([
    [
      '{"a": "{{ x }}", "b": {{ x | tojson }}, "c": {{ x }}{% if x %}, "d": {{ [x] | first | tojson }}{% endif %}}',
      (body) => Object.values(JSON.parse(body)),
    ],
    ['a={{ x }}&b={{ x | urlencode }}', (body) => [...new URLSearchParams(body).values()]],
  ] as [string, (body: string) => unknown[]][])('any value is escaped once in %s', async (body, valuesOf) => {
    const call = await post({ body });
    await fc.assert(
      fc.asyncProperty(givenText, async (x) => {
        await call({ x });
        expect(new Set(valuesOf(last().body))).toEqual(new Set([x]));
      }),
    );
  });

  test('XML and forms', async () => {
    await (await post({ body: '<a t="{{ x }}"><![CDATA[{{ y }}]]></a>' }))({ x: '"><b', y: ']]><c>' });
    expect(last().body).toBe('<a t="&#34;&#62;&#60;b"><![CDATA[]]]]><![CDATA[><c>]]></a>');
    await (await post({ form: { q: '{{ x | urlencode }}', tags: '{{ tags }}' } }))({ x: 'a&b=c', tags: [1, 2] });
    expect(last().body).toBe('q=a%26b%3Dc&tags=1&tags=2');
  });

  test('multipart sends files from the template’s folder only', async () => {
    const tool = `{kind: rest_tool, name: up, fetch: {url: "${origin}", method: POST, multipart: {fields: {t: "{{ t }}"}, files: {doc: "out/{{ name }}"}}}}`;
    const folder = folderWith({ 'up.yaml': tool, 'out/a.txt': 'hello', 'out/.env': 'x', 'private.txt': 'x' });
    symlinkSync(join(folder, 'private.txt'), join(folder, 'out/link.txt'));
    const kit = await openKit(join(folder, 'up.yaml'));
    await kit.call('up', { t: 'é', name: 'a.txt' });
    const sent = await new Response(last().bytes, {
      headers: { 'content-type': String(last().headers['content-type']) },
    }).formData();
    expect([sent.get('t'), await (sent.get('doc') as File).text(), (sent.get('doc') as File).type]).toEqual([
      'é',
      'hello',
      'text/plain',
    ]);
    for (const name of ['../private.txt', 'link.txt', '.env'])
      expect((await kit.call('up', { name })).error?.code).toBe('path_refused');
  });

  test('a header value cannot add a header', async () => {
    const call = await restTool({ fetch: { url: origin, headers: { 'X-Note': '{{ x }}' } } });
    expect((await call({ x: 'a\r\nX-Other: 1' })).error?.code).toBe('invalid_arguments');
  });
});

test('64-bit integers and decimals pass both ways exactly', async () => {
  const reply = '{"id":9007199254740993,"price":19.90,"tiny":0.12345678901234567890}';
  const echo = await startUpstream((_, response) => response.setHeader('content-type', 'application/json').end(reply));
  const parameters = '{type: object, properties: {id: {type: integer}}}';
  const fetch = `{url: "${echo.origin}/{{ id }}", method: PUT, json: {id: "{{ id }}", next: "{{ id + 1 }}", fixed: 9007199254740995}}`;
  const args = ['--config', configFile(`{kind: rest_tool, name: put, parameters: ${parameters}, fetch: ${fetch}}`)];
  const result = JSON.parse(
    (await runCli(['call', 'put', '--args', '{"id": 9007199254740993}', '--json', ...args])).stdout,
  );
  expect(result.content).toContain(reply);
  expect(result.data).toEqual({ id: '9007199254740993', price: 19.9, tiny: '0.12345678901234567890' });
  await (await connectStdio(args)).call('put', { id: '9007199254740993' });
  const sent = {
    url: '/9007199254740993',
    body: '{"id":9007199254740993,"next":9007199254740994,"fixed":9007199254740995}',
  };
  expect(echo.requests).toMatchObject([sent, sent]);
});

test.each([
  [{ header: 'X-Sig' }, 'hex'],
  [{ query: 'sig', encoding: 'base64' }, 'base64'],
] as const)('sign %j', async (sign, encoding) => {
  vi.stubEnv('SIGN_SECRET', 'signing key');
  await (
    await restTool({
      fetch: {
        url: `${origin}/pay?a=1`,
        method: 'POST',
        json: { n: '{{ n }}' },
        sign: { secret_env: 'SIGN_SECRET', ...sign },
      },
    })
  )({ n: 1 });
  const expected = createHmac('sha256', 'signing key').update(`POST${origin}/pay?a=1{"n":1}`).digest(encoding);
  expect(last().headers['x-sig'] ?? last().query.get('sig')).toBe(expected);
});

describe('templates', () => {
  test('a missing variable of the environment is named, unless the template has a default', async () => {
    const call = await restTool({
      fetch: {
        url: origin,
        headers: { A: "{{ env_var('NOT_SET_A') | default('none') }}", B: "{{ env_var('NOT_SET_B') }}" },
      },
    });
    expect((await call()).error).toMatchObject({ code: 'missing_env', message: expect.stringContaining('NOT_SET_B') });
  });

  test('a failing filter and a runaway loop leave the engine working', async () => {
    const query = {
      a: "{{ x | default('') | table }}",
      b: '{% for i in range(n) %}{% for j in range(n) %}{% endfor %}{% endfor %}',
    };
    const call = await restTool({ fetch: { url: origin, query, filters: { table: { known: 1 } } } });
    for (let round = 0; round < 500; round++) await call({ x: 'unknown', n: 1 });
    expect((await call({ x: 'known', n: 9000 })).error?.code).toBe('template_error');
    expect((await call({ x: 'known', n: 1 })).success).toBe(true);
  });
});

test.each([
  [{ url: 'https://a.test', method: 'POST', json: {}, form: {} }, 'A request has one body'],
  [{ url: 'https://a.test', json: {} }, 'A request with a body must name its method'],
  [{ url: 'https://a.test/{{ x | slugfy }}' }, 'Did you mean "slugify"?'],
  [{ url: 'https://a.test/{{ x' }, 'fetch.url: syntax error'],
  [{ url: 'a.test/x' }, 'Start it with https://'],
  [{ url: 'https://a.test', sign: { secret_env: 'S', header: 'a', query: 'b' } }, 'exclude each other'],
  [{ url: '{{ url }}', headers: { 'X-Thing': "{{ env_var('ANY') }}" } }, 'a host that the model chooses'],
  [
    { url: 'https://{{ shop }}.a.test/', headers: { Authorization: 'Bearer written-here' } },
    'a host that the model chooses',
  ],
  [{ url: "https://a.test{{ rest }}?key={{ env_var('API_KEY') }}" }, 'a host that the model chooses'],
])('fetch %j does not load', async (fetch, message) => {
  expect(await loadError({ fetch })).toContain(message);
});
