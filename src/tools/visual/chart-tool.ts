import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { drawn } from '../../engines/visual/app.js';
import { CHART_TYPES } from '../../engines/visual/blocks.js';
import { defineKind } from '../kind.js';
import { dataArgument, dataKeys, dataOf } from './input.js';
import { summarizer, summaryKey } from './summary.js';

const config = z.strictObject({
  ...dataKeys,
  summary: summaryKey,
  type: z.enum(CHART_TYPES).default('bar').describe('The kind of chart, where the data names none.'),
  title: z.string().optional().describe('The title, where the data gives none.'),
  x: z.string().optional().describe('For rows, the column along the axis. Default: the first that holds no numbers.'),
  y: z
    .union([z.array(z.string()).min(1), z.string().transform((name) => [name])])
    .optional()
    .describe('For rows, the columns to draw. Default: those that hold numbers.'),
  stacked: z.boolean().optional().describe('Stacks the series.'),
});

export const chartTool = defineKind({
  summary: 'A chart of fixed data, or of data given in the call.',
  config,
  async create(settings, host) {
    const { type, title, x, y, stacked, locale } = settings;
    const load = dataOf(settings, host);
    const summarize = await summarizer(settings.summary, host);
    return {
      ...drawn(host.runtime),
      description: 'Shows a chart to the user.',
      inputSchema: objectSchema({
        data: dataArgument(`{type: ${CHART_TYPES.join('|')}, title, labels, series: [{name, data}]}`),
      }),
      effect: 'read',
      openWorld: false,
      async run(args) {
        const [input, { chartOf }] = await Promise.all([load(args.data), import('./chart.js')]);
        const { notes } = input;
        const made = chartOf(input, type, { x, y }, locale);
        const block = {
          ...made,
          title: made.title ?? title,
          stacked: made.stacked ?? stacked,
          note: notes.join(' ') || undefined,
        };
        const data = { type: block.chart_type, title: block.title, labels: block.labels, series: block.series };
        return { content: [summarize(block, args), ...notes], data, visual: [block] };
      },
    };
  },
});
