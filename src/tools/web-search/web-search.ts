// Three faces of one search: they differ in the names of their arguments and the form of their results.
import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { stringifyJson, toText } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { type Arguments, type JsonSchema, objectSchema, type ToolOutput } from '../../core/tool.js';
import { MAX_RESULTS, RECENCIES, searchSettings } from '../../engines/web-search/settings.js';
import type { SearchResults } from '../../engines/web-search/web-search.js';
import { defineKind, type Kind } from '../kind.js';

interface Face {
  summary: string;
  description: string;
  limitArgument: string;
  defaultLimit: number;
  moreArguments?: Record<string, JsonSchema>;
  present(results: SearchResults, query: string): ToolOutput;
}

const loadEngine = lazy(() => import('../../engines/web-search/web-search.js'));

function siteOf({ site }: Arguments): string | undefined {
  const plain = toText(site)
    .trim()
    .replace(/^(?:site:)?(?:https?:\/\/)?|\/$/gi, '');
  if (/\s/.test(plain)) throw new ToolError('invalid_arguments', 'site must be one host.', 'Give it as example.com.');
  return plain || undefined;
}

function searchKind({ summary, description, limitArgument, defaultLimit, moreArguments, present }: Face): Kind {
  return defineKind({
    summary,
    config: searchSettings,
    create(settings, { runtime }) {
      if (settings.api_key) runtime.secrets.add(settings.api_key);
      return {
        description,
        inputSchema: objectSchema(
          { query: { type: 'string' }, [limitArgument]: { type: 'integer' }, ...moreArguments },
          ['query'],
        ),
        effect: 'read',
        async run(args, context) {
          const text = toText(args.query).trim();
          if (text === '') throw new ToolError('invalid_arguments', 'query is empty.', 'Give the words to search for.');
          const limit = Math.max(1, Number(args[limitArgument]) || (settings.limit ?? defaultLimit));
          const query = {
            text,
            limit: Math.min(limit, MAX_RESULTS),
            site: siteOf(args),
            recency: RECENCIES.find((range) => range === args.recency),
          };
          const results = await (await loadEngine()).searchWeb(runtime, settings, query, context);
          if (limit > MAX_RESULTS) results.notes.push(`A search gives at most ${MAX_RESULTS} results.`);
          return present(results, text);
        },
      };
    },
  });
}

function numberedList({ provider, hits, notes }: SearchResults, query: string): ToolOutput {
  const list = hits.map(({ title, url, snippet }, at) =>
    [`[${at + 1}] ${title}`, snippet, `URL: ${url}`].filter(Boolean).join('\n'),
  );
  const found = { provider, query, result_count: hits.length, results: hits };
  return {
    content: [list.length > 0 ? outside(list.join('\n\n')) : 'No results. Try fewer or other words.', ...notes],
    data: found,
    metadata: found,
  };
}

export const webSearchKind = searchKind({
  summary: 'A web search through one of ten providers, with its results as JSON.',
  description: 'Search the web. Gives the title, url and description of each result.',
  limitArgument: 'limit',
  defaultLimit: 5,
  present({ provider, hits, notes }, query) {
    const results = hits.map(({ title, url, snippet }) => ({ title, url, description: snippet }));
    const data = { provider, query, count: results.length, results };
    return { content: [outside(stringifyJson(data)), ...notes], data };
  },
});

export const webSearch = searchKind({
  summary: 'A web search through one of ten providers, with its results as a numbered list.',
  description: 'Search the web. Gives the title, snippet and URL of each result.',
  limitArgument: 'max_results',
  defaultLimit: 5,
  present: numberedList,
});

export const search = searchKind({
  summary: 'The web search of the research profile, which can keep to a site or a time.',
  description: 'Search the web. A snippet is not evidence: read the page.',
  limitArgument: 'limit',
  defaultLimit: 8,
  moreArguments: { recency: { enum: [...RECENCIES] }, site: { type: 'string' } },
  present: numberedList,
});
