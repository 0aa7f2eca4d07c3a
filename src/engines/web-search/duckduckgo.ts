// DuckDuckGo has no API: this reads its results page, in the plain and the lite layout.
import { load } from 'cheerio/slim';
import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import { loadBrowser } from '../browser/access.js';
import { net } from '../net/net.js';
import { excerptOf, textOf } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import { endpointOf, type Findings, type Query, withoutBangs, withSite } from './provider.js';

export const MAX_QUERY_CHARS = 499;

const PAGE_RESULTS = 10;
const OTHER_PROVIDER = 'The operator can set the key of another provider, such as BRAVE_API_KEY or TAVILY_API_KEY.';

function resultsUrl(baseUrl = 'https://html.duckduckgo.com'): URL {
  return endpointOf(baseUrl, /\/\/lite\.|\/lite\/?$/.test(baseUrl) ? '/lite/' : '/html/');
}

function formOf(query: Query): URLSearchParams {
  return new URLSearchParams({
    q: withoutBangs(withSite(query)),
    b: '',
    kl: 'wt-wt',
    ...(query.recency && { df: query.recency.charAt(0) }),
  });
}

/** Where a link leads. Nothing for an advertisement. */
function targetOf(href = ''): string | undefined {
  const isOwn = (url: URL, path: string): boolean =>
    /(?:^|\.)duckduckgo\.com$/.test(url.hostname) && url.pathname === path;
  if (href === '' || !URL.canParse(href, 'https://duckduckgo.com')) return undefined;
  const url = new URL(href, 'https://duckduckgo.com');
  if (isOwn(url, '/l/')) return targetOf(url.searchParams.get('uddg') ?? '');
  return isOwn(url, '/y.js') ? undefined : url.href;
}

/** Throws unless the page holds results or says that there are none. The query is echoed in it, so only its elements are trusted. */
function readResultsPage(html: string, status: number, { limit }: Query): Findings {
  const $ = load(html);
  const links = $('a.result__a, a.result-link');
  const hits = links
    .toArray()
    .map((element) => $(element))
    .filter((link) => link.closest('.result--ad, .result-sponsored, .result--no-result').length === 0)
    .map((link) => {
      const snippet = link.is('.result__a')
        ? link.closest('.web-result, .result').find('.result__snippet')
        : link.closest('tr').nextUntil('tr:has(a.result-link)').find('td.result-snippet');
      return { title: link.text(), url: targetOf(link.attr('href')), snippet: snippet.first().text() };
    });
  const notes = limit > Math.max(PAGE_RESULTS, hits.length) ? ['Only the first page of results is read.'] : [];
  if (links.length > 0) return { hits, notes };
  const isChallenge = $('#challenge-form, [class*="anomaly-modal"], form[action*="anomaly.js"]').length > 0;
  if (!isChallenge && status < 400 && $('.result--no-result, .no-results').length > 0) return { hits: [] };
  if (isChallenge || status === 202) {
    const hint = `Do not retry: the block lasts tens of minutes. ${OTHER_PROVIDER}`;
    throw new ToolError(
      'challenge',
      'DuckDuckGo answered with a challenge (a CAPTCHA), so nothing was searched.',
      hint,
    );
  }
  if (status === 429)
    throw new ToolError(
      'rate_limited',
      'DuckDuckGo limits the rate of searches.',
      `Try again later. ${OTHER_PROVIDER}`,
    );
  if (status >= 400) throw new ToolError('http_error', `DuckDuckGo answered HTTP ${status}.`, OTHER_PROVIDER);
  throw new ToolError('bad_response', 'DuckDuckGo did not answer with a page of results.', OTHER_PROVIDER, {
    detail: outside(excerptOf(html)),
  });
}

export async function searchDuckDuckGo(
  runtime: Runtime,
  query: Query,
  baseUrl: string | undefined,
  call: ToolContext,
): Promise<Findings> {
  const url = resultsUrl(baseUrl);
  const headers = { 'content-type': 'application/x-www-form-urlencoded', accept: 'text/html' };
  const response = await runtime
    .use(net)
    .request(
      { url, method: 'POST', headers, body: String(formOf(query)), trustedOrigin: url.origin, isWrite: false },
      call,
    );
  return readResultsPage(await textOf(response), response.status, query);
}

export async function searchInBrowser(
  runtime: Runtime,
  query: Query,
  baseUrl: string | undefined,
  call: ToolContext,
): Promise<Findings> {
  const url = resultsUrl(baseUrl);
  url.search = String(formOf(query));
  const { html, status = 200 } = await (await loadBrowser(runtime)).render(url, call, { trustedOrigin: url.origin });
  return readResultsPage(html, status, query);
}
