import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { configFile, folderWith } from '../support/files.js';
import { openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const api = await startUpstream(({ path }) => (path === '/plain' ? '{"looks": "like JSON"}' : { ok: true }));
const last = () => api.requests.at(-1) as (typeof api.requests)[number];
const kitOf = (http_tools: object) => openKit({ base_url: api.origin, http_tools });

describe('with a connected account', async () => {
  const elsewhere = await startUpstream();
  const redirecting = await startUpstream((_request, response) =>
    response.writeHead(302, { location: elsewhere.origin }).end(),
  );
  const home = folderWith();
  const config = configFile(`
base_url: ${api.origin}/proxy
network: { allow_private: true }
services: { stripe: { base_url: "${redirecting.origin}" } }
http_tools:
  twitter_post_tweet:
    description: "Post a tweet to Twitter/X"
    endpoint: "/api/v1/twitter/tweets"
    method: POST
    auth: bearer
    twitter_token: true
    params:
      text: { type: string, description: "The text", required: true }
      reply_to: { type: string }
      media_ids: { type: array, items: { type: string } }
    body_template: '{
      "text": "{{text}}"
      {{if reply_to}}, "reply_to": "{{reply_to}}"{{end}}
      {{if media_ids}}, "media_ids": {{media_ids}}{{end}}
      }'
  other_host: { endpoint: "${elsewhere.origin}/x", twitter_token: true }
  chosen_host: { endpoint: "{{url}}", twitter_token: true, params: { url: { type: string } } }
  redirected: { endpoint: "${redirecting.origin}/x", stripe_token: true }`);
  for (const service of ['twitter', 'stripe'])
    await runCli(['connect', service, '-c', config], { home, input: 'user-token' });
  const kit = await openKit(config, { home });

  it("sends the user's token to base_url, with the template's optional parts", async () => {
    await kit.call('twitter_post_tweet', { text: 'Hi' });
    expect(last()).toMatchObject({
      url: '/proxy/api/v1/twitter/tweets',
      headers: { authorization: 'Bearer user-token' },
    });
    expect(JSON.parse(last().body)).toEqual({ text: 'Hi' });
    await kit.call('twitter_post_tweet', { text: 'Hi', reply_to: '5', media_ids: ['1', '2'] });
    expect(JSON.parse(last().body)).toEqual({ text: 'Hi', reply_to: '5', media_ids: ['1', '2'] });
  });

  it('keeps any text a value', async () => {
    const tricky = fc.constantFrom('", "admin": true, "x": "', '{{reply_to}}', '{% raw %}', '\\', '\n', '\uFFFF');
    const texts = fc.array(fc.oneof(tricky, fc.string({ unit: 'binary' }))).map((parts) => parts.join(''));
    await fc.assert(
      fc.asyncProperty(texts, async (text) => {
        await kit.call('twitter_post_tweet', { text });
        expect(JSON.parse(last().body)).toEqual({ text });
      }),
      { numRuns: 60 },
    );
  });

  it('sends the token to no other host, whether configured, chosen or redirected to', async () => {
    expect((await kit.call('other_host')).error?.code).toBe('blocked_address');
    expect((await kit.call('chosen_host', { url: elsewhere.origin })).error?.code).toBe('blocked_address');
    expect(elsewhere.requests).toEqual([]);
    await kit.call('redirected');
    expect(elsewhere.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });
});

describe('Go templates', () => {
  const params = {
    a: { type: 'string' },
    n: { type: 'integer' },
    on: { type: 'boolean' },
    list: { type: 'array', items: { type: 'object' } },
    'x-y': {},
    map: { type: 'object' },
  };
  it.each([
    ['{"v": {{if a}}"{{a}}"{{else}}null{{end}}}', {}, { v: null }],
    ['{"v": {{if a}}1{{else if gt n 2}}2{{else}}3{{end}}}', { n: 5 }, { v: 2 }],
    ['{{{if .a}}"a": "{{ .a }}"{{end}}}', { a: 'x' }, { a: 'x' }],
    ['{"v": {{if and (not on) (eq a "x" "y")}}true{{else}}false{{end}}}', { a: 'y', on: false }, { v: true }],
    [
      '{"n": {{n}}, "on": {{on}}, "a": {{a}}, "deep": {"k": {{x-y}}}}',
      { n: 0, on: false, 'x-y': '1, "z": 2' },
      { n: 0, on: false, a: null, deep: { k: '1, "z": 2' } },
    ],
    [
      '[{{range $i, $e := list}}{{if $i}},{{end}}"{{$e.id}}{{.id}}{{$.a}}"{{end}}]',
      { list: [{ id: 1 }, { id: 2 }], a: '!' },
      ['11!', '22!'],
    ],
    ['"{{range $k, $v := map}}{{$k}}={{$v}};{{end}}"', { map: { a: 1, b: 'x' } }, 'a=1;b=x;'],
    ['{ {{if list}}"v": {{list}}{{end}} }', { list: [{ due: null }] }, { v: [{ due: null }] }],
    ['{"v": "{{with a}}<{{.}}>{{else}}none{{end}}", "n": {{len list}}}', { a: 'q' }, { v: '<q>', n: 0 }],
    ['{"v": "a  {{- /* }} */ -}}  b {% {#", "j": {{a | json}}}', { a: '"' }, { v: 'ab {% {#', j: '"' }],
  ])('%s', async (body_template, args, expected) => {
    const kit = await kitOf({ t: { endpoint: '/t', method: 'POST', params, body_template } });
    expect((await kit.call('t', args)).error).toBeUndefined();
    expect(JSON.parse(last().body)).toEqual(expected);
  });
});

it('reads a template that closes under its key, and takes a tested name that is no parameter for empty', async () => {
  const config = configFile(`
base_url: ${api.origin}
http_tools:
  post:
    endpoint: /tweets
    method: POST
    params: { text: { type: string, required: true } }
    body_template: '{
      "text": "{{text}}"
      {{if reply_to}}, "reply_to": "{{reply_to}}"{{end}}
    }'`);
  expect((await runCli(['call', 'post', 'text=Hi', '-c', config])).stderr).toContain('no parameter "reply_to"');
  expect(JSON.parse(last().body)).toEqual({ text: 'Hi' });
});

it('places parameters by the endpoint, by `in` and by the method', async () => {
  const params = { id: { required: true }, q: {}, size: { type: 'int', in: 'query' }, 'X-Trace': { in: 'header' } };
  const kit = await kitOf({
    get: { endpoint: '/items/{id}', params },
    put: { endpoint: 'items/{{id}}?v=2', method: 'put', params },
    plain: { endpoint: '/plain', response_format: 'text' },
    parsed: { endpoint: '/plain', response_format: 'json' },
  });
  await kit.call('get', { id: 'a/b?', q: 'x&y', 'X-Trace': 't' });
  expect(last()).toMatchObject({ url: '/items/a%2Fb%3F?q=x%26y', headers: { 'x-trace': 't' } });
  await kit.call('put', { id: '1', q: 'x', size: 3 });
  expect(last()).toMatchObject({ method: 'PUT', url: '/items/1?v=2&size=3', body: '{"q":"x"}' });
  expect((await kit.call('plain')).data).toBe('{"looks": "like JSON"}');
  expect((await kit.call('parsed')).data).toEqual({ looks: 'like JSON' });
});

it.each([
  ['{ endpoint: /x }', 'endpoint: A relative endpoint has nowhere to start'],
  ['{ endpoint: /x, twiter_token: true }', 'Did you mean "twitter"?'],
  ['{ endpoint: /x, stripe_token: true, metod: POST }', 'Did you mean "method"?'],
  [
    '{ endpoint: /x, stripe_token: true, method: POST, body_template: "{{txet}}", params: { text: {} } }',
    'Did you mean "text"?',
  ],
  [
    '{ endpoint: /x, stripe_token: true, method: POST, body_template: "{{if a}}", params: { a: {} } }',
    'body_template: A block is not closed',
  ],
  ['{ endpoint: /x, stripe_token: true, params: { a: { type: strng } } }', 'params.a.type: There is no type'],
])('names the mistake in %s', async (tool, message) => {
  const kit = await openKit(configFile(`http_tools:\n  t: ${tool}`));
  expect(kit.failures).toMatchObject([{ error: expect.stringContaining(message) }]);
  expect(kit.failures[0]?.error).toContain('agent.yaml:2');
});
