import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

/** shipit-agent's outline, word for word: prompts written for it refer to these steps. */
const STEPS = [
  'Clarify the target output and inputs.',
  'Select the right tools and gather evidence.',
  'Execute the task in small verifiable steps.',
  'Verify the result against constraints.',
  'Return the final deliverable and note any residual risks.',
];

export const planTask = defineKind({
  summary: 'A fixed five-step outline for a goal. No model is called.',
  config: z.strictObject({
    auto_plan: z.boolean().optional().describe("Replaces the agent file's `auto_plan`."),
    replan_interval: z
      .int()
      .min(0)
      .default(0)
      .describe('A run that began with the outline gets it again every so many steps. 0 is never.'),
    prompt: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe('An outline of your own, one step a line, in place of the five.'),
  }),
  create: ({ prompt, ...planning }) => ({
    description: 'Gives an outline for a task of several steps, to fill in before you start.',
    inputSchema: objectSchema(
      {
        goal: { type: 'string', minLength: 1, description: 'The desired end state.' },
        constraints: { type: 'array', items: { type: 'string' } },
      },
      ['goal'],
    ),
    effect: 'read',
    openWorld: false,
    planning,
    run(args) {
      const { goal, constraints = [] } = args as { goal: string; constraints?: string[] };
      const steps = prompt?.split(/\s*\n\s*/).map((line) => line.replace(/^(?:\d+[.)]|[-*]) +/, '')) ?? STEPS;
      const limits =
        constraints.length > 0 ? ['Constraints:', ...constraints.map((constraint) => `- ${constraint}`)] : [];
      return {
        content: [`Goal: ${goal}`, 'Plan:', ...steps.map((step, index) => `${index + 1}. ${step}`), ...limits],
        data: { goal, steps, constraints },
      };
    },
  }),
});
