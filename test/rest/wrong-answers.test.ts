import { expect, test } from 'vitest';
import { readDate } from '../../src/engines/values/dates.js';
import { readNumber } from '../../src/engines/values/numbers.js';
import { startUpstream } from '../support/upstream.js';
import { restTool } from './tool.js';

async function scrape(page: string, config: object) {
  const { origin } = await startUpstream(() => page);
  return (await restTool({ fetch: { url: origin }, ...config }))();
}

test.each([{ extract: { id: '/id' } }, { pagination: { token_field: '/next' } }])(
  'a login page in place of JSON fails a tool with %j',
  async (config) => {
    expect((await scrape('<html>Log in</html>', config)).error?.code).toBe('bad_response');
  },
);

test('a field may still take the whole text', async () => {
  const extract = { build: { pointer: '', transform: { regex: 'build (\\d+)' } } };
  expect((await scrape('build 7', { extract })).data).toEqual({ build: '7' });
});

test('script_json takes no value that merely stands near its marker', async () => {
  const source = { type: 'script_json', contains: 'productData' };
  const mention = '<script>if (window.productData) { track({"event":1}) }</script>';
  expect((await scrape(`${mention}<script>productData = {"id":2};</script>`, { source })).data).toEqual({ id: 2 });
  const part = await scrape('<script>productData = {title: "a", seller: {"id":1}};</script>', { source });
  expect(part.error?.code).toBe('not_found');
});

test('a redirect to a path in raw UTF-8 leads there', async () => {
  const { origin } = await startUpstream(({ path }, response) =>
    path === '/' ? response.writeHead(302, { location: Buffer.from('/мир').toString('latin1') }).end() : [path],
  );
  expect((await (await restTool({ fetch: { url: origin } }))()).data).toEqual([encodeURI('/мир')]);
});

test.each([
  ['(1,234.00)', -1234],
  ['($12)', -12],
  ['5,50-', -5.5],
  ['(12)', 12],
  ['(4.5)', 4.5],
  ['€ 1.299,-', 1299],
])('%s is %d', (text, number) => {
  expect(readNumber(text)).toBe(number);
});

test('the end of a time range is no offset', () => {
  expect(() => readDate('5 Mar 2024 10:00-11:00')).toThrow('range of times');
});

test('a step that wrote says so when its reply is cut short, and one that deletes makes its tool destructive', async () => {
  const { origin } = await startUpstream((_, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end('{"id":'),
  );
  const call = await restTool({
    steps: [{ name: 'drop', fetch: { method: 'DELETE', url: origin } }],
    fetch: { url: origin },
  });
  expect((await call()).content).toMatch(/took the request.*malformed or cut short/);
  expect(call.kit.tool('tool')?.effect).toBe('destructive');
});

test.each([{ extract: { id: '/user/id' } }, { pagination: { items_field: '/members', token_field: '/next' } }])(
  'an error in place of all the data fails a tool with %j, and one beside the data does not',
  async (config) => {
    const refused = await scrape('{"ok":false,"error":"invalid_auth"}', config);
    expect([refused.error?.code, refused.content]).toEqual(['service_error', expect.stringContaining('invalid_auth')]);
    expect((await scrape('{"user":{"id":1},"members":[1],"error":"partly"}', config)).success).toBe(true);
  },
);

test('a list beside the one that items_field names is no empty result', async () => {
  const pagination = { items_field: '/data/items', token_field: '/next' };
  expect((await scrape('{"data":{"rows":[1]}}', { pagination })).content).toContain('perhaps to /data/rows');
});

test('selectors read XML as XML', async () => {
  const xml = '<r><item kindId="1"><link>https://a.test</link><e/><pubDate><![CDATA[a<b]]></pubDate></item><item/></r>';
  const { origin } = await startUpstream((_, response) =>
    response.writeHead(200, { 'content-type': 'text/xml' }).end(xml),
  );
  const fields = { link: 'link', date: '> pubDate', kind: { attr: 'kindId' } };
  const call = await restTool({ fetch: { url: origin }, source: { type: 'html', selector: 'item:has(*)', fields } });
  expect((await call()).data).toEqual({ items: [{ link: 'https://a.test', date: 'a<b', kind: '1' }] });
});

test('a 403 for a used-up rate is not blamed on the credentials', async () => {
  const headers = { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.round(Date.now() / 1000) + 900 };
  const { origin } = await startUpstream((_, response) => response.writeHead(403, headers).end());
  expect((await (await restTool({ fetch: { url: origin } }))()).error?.hint).toMatch(/Try again in \d+ s/);
});
