import * as z from 'zod';

/** Those with a key stand in the order in which one is picked when no provider is named. */
export const PROVIDER_NAMES = [
  'firecrawl',
  'tavily',
  'brave',
  'serper',
  'serpapi',
  'exa',
  'google',
  'searxng',
  'duckduckgo',
  'playwright',
] as const;

export type ProviderName = (typeof PROVIDER_NAMES)[number];

export const MAX_RESULTS = 20;

export const RECENCIES = ['day', 'week', 'month', 'year'] as const;

export type Recency = (typeof RECENCIES)[number];

export const searchSettings = z.strictObject({
  provider: z
    .enum(PROVIDER_NAMES)
    .optional()
    .describe('Default: `TOOLRIG_SEARCH_PROVIDER`, else the one whose key is set, else `duckduckgo`.'),
  api_key: z.string().min(1).optional().describe('The key itself. Prefer `api_key_env`.'),
  api_key_env: z
    .string()
    .min(1)
    .optional()
    .describe("The variable that holds the key. Default: the provider's own, such as `BRAVE_API_KEY`."),
  base_url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("Replaces the provider's address. For `searxng`, default: `TOOLRIG_SEARXNG_URL`."),
  cx: z.coerce.string().optional().describe('For `google`, the id of the search engine. Default: `GOOGLE_CSE_ID`.'),
  limit: z.int().min(1).max(MAX_RESULTS).optional().describe('The results of a call that names no number.'),
});

export type SearchSettings = z.output<typeof searchSettings>;
