// What each provider with a JSON API is sent, and how it answers.
import { isRecord, toText } from '../../core/json.js';
import { stripHtml } from '../html-text.js';
import { type ApiProvider, type Findings, type Query, type RawHit, withoutBangs, withSite } from './provider.js';

const DAYS = { day: 1, week: 7, month: 31, year: 366 };
const GOOGLE_PAGE = 10;

function findings(list: unknown, toHit: (item: Record<string, unknown>) => RawHit): Findings | undefined {
  return Array.isArray(list) ? { hits: list.filter(isRecord).map(toHit) } : undefined;
}

const asGoogle = ({ title, link, snippet }: Record<string, unknown>): RawHit => ({ title, url: link, snippet });

const withContent = ({ title, url, content }: Record<string, unknown>): RawHit => ({ title, url, snippet: content });

const googleRange = ({ recency }: Query): string | undefined => recency && `qdr:${recency[0]}`;

const domainsOf = ({ site }: Query): string[] | undefined => (site ? [site] : undefined);

const firecrawl: ApiProvider = {
  baseUrl: 'https://api.firecrawl.dev',
  path: '/v2/search',
  maxQueryChars: 500,
  request: (query, { key }) => ({
    headers: key ? { authorization: `Bearer ${key}` } : undefined,
    json: {
      query: query.text,
      limit: query.limit,
      highlights: false,
      tbs: googleRange(query),
      includeDomains: domainsOf(query),
    },
  }),
  read: ({ success, data }) =>
    success !== false && isRecord(data)
      ? findings(data.web ?? [], ({ title, url, description }) => ({ title, url, snippet: description }))
      : undefined,
};

const tavily: ApiProvider = {
  baseUrl: 'https://api.tavily.com',
  path: '/search',
  request: (query, { key }): ReturnType<ApiProvider['request']> => ({
    headers: key ? { authorization: `Bearer ${key}` } : { 'x-tavily-access-mode': 'keyless' },
    json: { query: query.text, max_results: query.limit, time_range: query.recency, include_domains: domainsOf(query) },
  }),
  read: ({ results }) => findings(results, withContent),
  troubleOf: (status) => (status === 432 ? 'quota_exhausted' : undefined),
};

const brave: ApiProvider = {
  baseUrl: 'https://api.search.brave.com',
  path: '/res/v1/web/search',
  maxQueryChars: 400,
  maxQueryWords: 50,
  request: (query, { key = '' }) => ({
    headers: { 'x-subscription-token': key },
    query: {
      q: withSite(query),
      count: query.limit,
      text_decorations: 'false',
      freshness: query.recency && `p${query.recency[0]}`,
    },
  }),
  read({ web, query, type }) {
    if (!isRecord(web)) return query || type === 'search' ? { hits: [] } : undefined;
    return findings(web.results, ({ title, url, description }) => ({
      title,
      url,
      snippet: stripHtml(toText(description)),
    }));
  },
  troubleOf(_status, body) {
    if (body.includes('SUBSCRIPTION_TOKEN_INVALID')) return 'invalid_key';
    return body.includes('QUOTA_LIMITED') ? 'quota_exhausted' : undefined;
  },
};

const serper: ApiProvider = {
  baseUrl: 'https://google.serper.dev',
  path: '/search',
  pageSize: GOOGLE_PAGE,
  request: (query, { key = '' }, page) => ({
    headers: { 'x-api-key': key },
    json: { q: withSite(query), num: Math.min(query.limit, GOOGLE_PAGE), page: page + 1, tbs: googleRange(query) },
  }),
  read: ({ organic }) => findings(organic, asGoogle),
  troubleOf: (status, body) => (status === 400 && /not enough credits/i.test(body) ? 'quota_exhausted' : undefined),
};

const serpapi: ApiProvider = {
  baseUrl: 'https://serpapi.com',
  path: '/search',
  pageSize: GOOGLE_PAGE,
  request: (query, { key }, page) => ({
    query: {
      engine: 'google',
      q: withSite(query),
      api_key: key,
      output: 'json',
      start: page * GOOGLE_PAGE || undefined,
      tbs: googleRange(query),
    },
  }),
  // A search that found nothing has an `error` too.
  read: ({ organic_results, search_metadata: search }) =>
    findings(organic_results ?? (isRecord(search) && search.status === 'Success' ? [] : undefined), asGoogle),
  troubleOf: (status, body) =>
    status === 429 && /out of searches|no searches left/i.test(body) ? 'quota_exhausted' : undefined,
};

const exa: ApiProvider = {
  baseUrl: 'https://api.exa.ai',
  path: '/search',
  request: (query, { key = '' }) => ({
    headers: { 'x-api-key': key },
    json: {
      query: query.text,
      numResults: query.limit,
      contents: { highlights: true },
      includeDomains: domainsOf(query),
      startPublishedDate: query.recency && new Date(Date.now() - DAYS[query.recency] * 86_400_000).toISOString(),
    },
  }),
  read: ({ results }) =>
    findings(results, ({ title, url, highlights, text }) => ({
      title,
      url,
      snippet: Array.isArray(highlights) ? highlights.join(' … ') : text,
    })),
};

const GOOGLE_CLOSED =
  'Check the key and `cx`. Google has closed this API to most customers: another provider may be needed.';

const google: ApiProvider = {
  baseUrl: 'https://customsearch.googleapis.com',
  path: '/customsearch/v1',
  pageSize: GOOGLE_PAGE,
  request: (query, { key, cx }, page) => ({
    query: {
      key,
      cx,
      q: withSite(query),
      num: Math.min(query.limit, GOOGLE_PAGE),
      start: page * GOOGLE_PAGE + 1,
      dateRestrict: query.recency && `${query.recency[0]}1`,
    },
  }),
  read: ({ items, error }) => (error ? undefined : findings(items ?? [], asGoogle)),
  hints: { 400: GOOGLE_CLOSED, 403: GOOGLE_CLOSED, 404: GOOGLE_CLOSED, 410: GOOGLE_CLOSED },
};

const searxng: ApiProvider = {
  baseUrl: '',
  path: '/search',
  pageSize: 10,
  request: (query, _account, page) => ({
    query: {
      q: withoutBangs(withSite(query)),
      format: 'json',
      pageno: page + 1,
      time_range: query.recency === 'week' ? 'month' : query.recency,
    },
  }),
  read({ results, unresponsive_engines: silent }, { recency }) {
    const found = findings(results, withContent);
    if (found?.hits.length === 0 && Array.isArray(silent) && silent.length > 0) return undefined;
    return (
      found && {
        ...found,
        notes: recency === 'week' ? ['SearXNG has no range of a week: these are of the last month.'] : [],
      }
    );
  },
  hints: {
    403: 'Its JSON format is off: add `json` to `search.formats` in its settings.yml.',
    429: 'Its limiter allows few JSON requests an hour: turn that off, or try again later.',
  },
};

export const API_PROVIDERS = { firecrawl, tavily, brave, serper, serpapi, exa, google, searxng };
