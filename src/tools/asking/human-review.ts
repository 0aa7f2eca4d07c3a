import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

export const humanReview = defineKind({
  summary: 'Pauses until a person approves or refuses what the model is about to do.',
  config: z.strictObject({}),
  create: () => ({
    description: 'Asks a person to approve a risky step, and waits. Take the step only after they have approved.',
    inputSchema: objectSchema(
      {
        summary: { type: 'string', minLength: 1, description: 'What you are about to do, in one sentence.' },
        details: { type: 'string' },
        preview: { type: 'string', description: 'The text or data that would be sent.' },
        risk: { type: 'string', enum: ['low', 'medium', 'high'] },
      },
      ['summary'],
    ),
    effect: 'read',
    openWorld: false,
    async run(payload, context) {
      const { summary, details, preview, risk } = payload;
      const message = [summary, risk && `Risk: ${risk}`, details, preview].filter(Boolean).join('\n');
      const { approved } = await context.ask({ kind: 'human_review', message, payload });
      const outcome = { data: { approved }, metadata: { interactive: true, kind: 'human_review', ...payload } };
      if (!approved)
        throw new ToolError(
          'denied',
          'The reviewer refused.',
          'Do not take this step; ask the user what they want.',
          outcome,
        );
      return { content: 'The reviewer approved.', ...outcome };
    },
  }),
});
