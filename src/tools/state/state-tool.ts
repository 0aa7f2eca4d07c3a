import * as z from 'zod';
import { ConfigMistake, ToolError } from '../../core/errors.js';
import { stringifyJson } from '../../core/json.js';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { MAX_MEMBERS_READ, ScopedState, STATE_SCOPES } from '../../engines/state.js';
import { compileFilter, filterSchema } from '../../engines/values/filter.js';
import { defineKind } from '../kind.js';
import { OPERATIONS, type Operation, WINDOW } from './operations.js';

const MAX_VALUE_CHARS = 1024 * 1024;
/** A longer value that the model has just given is not sent back to it. */
const MAX_ECHOED_CHARS = 200;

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

/** The argument that holds a counter's step: the operator's own number, whatever they call it. */
function stepNameIn(declared: Record<string, JsonSchema> = {}): string | undefined {
  const isStep = (name: string): boolean =>
    name !== 'key' && (/^(?:by|amount|value)$/.test(name) || /^(?:integer|number)$/.test(String(declared[name]?.type)));
  return 'by' in declared ? 'by' : Object.keys(declared).find(isStep);
}

export const stateTool = defineKind({
  summary: 'One operation on a stored value, counter, list, set or map.',
  config,
  create({ op, scope, key, filter }, { runtime, declared }) {
    const matches = filter ? compileFilter(filter) : () => true;
    if (op === 'keys') {
      return {
        description: 'Lists the stored keys.',
        inputSchema: objectSchema({ offset: WINDOW.offset }),
        effect: 'read',
        openWorld: false,
        async run(args, context) {
          const keys = (await new ScopedState(runtime.store, scope, context).keys()).filter(matches);
          const start = Number(args.offset ?? 0);
          const end = start + MAX_MEMBERS_READ;
          const more = keys.length > end && { size: keys.length, has_more: true, next_offset: end };
          return { data: { value: keys.slice(start, end), ...more } };
        },
      };
    }
    const operation: Operation = OPERATIONS[op];
    if (filter && operation.effect === 'destructive')
      throw new ConfigMistake(['filter'], `A filter narrows only what is read, not what \`${op}\` does.`, 'Remove it.');
    if (key?.includes('{{'))
      throw new ConfigMistake(
        ['key'],
        'A key is not a template.',
        'Leave it out, and the model gives a `key` argument.',
      );
    const ownStep = operation.properties?.by && stepNameIn(declared.parameters?.properties);
    const keyArgument = key === undefined ? { key: { type: 'string' } } : undefined;
    return {
      description: operation.summary,
      inputSchema: objectSchema({ ...keyArgument, ...(ownStep ? {} : operation.properties) }, [
        ...Object.keys(keyArgument ?? {}),
        ...(operation.required ?? []),
      ]),
      effect: operation.effect,
      openWorld: false,
      async run(given, context) {
        const givenChars = stringifyJson(given.value).length;
        if (givenChars > MAX_VALUE_CHARS)
          throw new ToolError('too_large', 'The value is over 1 MB.', 'Store it in parts.');
        const args = ownStep ? { ...given, by: given[ownStep] } : given;
        const state = new ScopedState(runtime.store, scope, context);
        const data = await state.withCell(key ?? String(args.key), (cell) => operation.run(cell, args, matches));
        const { value, ...details } = data;
        const isLongEcho = value === given.value && givenChars > MAX_ECHOED_CHARS;
        return isLongEcho ? { content: stringifyJson({ stored: true, ...details }), data } : { data };
      },
    };
  },
});
