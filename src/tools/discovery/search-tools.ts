import * as z from 'zod';
import { stringifyJson } from '../../core/json.js';
import { objectSchema, type Tool } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { loadRanking } from './tool-search.js';

const MAX_MATCHES = 8;

function argumentNames({ inputSchema: { properties = {}, required = [] } }: Tool): string {
  return Object.keys(properties)
    .map((name) => (required.includes(name) ? name : `${name}?`))
    .join(', ');
}

const DETAILS = {
  names: (tools: readonly Tool[]): string => tools.map(({ name }) => name).join(', '),
  brief: (tools: readonly Tool[]): string =>
    tools.map((tool) => `${tool.name}(${argumentNames(tool)}): ${tool.description.split('\n', 1)[0]}`).join('\n'),
  full: (tools: readonly Tool[]): string =>
    tools
      .map(({ name, description, inputSchema }) => `${name}: ${description}\n${stringifyJson(inputSchema)}`)
      .join('\n'),
};

export const searchTools = defineKind({
  summary: 'Lists or finds tools, listed or not, as names, one line each or whole schemas.',
  config: z.strictObject({}),
  create: (_config, { runtime }) => ({
    description: 'Find tools, also unlisted ones.',
    inputSchema: objectSchema({ query: { type: 'string' }, detail: { enum: Object.keys(DETAILS) } }),
    effect: 'read',
    async run(args, context) {
      const { query = '', detail = 'brief' } = args as { query?: string; detail?: keyof typeof DETAILS };
      const ranking = query.trim()
        ? await runtime.use((await loadRanking()).toolRanker).rank(query, MAX_MATCHES + 1, 'search_tools', context)
        : undefined;
      const tools = ranking?.matches.slice(0, MAX_MATCHES).map(({ tool }) => tool) ?? context.tools();
      const more =
        (ranking?.matches.length ?? 0) > MAX_MATCHES ? `[The best ${MAX_MATCHES}. Leave out query to list all.]` : '';
      return {
        content: [DETAILS[detail](tools) || 'No tool matches. Leave out query to list all.', more, ranking?.note ?? ''],
        data: {
          tools: tools.map(({ name, description, inputSchema }) => ({
            name,
            description,
            ...(detail === 'full' && { inputSchema }),
          })),
        },
      };
    },
  }),
});
