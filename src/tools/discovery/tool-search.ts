import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { objectSchema, type Tool } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { shortSignatureOf, signatureOf } from './signature.js';

const MAX_QUERY_CHARS = 2000;
/** A runner-up with a longer signature shows only its required arguments in full. */
const LONG_SIGNATURE_CHARS = 1200;

export const loadRanking = lazy(() => import('./ranking.js'));

function describeMatch({ name, description, inputSchema }: Tool, place: number): string {
  const whole = signatureOf(inputSchema);
  const signature = place > 0 && whole.length > LONG_SIGNATURE_CHARS ? shortSignatureOf(inputSchema) : whole;
  return `${place + 1}. ${name}: ${description}\narguments: ${signature}`;
}

export const toolSearch = defineKind({
  summary: 'Finds the loaded tools that fit a request, with their arguments.',
  config: z.strictObject({
    max_limit: z.int().min(1).default(10).describe('The most matches that a call may ask for.'),
    default_limit: z.int().min(1).default(5).describe('The matches of a call that names no `limit`.'),
    token_bonus: z.number().optional().describe('Has no effect: ranking is by BM25.'),
  }),
  create({ max_limit, default_limit, token_bonus }, { runtime, warn }) {
    if (token_bonus !== undefined) warn(['token_bonus'], 'This key has no effect in Toolrig.');
    return {
      description: 'Find the tools for a task, with their arguments.',
      inputSchema: objectSchema(
        {
          query: { type: 'string', description: 'What you want to do, in plain words' },
          limit: { type: 'integer', description: `1-${max_limit}, default ${Math.min(default_limit, max_limit)}` },
        },
        ['query'],
      ),
      effect: 'read',
      openWorld: false,
      async run(args, context) {
        const query = (args.query as string).trim();
        if (query === '' || query.length > MAX_QUERY_CHARS)
          throw new ToolError(
            'invalid_arguments',
            `query must hold 1 to ${MAX_QUERY_CHARS} characters.`,
            'Say in a few words what you want to do.',
          );
        const limit = Math.min(Math.max(Number(args.limit) || default_limit, 1), max_limit);
        const ranking = await runtime.use((await loadRanking()).toolRanker).rank(query, limit, 'tool_search', context);
        const matches = ranking.matches.map(({ tool: { name, description }, score }) => ({
          name,
          description,
          score: Number(score.toFixed(4)),
        }));
        const total = context.tools().length;
        const found = ranking.matches.map(({ tool }, place) => describeMatch(tool, place));
        const none = `None of the ${total} tools matches. Try other words for the task or for the thing it acts on.`;
        return {
          content: [found.join('\n') || none, ranking.note],
          data: { matches },
          metadata: { query, limit, total_candidates: total, matches },
        };
      },
    };
  },
});
