import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { FILTER_OPS } from '../../engines/values/filter.js';
import { defineKind } from '../kind.js';
import { PAGING_ARGUMENTS } from './paging.js';

const NAMED_OPS = [...FILTER_OPS, 'in', 'range'];

const filter = z.strictObject({
  field: z.string().min(1).describe('`id`, `title`, `url`, or a field of the documents, dotted.'),
  op: z
    .string()
    .regex(
      new RegExp(`^(?:${NAMED_OPS.join('|')}|\\w+_m(?:in|ax))$`),
      `must be one of ${NAMED_OPS.join(', ')}, or end in _min or _max`,
    )
    .default('eq')
    .describe(
      'As in `state_tool`, or `in` a list. For a field such as `2-4`: `range` holds the number, `NAME_min` reaches up to it, `NAME_max` down to it.',
    ),
  param: z
    .string()
    .optional()
    .describe('The argument that holds the value. A call without it is not filtered. Default: the name of the field.'),
  value: z.unknown().optional().describe('A fixed value or, with `param`, the value of a call that gives none.'),
});

const config = z.strictObject({
  mode: z
    .enum(['search', 'search_grouped', 'get', 'list'])
    .default('search')
    .describe(
      '`search` gives chunks, `search_grouped` documents with their best chunks, `get` one whole document and `list` documents without text.',
    ),
  archive: z
    .strictObject({
      path: z.string().describe('The folder that `toolrig scrape` made.'),
      default_limit: z.int().min(1).default(10).describe('The results of a call that names no `limit`.'),
      chunks_per_document: z.int().min(1).default(2).describe('For `search_grouped`.'),
    })
    .describe('The archive to read.'),
  filters: z.array(filter).default([]).describe('Conditions that a document must all meet.'),
  sort: z
    .strictObject({
      field: z.string().min(1).describe('Documents without it come last.'),
      order: z.enum(['asc', 'desc']).default('asc').describe('The direction.'),
    })
    .optional()
    .describe('Orders results by a field instead of by relevance.'),
});

export type ArchiveConfig = z.output<typeof config>;

type Filter = ArchiveConfig['filters'][number];

const DESCRIPTIONS = {
  search: 'Search an archive for passages.',
  search_grouped: 'Search an archive for documents, with their best passages.',
  get: 'Read one document of an archive.',
  list: 'List the documents of an archive.',
};

/** A filter with only a fixed value reads no argument. */
const withParameter = (each: Filter): Filter =>
  each.value === undefined ? { ...each, param: each.param ?? each.field } : each;

function schemaOf({ op }: Filter): JsonSchema {
  if (op === 'in') return { type: 'array', items: { type: 'string' } };
  if (op === 'exists') return { type: 'boolean' };
  if (/^[gl]te?$/.test(op)) return { type: ['number', 'string'] };
  return { type: /_m(?:in|ax)$|^range$/.test(op) ? 'number' : 'string' };
}

export const archiveTool = defineKind({
  summary: 'Searches, lists or reads a local archive that `toolrig scrape` built.',
  config,
  create(settings, { runtime, resolve, declared }) {
    const { mode } = settings;
    const filters = settings.filters.map(withParameter);
    const filterArguments = Object.fromEntries(
      filters.flatMap((each) => (each.param ? [[each.param, schemaOf(each)]] : [])),
    );
    const query = mode === 'list' ? undefined : { query: { type: 'string' } };
    const byId = objectSchema({ id: { type: 'string', description: "The document's id or URL" } }, ['id']);
    const folder = resolve(settings.archive.path);
    const load = lazy(
      async () => new (await import('./archive-calls.js')).ArchiveCalls(runtime, folder, { ...settings, filters }),
    );
    const ownArguments = declared.parameters?.properties ? objectSchema({}) : byId;
    return {
      description: DESCRIPTIONS[mode],
      inputSchema: mode === 'get' ? ownArguments : objectSchema({ ...query, ...filterArguments, ...PAGING_ARGUMENTS }),
      effect: 'read',
      openWorld: false,
      run: async (args) => (mode === 'get' ? (await load()).get(args) : (await load()).search(args)),
    };
  },
});
