import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

export const useTool = defineKind({
  summary: 'Calls any other tool by name, listed or not.',
  config: z.strictObject({}),
  create: () => ({
    description: 'Call any tool, listed or not.',
    inputSchema: objectSchema({ name: { type: 'string' }, arguments: { type: 'object' } }, ['name']),
    effect: 'write',
    // The inner call has its own approval, deadline and entry in the log.
    approval: 'never',
    timeoutSecs: Number.POSITIVE_INFINITY,
    privateArguments: ['arguments'],
    run: (args, context) => context.call(args.name as string, args.arguments),
  }),
});
