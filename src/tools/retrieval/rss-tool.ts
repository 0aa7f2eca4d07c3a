import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { objectSchema } from '../../core/tool.js';
import { Scope } from '../../engines/template/scope.js';
import { Templates } from '../../engines/template/template.js';
import { defineKind } from '../kind.js';
import { PAGING_ARGUMENTS, pageOf } from './paging.js';

const config = z.strictObject({
  feeds: z
    .record(z.string(), z.string().regex(/^(?:https?:\/\/|\{\{)/i, 'must be an http(s) address'))
    .refine((feeds) => Object.keys(feeds).length > 0, 'must name at least one feed')
    .describe('The address of each feed, by the name that the `site` argument gives. It may use `env_var()`.'),
  limit: z.int().min(1).default(10).describe('The items of a call that names no `limit`.'),
  cache_ttl_secs: z.number().min(0).default(0).describe('How long a fetched feed is used again.'),
});

const loadSearch = lazy(() => import('./feed-search.js'));

export const rssTool = defineKind({
  summary: 'Searches RSS, Atom, RDF and JSON feeds.',
  config,
  create({ feeds, limit, cache_ttl_secs }, { runtime }) {
    const templates = new Templates(runtime.secrets);
    const all = Object.entries(feeds).map(([site, url]) => ({ site, url: templates.compile(url, ['feeds', site]) }));
    const sites = Object.keys(feeds);
    const chosen = (wanted: string): typeof all => {
      const feed =
        all.find(({ site }) => site === wanted) ?? all.find(({ site }) => site.toLowerCase() === wanted.toLowerCase());
      if (feed || wanted === '') return feed ? [feed] : all;
      throw new ToolError('invalid_arguments', `There is no feed "${wanted.slice(0, 100)}".`, suggest(wanted, sites));
    };
    return {
      description: `Search the news feeds of ${sites.join(', ')}.`,
      inputSchema: objectSchema({
        site: { type: 'string', description: `${sites.join(', ')}; default: all` },
        query: { type: 'string', description: 'Words that an item must hold; default: the latest items' },
        ...PAGING_ARGUMENTS,
      }),
      effect: 'read',
      async run(args, context) {
        const sources = chosen(toText(args.site).trim()).map(({ site, url }) => ({
          site,
          url: url.text(Scope.of({})),
        }));
        const request = {
          sources,
          query: toText(args.query).trim(),
          page: pageOf(args, limit),
          cacheMs: cache_ttl_secs * 1000,
        };
        return (await loadSearch()).searchFeeds(runtime, request, context);
      },
    };
  },
});
