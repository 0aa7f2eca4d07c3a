import * as z from 'zod';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { drawn } from '../../engines/visual/app.js';
import { CHART_TYPES } from '../../engines/visual/blocks.js';
import { defineKind } from '../kind.js';
import { dataArgument, dataKeys, dataOf } from './input.js';
import type { VisualizeArguments } from './visualize.js';

const [text, object] = [{ type: 'string' }, { type: 'object' }];

const oneOrMore = (item: JsonSchema, description: string, ...others: JsonSchema[]): JsonSchema => ({
  anyOf: [item, { type: 'array', items: item }, ...others],
  description,
});

const inputSchema = objectSchema({
  data: dataArgument('Rows, or CSV text'),
  source: {
    ...objectSchema({ tool: text, path: text }, ['tool']),
    description: "Instead of data: a tool's last result in this session",
  },
  filter: oneOrMore(object, '{field, op: eq|ne|gt|gte|lt|lte|in|contains|prefix|exists, value}'),
  group_by: oneOrMore(text, 'A field; a second one splits the series'),
  aggregate: oneOrMore(object, '{count: true, sum|avg|min|max: [fields]}', text),
  sort: {
    anyOf: [text, object, { type: 'array', items: { anyOf: [text, object] } }],
    description: 'A field; "-field" descends',
  },
  limit: { type: 'integer', minimum: 1 },
  as: { type: 'string', enum: ['table', ...CHART_TYPES] },
  title: text,
  x: text,
  y: oneOrMore(text, 'The fields to draw'),
});

export const visualizeTool = defineKind({
  summary: "Filters, groups and sorts rows, or an earlier tool's result, and shows a table or a chart.",
  config: z.strictObject(dataKeys),
  create(settings, host) {
    const load = dataOf(settings, host);
    return {
      ...drawn(host.runtime),
      description: 'Filters, groups and sorts rows, and shows the user a table or a chart.',
      inputSchema,
      effect: 'read',
      openWorld: false,
      readsEarlierResults: true,
      async run(given, context) {
        const args = given as VisualizeArguments;
        const { earlierData, visualize } = await import('./visualize.js');
        const input =
          args.data === undefined && args.source ? await earlierData(args.source, context) : await load(args.data);
        return visualize(input, args, settings.locale);
      },
    };
  },
});
