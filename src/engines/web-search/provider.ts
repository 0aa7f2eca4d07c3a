import { parseUrl } from '../net/http.js';
import type { Account } from './account.js';
import type { Recency } from './settings.js';

export interface Query {
  text: string;
  limit: number;
  recency?: Recency;
  /** A host, perhaps with a path. */
  site?: string;
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
}

/** A hit as a provider gave it, unchecked. */
export type RawHit = Partial<Record<keyof Hit, unknown>>;

export interface Findings {
  hits: RawHit[];
  /** Where the search was not quite the one asked for. */
  notes?: string[];
}

export type Trouble = 'invalid_key' | 'quota_exhausted' | 'rate_limited';

export interface ApiRequest {
  headers?: Record<string, string>;
  query?: Record<string, string | number | undefined>;
  /** Makes it a POST. */
  json?: object;
}

/** A provider with a JSON API. */
export interface ApiProvider {
  baseUrl: string;
  path: string;
  maxQueryChars?: number;
  maxQueryWords?: number;
  /** Set where more results than this take another request. */
  pageSize?: number;
  /** @param page From 0. */
  request(query: Query, account: Account, page: number): ApiRequest;
  /** Nothing for a reply that reports a failure or has another shape, which must not pass for "no results". */
  read(reply: Record<string, unknown>, query: Query): Findings | undefined;
  /** For a status that does not mean here what it usually does. */
  troubleOf?(status: number, body: string): Trouble | undefined;
  /** The next step after a status that has a cause of its own here. */
  hints?: Record<number, string>;
}

export const withSite = ({ text, site }: Query): string => (site ? `${text} site:${site}` : text);

/** DuckDuckGo and SearXNG take `!word` as an order to search elsewhere. */
export const withoutBangs = (text: string): string => text.replace(/(?<!\S)!\S+/g, '"$&"');

/** `base` may end in the start of `path`, or in all of it. */
export function endpointOf(base: string, path: string, query: ApiRequest['query'] = {}): URL {
  const url = parseUrl(base);
  const own = url.pathname.replace(/\/+$/, '');
  const segments = path.split('/');
  const given =
    segments.map((_, at) => segments.slice(0, at + 1).join('/')).findLast((start) => own.endsWith(start)) ?? '';
  url.pathname = own + path.slice(given.length);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}
