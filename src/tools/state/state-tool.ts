import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { stringifyJson } from '../../core/json.js';
import { objectSchema } from '../../core/tool.js';
import { MAX_MEMBERS_READ, ScopedState, STATE_SCOPES } from '../../engines/state.js';
import { compileFilter, filterSchema } from '../../engines/values/filter.js';
import { defineKind } from '../kind.js';
import { OPERATIONS, type Operation } from './operations.js';

const MAX_VALUE_CHARS = 1024 * 1024;

const config = z.strictObject({
  op: z
    .enum(['keys', ...(Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[])])
    .describe('The one operation that this tool does.'),
  scope: z
    .enum(STATE_SCOPES)
    .default('session')
    .describe('Who shares the value. `template` is another spelling of `agent`.'),
  key: z.coerce.string().optional().describe('Where the value is kept. Without it, the model gives a `key` argument.'),
  filter: filterSchema.optional().describe('Keeps only the matching items when a collection is read.'),
});

export const stateTool = defineKind({
  summary: 'One operation on a stored value, counter, list, set or map.',
  config,
  create({ op, scope, key, filter }, { runtime, declared }) {
    const matches = filter ? compileFilter(filter) : () => true;
    if (op === 'keys') {
      return {
        description: 'Lists the stored keys.',
        effect: 'read',
        openWorld: false,
        async run(_args, context) {
          const keys = (await new ScopedState(runtime.store, scope, context).keys()).filter(matches);
          const more = keys.length > MAX_MEMBERS_READ && { size: keys.length, has_more: true };
          return { data: { value: keys.slice(0, MAX_MEMBERS_READ), ...more } };
        },
      };
    }
    const operation: Operation = OPERATIONS[op];
    // A counter whose step the operator has named otherwise needs no `by` beside it.
    const hasOwnStep =
      operation.properties?.by && ['amount', 'value'].some((name) => declared.parameters?.properties?.[name]);
    const keyArgument = key === undefined ? { key: { type: 'string' } } : undefined;
    return {
      description: operation.summary,
      inputSchema: objectSchema({ ...keyArgument, ...(hasOwnStep ? {} : operation.properties) }, [
        ...Object.keys(keyArgument ?? {}),
        ...(operation.required ?? []),
      ]),
      effect: operation.effect,
      openWorld: false,
      async run(args, context) {
        if (stringifyJson(args.value).length > MAX_VALUE_CHARS)
          throw new ToolError('too_large', 'The value is over 1 MB.', 'Store it in parts.');
        const state = new ScopedState(runtime.store, scope, context);
        return { data: await state.withCell(key ?? String(args.key), (cell) => operation.run(cell, args, matches)) };
      },
    };
  },
});
