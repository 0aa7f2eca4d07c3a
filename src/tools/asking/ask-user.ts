import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

const CHOICE = { anyOf: [{ type: 'string' }, objectSchema({ label: { type: 'string' } }, ['label'])] };

export const askUser = defineKind({
  summary: 'Pauses until a person answers a question.',
  config: z.strictObject({}),
  create: () => ({
    description:
      'Asks the user a question and waits for the answer. Use it when the task is ambiguous or the choice is theirs.',
    inputSchema: objectSchema(
      {
        question: { type: 'string', minLength: 1 },
        context: { type: 'string', description: 'Shown beside the question.' },
        options: { type: 'array', items: CHOICE, description: 'The choices. Leave out for a free answer.' },
      },
      ['question'],
    ),
    argumentAliases: { options: ['choices'] },
    effect: 'read',
    openWorld: false,
    async run({ question, context: background, options: given = [] }, context) {
      const options = (given as unknown[]).map((option) => (isRecord(option) ? option : { label: option }));
      const labels = [...new Set(options.map(({ label }) => toText(label)))];
      const payload = { question, context: background ?? '', options };
      const { approved, values } = await context.ask({
        kind: 'ask_user',
        message: [question, background].filter(Boolean).join('\n'),
        schema: objectSchema(
          { answer: { type: 'string', title: 'Answer', ...(labels.length > 0 && { enum: labels }) } },
          ['answer'],
        ),
        payload,
      });
      const answer = toText(values?.answer);
      if (!approved || answer === '')
        throw new ToolError(
          'denied',
          'The user gave no answer.',
          'Do not guess one; say what you need in order to go on.',
        );
      return {
        content: `The user answered: ${answer}`,
        data: { answer },
        metadata: { interactive: true, kind: 'ask_user', ...payload },
      };
    },
  }),
});
