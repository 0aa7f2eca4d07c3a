import type { Tool } from '../core/tool.js';

const LONG_PROMPT_CHARS = 160;
const PLANNING_WORDS = /plan|build|create|design|investigate|analyze|research|system|architecture|workflow/i;

export const PLANNER = 'plan_task';

/** The planner's own config may overrule the agent file. */
export const autoPlanOf = (planner: Tool): boolean | undefined => (planner as { autoPlan?: boolean }).autoPlan;

export const callsForPlan = (prompt: string): boolean =>
  prompt.length >= LONG_PROMPT_CHARS || PLANNING_WORDS.test(prompt);
