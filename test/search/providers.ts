// A mock of each search provider, as its documentation describes it.
import type { ServerResponse } from 'node:http';
import type { Received } from '../support/upstream.js';

export const KEY = 'key-0123456789abcdef';

export interface Page {
  title: string;
  url: string;
  snippet: string;
}

export const PAGES: Page[] = Array.from({ length: 30 }, (_, at) => ({
  title: `Result ${at + 1}`,
  url: `https://example.com/${at + 1}?a=1&b=2`,
  snippet: `Tom & Jerry, part ${at + 1}`,
}));

interface Asked {
  query: string | null;
  key?: unknown;
  from?: number;
  count: number;
}

interface Mock {
  route: string;
  /** @param body The JSON of a POST. */
  read(request: Received, body: Record<string, never>): Asked;
  reply(pages: Page[]): unknown;
  badKey?: [status: number, body: unknown];
}

const escaped = (text: string) => text.replaceAll('&', '&amp;');
const bearer = ({ headers }: Received) => headers.authorization?.replace('Bearer ', '');
const asGoogle = (pages: Page[]) => pages.map(({ title, url, snippet }) => ({ title, link: url, snippet }));
const asContent = (pages: Page[]) => pages.map(({ title, url, snippet }) => ({ title, url, content: snippet }));
const wrapped = (url: string) => `//duckduckgo.com/l/?uddg=${encodeURIComponent(url)}&amp;rut=1`;

export const resultsPage = (pages: Page[]) => `<!doctype html><div id="links">
  <div class="result web-result result--ad"><a class="result__a" href="https://ads.example/">Buy</a></div>
  <div class="result web-result"><a class="result__a" href="${wrapped('https://duckduckgo.com/y.js?ad=1')}">Buy more</a></div>
  ${pages
    .map(
      ({
        title,
        url,
        snippet,
      }) => `<div class="result web-result"><h2><a class="result__a" href="${wrapped(url)}">${title}</a></h2>
        <a class="result__snippet">${escaped(snippet).replace('Tom', '<b>Tom</b>')}</a></div>`,
    )
    .join('')}</div>`;

const duckDuckGoReply = (pages: Page[]) =>
  pages.length > 0 ? resultsPage(pages) : '<div class="no-results">No results.</div>';

export const MOCKS = {
  firecrawl: {
    route: 'POST /v2/search',
    read: (request, body) => ({ query: body.query ?? null, key: bearer(request), count: body.limit ?? 10 }),
    reply: (pages) => ({
      success: true,
      data: pages.length > 0 ? { web: pages.map(({ snippet, ...page }) => ({ ...page, description: snippet })) } : {},
    }),
    badKey: [401, { success: false, error: 'Unauthorized: Invalid token' }],
  },
  tavily: {
    route: 'POST /search',
    read: (request, body) => ({ query: body.query ?? null, key: bearer(request), count: body.max_results ?? 5 }),
    reply: (pages) => ({ results: asContent(pages), images: [], response_time: 1.5 }),
    badKey: [401, { detail: { error: 'Unauthorized: missing or invalid API key.' } }],
  },
  brave: {
    route: 'GET /res/v1/web/search',
    read: ({ query, headers }) => ({
      query: query.get('q'),
      key: headers['x-subscription-token'],
      count: Number(query.get('count')),
    }),
    reply: (pages) => ({
      query: { more_results_available: false },
      ...(pages.length > 0 && {
        web: { results: pages.map(({ snippet, ...page }) => ({ ...page, description: escaped(snippet) })) },
      }),
    }),
    badKey: [
      422,
      { error: { status: 422, code: 'SUBSCRIPTION_TOKEN_INVALID', detail: 'The provided token is invalid.' } },
    ],
  },
  serper: {
    route: 'POST /search',
    read: ({ headers }, body) => ({
      query: body.q ?? null,
      key: headers['x-api-key'],
      from: ((body.page ?? 1) - 1) * 10,
      count: Math.min(body.num ?? 10, 10),
    }),
    reply: (pages) => ({ organic: asGoogle(pages) }),
    badKey: [403, { message: 'Unauthorized.', statusCode: 403 }],
  },
  serpapi: {
    route: 'GET /search',
    read: ({ query }) => ({
      query: query.get('q'),
      key: query.get('api_key'),
      from: Number(query.get('start')),
      count: 10,
    }),
    reply: (pages) => ({
      search_metadata: { status: 'Success' },
      ...(pages.length > 0
        ? { organic_results: asGoogle(pages) }
        : { error: "Google hasn't returned any results for this query." }),
    }),
    badKey: [401, { error: 'Invalid API key.' }],
  },
  exa: {
    route: 'POST /search',
    read: ({ headers }, body) => ({
      query: body.contents ? (body.query ?? null) : null,
      key: headers['x-api-key'],
      count: body.numResults ?? 10,
    }),
    reply: (pages) => ({
      requestId: 'r',
      results: pages.map(({ snippet, ...page }) => ({ ...page, id: page.url, highlights: [snippet] })),
    }),
    badKey: [401, { requestId: 'r', error: 'Invalid API key', tag: 'INVALID_API_KEY' }],
  },
  google: {
    route: 'GET /customsearch/v1',
    read: ({ query }) => ({
      query: query.get('cx') && Number(query.get('num')) <= 10 ? query.get('q') : null,
      key: query.get('key'),
      from: Number(query.get('start')) - 1,
      count: Number(query.get('num')),
    }),
    reply: (pages) => (pages.length > 0 ? { items: asGoogle(pages) } : {}),
    badKey: [400, { error: { code: 400, message: 'API key not valid.' } }],
  },
  searxng: {
    route: 'GET /search',
    read: ({ query }) => ({
      query: query.get('format') === 'json' ? query.get('q') : null,
      from: (Number(query.get('pageno')) - 1) * 12,
      count: 12,
    }),
    reply: (pages) => ({ results: asContent(pages), answers: [], unresponsive_engines: [] }),
  },
  duckduckgo: {
    route: 'POST /html/',
    read: ({ body }) => ({ query: new URLSearchParams(body).get('q'), count: 25 }),
    reply: duckDuckGoReply,
  },
  playwright: {
    route: 'GET /html/',
    read: ({ query }) => ({ query: query.get('q'), count: 25 }),
    reply: duckDuckGoReply,
  },
} satisfies Record<string, Mock>;

export type Provider = keyof typeof MOCKS;

export function answer(response: ServerResponse, status: number, body: unknown) {
  response.statusCode = status;
  return body;
}

/** The query "nothing" has no results. */
export const handlerOf = (provider: Provider) => (request: Received, response: ServerResponse) => {
  const mock: Mock = MOCKS[provider];
  if (`${request.method} ${request.path}` !== mock.route) return answer(response, 404, 'Not found');
  const {
    query,
    key,
    from = 0,
    count,
  } = mock.read(request, request.headers['content-type'] === 'application/json' ? JSON.parse(request.body) : {});
  if (mock.badKey && key !== KEY) return answer(response, ...mock.badKey);
  if (!query) return answer(response, 400, { error: 'No query' });
  return mock.reply(query === 'nothing' ? [] : PAGES.slice(from, from + count));
};
