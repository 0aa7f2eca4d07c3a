import { clip, collapseSpaces } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import type { ToolContext } from '../../core/tool.js';
import { net } from '../net/net.js';
import type { Runtime } from '../runtime.js';
import { type Account, accountOf } from './account.js';
import { searchApi } from './api-search.js';
import { API_PROVIDERS } from './apis.js';
import { type Findings, type Hit, type Query, withSite } from './provider.js';
import type { ProviderName, SearchSettings } from './settings.js';

const MAX_TITLE_CHARS = 200;
const MAX_SNIPPET_CHARS = 500;

export interface SearchResults {
  provider: ProviderName;
  hits: Hit[];
  notes: string[];
}

function requireShort(query: Query, provider: ProviderName, maxChars = 2000, maxWords = maxChars): void {
  const text = withSite(query);
  const excess =
    text.length > maxChars ? `${maxChars} characters` : text.split(/\s+/).length > maxWords && `${maxWords} words`;
  if (excess)
    throw new ToolError(
      'invalid_arguments',
      `The query is over the ${excess} that ${provider} takes.`,
      'Keep only its key words.',
    );
}

async function ask(runtime: Runtime, query: Query, account: Account, context: ToolContext): Promise<Findings> {
  const { provider, baseUrl } = account;
  if (provider === 'duckduckgo' || provider === 'playwright') {
    const { MAX_QUERY_CHARS, searchDuckDuckGo, searchInBrowser } = await import('./duckduckgo.js');
    requireShort(query, provider, MAX_QUERY_CHARS);
    return (provider === 'playwright' ? searchInBrowser : searchDuckDuckGo)(runtime, query, baseUrl, context);
  }
  const api = API_PROVIDERS[provider];
  requireShort(query, provider, api.maxQueryChars, api.maxQueryWords);
  return searchApi(runtime.use(net), api, query, account, context);
}

const oneLine = (value: unknown, max: number): string => clip(collapseSpaces(toText(value)), max);

/** Searches the web with the provider of `settings`. A failure of any kind throws, so no hits means that there are none. */
export async function searchWeb(
  runtime: Runtime,
  settings: SearchSettings,
  query: Query,
  context: ToolContext,
): Promise<SearchResults> {
  const account = accountOf(settings, runtime.secrets);
  const { hits: raw, notes = [] } = await ask(runtime, query, account, context);
  const hits = new Map<string, Hit>();
  for (const { title, url: given, snippet } of raw) {
    const url = toText(given).trim().replace(/\s/g, encodeURIComponent);
    if (!/^https?:\/\//i.test(url) || hits.has(url)) continue;
    hits.set(url, { title: oneLine(title, MAX_TITLE_CHARS) || url, url, snippet: oneLine(snippet, MAX_SNIPPET_CHARS) });
  }
  return { provider: account.provider, hits: [...hits.values()].slice(0, query.limit), notes };
}
