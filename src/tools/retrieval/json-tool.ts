import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { objectSchema } from '../../core/tool.js';
import { Templates } from '../../engines/template/template.js';
import { compileTree } from '../../engines/template/tree.js';
import { localeSchema } from '../../engines/values/locale.js';
import { defineKind } from '../kind.js';
import { PAGING_ARGUMENTS } from './paging.js';

const oneOrMore = z.union([z.string(), z.array(z.string()).min(1)]);

const search = z.strictObject({
  paths: oneOrMore
    .default('')
    .describe(
      'Where the items are: dotted paths, which are templates and in which `*` is every key. Default: the whole file.',
    ),
  field: oneOrMore.optional().describe('The field or fields of an item that are matched. Default: all its values.'),
  query_param: z.string().default('query').describe('The argument that holds what to look for.'),
  mode: z
    .enum(['contains', 'exact', 'equals', 'prefix', 'starts_with', 'words'])
    .default('contains')
    .describe('How to match, without regard to case. `words` asks for every word, in any order and form.'),
  limit: z.int().min(1).default(20).describe('The items of a call that names no `limit`.'),
  dedupe_by: z.string().optional().describe('Of the items that agree in this field, only the first is kept.'),
  source_field: z
    .string()
    .optional()
    .describe('Adds a field of this name that holds the top-level key under which the item was found.'),
});

export type JsonSearchConfig = z.output<typeof search>;

const config = z.strictObject({
  data_file: z.string().describe('A JSON, JSON-lines or CSV file. It is read again when it changes.'),
  locale: localeSchema.optional(),
  search: search.prefault({}).describe('What to search, and how.'),
  computed: z
    .record(z.string(), z.unknown())
    .default({})
    .describe('Fields added to each result: templates over `item` and the arguments.'),
});

export const jsonTool = defineKind({
  summary: 'Searches the items of a JSON file.',
  config,
  create({ data_file, locale, search: settings, computed }, { runtime, resolve }) {
    const templates = new Templates(runtime.secrets);
    const paths = [settings.paths]
      .flat()
      .map((path, at) => templates.compile(path, ['search', 'paths', at], { inPieces: true }));
    const compute = compileTree(templates, computed, ['computed']);
    const file = resolve(data_file);
    const loadSearch = lazy(
      async () => new (await import('./json-search.js')).JsonSearch({ ...settings, file, locale, paths, compute }),
    );
    return {
      description: 'Search a list of items.',
      inputSchema: objectSchema({ [settings.query_param]: { type: 'string' }, ...PAGING_ARGUMENTS }),
      effect: 'read',
      openWorld: false,
      run: async (args) => ({ data: await (await loadSearch()).run(args) }),
    };
  },
});
