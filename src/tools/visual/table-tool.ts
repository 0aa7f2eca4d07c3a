import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { drawn } from '../../engines/visual/app.js';
import { defineKind } from '../kind.js';
import { dataArgument, dataKeys, dataOf } from './input.js';
import { summarizer, summaryKey } from './summary.js';

const column = z.strictObject({
  key: z.string().describe('The field of each row; dotted for a nested one.'),
  title: z.string().optional().describe('The heading. Default: the key.'),
  align: z.enum(['left', 'center', 'right']).optional().describe('Default: right for numbers.'),
  decimals: z.int().min(0).max(20).optional().describe('The digits shown after the point.'),
});

const options = z.strictObject({
  sortable: z.boolean().optional().describe('Sorts on a click on a heading. Default: true.'),
  searchable: z.boolean().optional().describe('Shows a search box. Default: above 10 rows.'),
  paged: z.boolean().optional().describe('Shows a page at a time. Default: true; always so above 500 rows.'),
  page_size: z.int().min(1).max(500).optional().describe('The rows of a page. Default: 15.'),
});

const config = z.strictObject({
  ...dataKeys,
  summary: summaryKey,
  title: z.string().optional().describe('Shown above the table.'),
  columns: z
    .array(z.union([column, z.string().transform((key) => ({ key }))]))
    .min(1)
    .optional()
    .describe('The columns to show. Default: all.'),
  options: options.optional().describe('How the table behaves where it is interactive.'),
});

export const tableTool = defineKind({
  summary: 'A table of fixed data, or of rows given in the call.',
  config,
  async create(settings, host) {
    const load = dataOf(settings, host);
    const summarize = await summarizer(settings.summary, host);
    const keys = settings.columns?.map(({ key }) => key).join(', ');
    return {
      ...drawn(host.runtime),
      description: 'Shows a table to the user.',
      inputSchema: objectSchema({ data: dataArgument(keys ? `Rows with ${keys}` : 'Rows') }),
      effect: 'read',
      openWorld: false,
      async run(args) {
        const [input, { namesIn, rowsIn, Sheet }, { columnsIn, tableOfSheet }] = await Promise.all([
          load(args.data),
          import('./rows.js'),
          import('./table.js'),
        ]);
        const { value, notes: read } = input;
        const columns = settings.columns ?? columnsIn(value);
        const own = value as { title?: unknown; columns?: unknown } | null;
        const sheet = new Sheet(rowsIn(value, own?.columns ?? columns), settings.locale, namesIn(input));
        const table = tableOfSheet(sheet, columns);
        const notes = [...read, ...table.notes];
        const title = settings.title ?? (typeof own?.title === 'string' ? own.title : undefined);
        const block = {
          ...table.block,
          title,
          options: { ...table.block.options, ...settings.options },
          note: notes.join(' ') || undefined,
        };
        return { content: [summarize(block, args), ...notes], data: { rows: block.rows }, visual: [block] };
      },
    };
  },
});
