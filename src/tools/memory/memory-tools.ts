import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { defineTool, objectSchema, type ToolContext } from '../../core/tool.js';
import type { Fact, Memory } from '../../engines/memory/memory.js';
import { defineKind } from '../kind.js';

const MAX_LISTED_FACTS = 200;
const MAX_LISTED_VALUE_CHARS = 100;
const TEXT = { type: 'string' };

const engine = lazy(() => import('../../engines/memory/memory.js'));
const ranking = lazy(() => import('../../engines/memory/recall.js'));

/** The later pages of a result, and its `data`, may wait in the store unencrypted. So these are never paged, and `data` has no values. */
const UNCUT = { effect: 'read', openWorld: false, maxResultChars: Number.POSITIVE_INFINITY } as const;

async function listing(facts: readonly Fact[], maxValueChars?: number): Promise<{ content: string[]; data: object }> {
  const { describeFact } = await engine();
  return {
    content: facts.map((fact) => describeFact(fact, maxValueChars)),
    data: { keys: facts.map(({ key }) => key) },
  };
}

export const memoryTools = defineKind({
  summary:
    'Facts about the user, for forms: `memory_remember`, `memory_recall`, `memory_list` and `memory_forget`. They need the `memory` setting.',
  config: z.strictObject({}),
  create(_config, { runtime }) {
    const open = async (context: ToolContext): Promise<Memory> =>
      (await engine()).Memory.open(runtime, context.user, context);
    return [
      defineTool<Fact>({
        name: 'memory_remember',
        description: 'Save a fact about the user for future forms. Secrets are refused.',
        inputSchema: objectSchema(
          { key: TEXT, value: {}, description: TEXT, autocomplete: { ...TEXT, description: 'HTML token' } },
          ['key', 'value'],
        ),
        openWorld: false,
        privateArguments: ['key', 'value', 'description'],
        async run({ key, value, description, autocomplete }, context) {
          const replaced = await (await open(context)).remember({ key, value, description, autocomplete });
          return `${replaced ? 'Updated' : 'Saved'} ${key.trim()}. Fill it in as {{fact:${key.trim()}}}.`;
        },
      }),
      defineTool<{ query: string; limit: number }>({
        name: 'memory_recall',
        description: 'Search saved facts.',
        inputSchema: objectSchema({ query: TEXT, limit: { type: 'integer', default: 5, minimum: 1 } }, ['query']),
        ...UNCUT,
        privateArguments: ['query'],
        async run({ query, limit }, context) {
          const found = await (await ranking()).recall(runtime, await (await open(context)).facts(), query, context);
          return found.length === 0
            ? 'No saved fact matches. memory_list shows them all.'
            : listing(found.slice(0, limit));
        },
      }),
      defineTool({
        name: 'memory_list',
        description: 'List saved facts.',
        ...UNCUT,
        async run(_args, context) {
          const facts = await (await open(context)).facts();
          if (facts.length === 0) return 'No facts are saved.';
          const { content, data } = await listing(facts.slice(0, MAX_LISTED_FACTS), MAX_LISTED_VALUE_CHARS);
          if (content.some((line) => line.includes('…'))) content.push('memory_recall gives a long value whole.');
          if (facts.length > MAX_LISTED_FACTS)
            content.push(`${facts.length - MAX_LISTED_FACTS} more are saved: search them with memory_recall.`);
          return { content, data };
        },
      }),
      defineTool<{ key: string }>({
        name: 'memory_forget',
        description: 'Delete a saved fact.',
        inputSchema: objectSchema({ key: TEXT }, ['key']),
        effect: 'destructive',
        openWorld: false,
        privateArguments: ['key'],
        async run({ key }, context) {
          const memory = await open(context);
          if (await memory.forget(key)) return `Forgot ${key}.`;
          throw (await engine()).unknownFact(key, await memory.facts());
        },
      }),
    ];
  },
});
