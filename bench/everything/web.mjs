// Tools that fetch an address and read the reply.
import { article, builtIn, fetching, json, listing, ofKind, pdf, rows, sentence, times } from './inputs.mjs';

const api = (scale, origin) => ({
  replies: () => ({ '/items': json({ items: rows(20 * scale) }) }),
  expect: 'Item 1',
  last: `Item ${20 * scale}`,
  bare: () => fetching(`${origin}/items`, async (body) => JSON.stringify(await body.json())),
});

const reading = (scale, origin, more) => ({
  replies: () => ({ '/article': article(30 * scale) }),
  args: (mark) => ({ url: `${origin}/article?round=${mark}`, ...more }),
  expect: sentence(1),
});

const feedItem = ({ id, title, text }) =>
  `<item><title>${title}</title><link>https://example.com/${id}</link><pubDate>${new Date(id * 1e8).toUTCString()}</pubDate><description>&lt;p&gt;${text}&lt;/p&gt;</description></item>`;

export const WEB_CASES = {
  rest_tool: (scale, { origin }) => ({
    ...api(scale, origin),
    ...ofKind('rest_tool', {
      fetch: { url: `${origin}/items` },
      extract: { items: { pointer: '/items', fields: { id: '/id', title: '/title', price: '/price' } } },
    }),
  }),
  http_tools: (scale, { origin }) => ({
    ...api(scale, origin),
    config: { http_tools: { it: { description: 'It.', endpoint: `${origin}/items`, method: 'GET' } } },
    tool: 'it',
  }),
  openapi: (scale, { origin }) => ({
    ...api(scale, origin),
    files: () => {
      const paths = times(20 * scale, (id) => [
        id === 1 ? '/items' : `/items${id}`,
        { get: { operationId: `list${id}` } },
      ]);
      const info = { title: 'Items', version: '1' };
      return { 'api.json': JSON.stringify({ openapi: '3.1.0', info, paths: Object.fromEntries(paths) }) };
    },
    config: { openapi: [{ spec: 'api.json', base_url: origin }] },
    tool: 'list1',
  }),
  site_tool: (scale, { origin }) => ({
    ...ofKind('site_tool', {
      fetch: { url: `${origin}/list` },
      source: {
        type: 'html',
        selector: '.card',
        fields: { title: 'h2', text: 'p', price: { selector: '.price', transform: 'float' } },
      },
    }),
    replies: () => ({ '/list': listing(50 * scale) }),
    expect: 'Item 1',
    last: `Item ${50 * scale}`,
    async bare() {
      const { load } = await import('cheerio');
      return fetching(`${origin}/list`, async (body) => {
        const $ = load(await body.text());
        const read = (card) => ['h2', 'p', '.price'].map((selector) => $(card).find(selector).text());
        return JSON.stringify($('.card').toArray().map(read));
      });
    },
  }),
  rss_tool: (scale, { origin }) => ({
    ...ofKind('rss_tool', { feeds: { news: `${origin}/feed` } }),
    replies: () => {
      const items = rows(30 * scale)
        .map(feedItem)
        .join('');
      return {
        '/feed': {
          type: 'application/rss+xml',
          body: `<rss version="2.0"><channel><title>News</title>${items}</channel></rss>`,
        },
      };
    },
    args: { query: `item${30 * scale}x` },
    expect: `Item ${30 * scale}`,
    async bare() {
      const { parseFeed } = await import('feedsmith');
      return fetching(`${origin}/feed`, async (body) => parseFeed(await body.text()).feed.items.at(-1).title);
    },
  }),
  'pdf_tool: another page': (scale, { origin }) => ({
    ...ofKind('pdf_tool'),
    replies: () => ({ '/report.pdf': pdf(5 * scale) }),
    args: (mark) => ({ url: `${origin}/report.pdf?round=${mark}`, page: 5 * scale }),
    expect: `item${200 * scale}x`,
  }),
  'open_url: a PDF': (scale, { origin }) => ({
    ...builtIn('open_url'),
    replies: () => ({ '/report.pdf': pdf(5 * scale) }),
    args: (mark) => ({ url: `${origin}/report.pdf?round=${mark}` }),
    expect: sentence(1),
    async bare() {
      const { extractText } = await import('unpdf');
      return fetching(`${origin}/report.pdf`, async (body) => (await extractText(await body.bytes())).text[0]);
    },
  }),
  open_url: (scale, { origin }) => ({ ...builtIn('open_url'), ...reading(scale, origin) }),
  web_fetch: (scale, { origin }) => ({ ...builtIn('web_fetch'), ...reading(scale, origin) }),
  research(scale, { origin }) {
    const url = `${origin}/article`;
    const query = `item${30 * scale}x`;
    const citations = times(Math.min(scale, 30), (id) => ['cite', { url, quote: sentence(10 + id) }]);
    return {
      ...builtIn('research'),
      replies: () => ({ '/article': article(30 * scale) }),
      calls: {
        read: { args: reading(scale, origin, { query }).args, expect: sentence(30 * scale) },
        cite: { before: [['read', { url }]], args: { url, quote: sentence(30 * scale) }, expect: '#:~:text=' },
        'read: again, with citations': { before: citations, args: { url }, expect: sentence(1) },
        evidence: { expect: 'item11x' },
        'open_many: a host is asked once a second': {
          args: (mark) => ({ urls: [`${url}?many=${mark}`], query }),
          expect: sentence(30 * scale),
        },
      },
    };
  },
};
