import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import {
  defineTool,
  type JsonSchema,
  objectSchema,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from '../../core/tool.js';
import type { Runtime } from '../../engines/runtime.js';
import { defineKind } from '../kind.js';

type Run<Args> = (runtime: Runtime, args: Args, context: ToolContext) => Promise<ToolOutput>;

const reading = lazy(() => import('./read.js'));
const citing = lazy(() => import('./cite.js'));
const listing = lazy(() => import('./extract.js'));

const string = { type: 'string' };
const integer = { type: 'integer' };
const boolean = { type: 'boolean' };

function researchTools(runtime: Runtime): Tool[] {
  const tool = <Args>(
    name: string,
    description: string,
    inputSchema: JsonSchema,
    load: () => Promise<Run<Args>>,
  ): Tool =>
    defineTool<Args>({
      name,
      description,
      inputSchema,
      effect: 'read',
      run: async (args, context) => (await load())(runtime, args, context),
    });
  const read = tool(
    'read',
    'Read a page or PDF (url, else the current page) as Markdown. With query: only the k best passages.',
    objectSchema({ url: string, query: string, k: integer, max_chars: integer }),
    async () => (await reading()).read,
  );
  return [
    // It bounds its own text, at up to 60,000 characters.
    { ...read, maxResultChars: 64_000 },
    tool(
      'cite',
      'Verify a quote against a page you read; returns its exact words and a link. "..." skips text.',
      objectSchema({ url: string, quote: string }, ['url', 'quote']),
      async () => (await citing()).cite,
    ),
    tool(
      'evidence',
      'List verified and stale citations, pages read and gaps. Call before answering.',
      objectSchema({}),
      async () => (await citing()).evidence,
    ),
    tool(
      'open_many',
      'Read up to 10 URLs; the k best passages of each for query. force: read again.',
      objectSchema({ urls: { type: 'array', items: string }, query: string, k: integer, force: boolean }, ['urls']),
      async () => (await reading()).openMany,
    ),
    tool(
      'extract',
      'Rows of the current page\'s tables or card lists. where: "a|b" keeps rows with any term. select: columns.',
      objectSchema(
        {
          kind: { type: 'string', enum: ['tables', 'lists'] },
          max_rows: integer,
          where: string,
          select: { type: 'array', items: string },
          url: string,
        },
        ['kind'],
      ),
      async () => (await listing()).extract,
    ),
    tool(
      'links',
      'Links of the current page. where: "a|b" in text, URL or context.',
      objectSchema({
        same_origin: boolean,
        text_contains: string,
        href_contains: string,
        limit: integer,
        where: string,
        url: string,
      }),
      async () => (await listing()).links,
    ),
  ];
}

export const research = defineKind({
  summary: 'Reading with verified quotes: `read`, `cite`, `evidence`, `open_many`, `extract` and `links`.',
  config: z.strictObject({}),
  create: (_config, { runtime }) => researchTools(runtime),
});
