import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { decodePosition, encodePosition } from '../../src/engines/rest/page-token.js';
import type { Listing } from '../../src/engines/rest/paginate.js';
import { nextInLinkHeader } from '../../src/engines/rest/paging-style.js';
import { startUpstream } from '../support/upstream.js';
import { restTool } from './tool.js';

const range = (length: number) => Array.from({ length }, (_, index) => index);

const { origin } = await startUpstream(({ query, body }, response) => {
  const [total, size] = [Number(query.get('total')), Number(query.get('size'))];
  const cursor = query.get('cursor') ?? (body && JSON.parse(body).variables?.after);
  const start = cursor
    ? Number(cursor.slice(3))
    : Number(query.get('offset') ?? (Number(query.get('page') ?? 1) - 1) * size);
  const next = start + size < total ? `at:${start + size}` : null;
  if (next)
    response.setHeader('link', `</first>; rel="first", </?total=${total}&size=${size}&cursor=${next}>; rel="next"`);
  return { issues: range(total).slice(start, start + size), next, count: total };
});

const fetch = { url: origin, query: { total: '{{ total }}', size: '{{ size }}' } };

test.each([
  ['token', { token_field: '/next', token_param: 'cursor' }, {}],
  ['token in the body', { token_field: 'next', token_param: '/variables/after' }, { method: 'POST', json: {} }],
  [
    'token in a template',
    { token_field: 'next' },
    { method: 'POST', json: { variables: { after: '{{ page_token }}' } } },
  ],
  ['link', { style: 'link' }, {}],
  ['page', { style: 'page' }, {}],
  ['page with a total', { page_param: 'page', total_field: '/count' }, {}],
  ['offset', { offset_param: 'offset', total_field: '/count' }, {}],
])('%s: going on from call to call loses and repeats no item', async (_, keys, more) => {
  const sizes = fc.record({
    total: fc.nat(25),
    size: fc.integer({ min: 1, max: 9 }),
    max_items: fc.integer({ min: 1, max: 12 }),
    max_pages: fc.integer({ min: 1, max: 4 }),
  });
  await fc.assert(
    fc.asyncProperty(sizes, async ({ total, size, ...limits }) => {
      const call = await restTool({
        fetch: { ...fetch, ...more },
        pagination: { items_field: '/issues', ...keys, ...limits },
      });
      const seen: unknown[] = [];
      for (let page_token: string | null | undefined; page_token !== null; ) {
        const { items, page_info } = (await call({ total, size, page_token })).data as Listing;
        expect(items.length).toBeLessThanOrEqual(limits.max_items);
        expect(page_info).toMatchObject({ returned: items.length, has_more: page_info.next_token !== null });
        seen.push(...items);
        page_token = page_info.next_token;
      }
      expect(seen).toEqual(range(total));
    }),
    { numRuns: 20 },
  );
});

const parameters = { type: 'object', properties: { total: { type: 'integer' }, size: { type: 'integer' } } };
const pagination = { items_field: '/issues', token_field: '/next', token_param: 'cursor', max_items: 4 };

test('page_token joins the schema, and the way on survives `output`', async () => {
  const call = await restTool({
    parameters,
    fetch: { ...fetch, pagination },
    output: { ids: '{{ extracted.items }}' },
  });
  expect(Object.keys(call.kit.list()[0]?.inputSchema.properties ?? {})).toEqual(['total', 'size', 'page_token']);
  expect(await call({ total: 9, size: 2 })).toMatchObject({
    data: { ids: [0, 1, 2, 3] },
    content: expect.stringContaining('page_token "at:4"'),
  });
});

test('a later page that fails is a failure that keeps the items and the place', async () => {
  const failing = await startUpstream(({ query }, response) =>
    query.has('cursor') ? response.writeHead(500).end() : { issues: [1], next: 'n' },
  );
  const result = await (await restTool({ fetch: { url: failing.origin, retries: 0 }, pagination }))();
  expect(result).toMatchObject({
    success: false,
    data: { items: [1], page_info: { has_more: true, next_token: 'n' } },
  });
});

test('a link is never taken from the model or followed to another host', async () => {
  const other = await startUpstream();
  const linking = await startUpstream((_, response) =>
    response.setHeader('link', `<${other.origin}>; rel=next`).end('[1]'),
  );
  const call = await restTool(
    { fetch: { url: linking.origin }, pagination: { style: 'link' } },
    {},
    { network: { allow_private: true } },
  );
  expect((await call({ page_token: `${linking.origin}/admin` })).error?.code).toBe('invalid_arguments');
  expect((await call()).error?.code).toBe('blocked_address');
  expect(other.requests).toEqual([]);
});

test('a wrong items_field and an ignored parameter are reported', async () => {
  const fixed = await startUpstream(() => ({ rows: [1, 2] }));
  expect((await (await restTool({ fetch: { url: fixed.origin }, pagination }))()).error?.hint).toContain('/rows');
  const { data } = await (
    await restTool({ fetch: { url: fixed.origin }, pagination: { style: 'page', items_field: 'rows' } })
  )();
  expect(data).toMatchObject({ items: [1, 2], _warnings: [expect.stringContaining('one page twice')] });
});

test('any cursor and skip survive the token', () => {
  const cursor = fc.option(fc.oneof(fc.string({ minLength: 1 }), fc.constant('skip2~x')), { nil: undefined });
  fc.assert(
    fc.property(
      cursor,
      fc.nat(),
      (cursor, skip) => void expect(decodePosition(encodePosition({ cursor, skip }))).toEqual({ cursor, skip }),
    ),
  );
});

test('Link headers with commas and several relations', () => {
  expect(nextInLinkHeader('<a?x=1,2>; title="rel=next, or"; rel=prev, <b?x=1,2>; REL="last next"')).toBe('b?x=1,2');
  expect(nextInLinkHeader('<a>; rel="next-archive"')).toBeUndefined();
});

test('numbered pages end at a 404, within a call and at the start of the next', async () => {
  const { origin } = await startUpstream(({ query }, response) => {
    const page = Number(query.get('page'));
    if (page > 2) response.statusCode = 404;
    return [page];
  });
  const call = await restTool({ fetch: { url: origin }, pagination: { style: 'page' } });
  expect(await call()).toMatchObject({ success: true, data: { items: [1, 2], page_info: { has_more: false } } });
  expect(await call({ page_token: '3' })).toMatchObject({ success: true, data: { items: [] } });
});

test.each([[{ total_field: '/count' }], [{ has_more_field: '/more' }]])(
  'a wrong token_field is told of, by %j',
  async (keys) => {
    const api = await startUpstream(() => ({ items: [1], count: 2, more: true, next: 'a' }));
    const call = await restTool({ fetch: { url: api.origin }, pagination: { token_field: '/cursor', ...keys } });
    expect((await call()).content).toContain('there are more items');
  },
);

test('`listing_start` is the same on every page, also in a later call', async () => {
  const dated = await startUpstream(({ query }) => ({
    issues: range(3).map((n) => `${query.get('cursor')}${n}`),
    next: `${query.get('cursor')}x`,
  }));
  const call = await restTool({ fetch: { url: dated.origin, query: { since: '{{ listing_start }}' } }, pagination });
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2027-03-01T09:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const { page_info } = (await call()).data as Listing;
  vi.setSystemTime(new Date('2027-03-01T10:00:00Z'));
  await call({ page_token: page_info.next_token });
  expect(dated.requests.map(({ query }) => query.get('since'))).toEqual(Array(4).fill('2027-03-01T09:00:00.000Z'));
});

test('the empty page that ends a scraped listing gives no warning, but an empty first page does', async () => {
  const shop = await startUpstream(({ path, query }) =>
    path === '/lamps' && query.get('page') === '1' ? '<li>a' : '<p>None',
  );
  const call = await restTool({
    fetch: { url: `${shop.origin}/{{ kind }}` },
    source: { type: 'html', selector: 'li', fields: { name: { attr: 'text' } } },
    pagination: { style: 'page' },
  });
  expect((await call({ kind: 'lamps' })).metadata).not.toHaveProperty('warnings');
  expect((await call({ kind: 'rugs' })).metadata?.warnings).toEqual(['nothing on the page matches li']);
});

test.each([
  [{ query: { page: '{{ from }}' } }, { style: 'page' }, [3, 4]],
  [{ query: { page: 0 } }, { style: 'page' }, [0, 1]],
  [{ method: 'POST', json: { skip: '{{ from }}' } }, { offset_param: '/skip' }, [3, 4]],
])('a request that sets its own page starts there: %j', async (more, keys, items) => {
  const { origin } = await startUpstream(({ query, body }) => [Number(query.get('page') ?? JSON.parse(body).skip)]);
  const call = await restTool({ fetch: { url: origin, ...more }, pagination: { ...keys, max_pages: 2 } });
  expect((await call({ from: 3 })).data).toMatchObject({ items });
});

test('a link gets the key that it lacks, and no other parameter', async () => {
  const { origin, requests } = await startUpstream(({ query }) => ({
    items: [query.has('at')],
    next: query.has('at') ? null : '/?at=2',
  }));
  const call = await restTool({
    fetch: { url: origin, query: { apiKey: 'key-12345', q: 'a' } },
    pagination: { link_field: '/next' },
  });
  await call();
  expect(requests[1]?.url).toBe('/?at=2&apiKey=key-12345');
});

test.each(['empty', 'refused', 'repeated', 'redirected'])(
  'a short page is not the last until the next one is %s',
  async (past) => {
    const pages = [[1, 2, 3], [4, 5], [6, 7], [8]];
    const { origin } = await startUpstream(({ query }, response) => {
      const page = query.has('page') ? pages[Number(query.get('page')) - 1] : ['home'];
      if (page || past === 'empty') return page ?? [];
      return past === 'repeated' ? [8] : response.writeHead(past === 'refused' ? 400 : 302, { location: '/' }).end();
    });
    const call = await restTool({ fetch: { url: origin }, pagination: { style: 'page', max_items: 8 } });
    expect((await call()).data).toEqual({
      items: pages.flat(),
      page_info: { returned: 8, total: 8, has_more: false, next_token: null },
    });
  },
);
