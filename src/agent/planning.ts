import type { Tool } from '../core/tool.js';

const LONG_PROMPT_CHARS = 160;
const PLANNING_WORDS = /plan|build|create|design|investigate|analyze|research|system|architecture|workflow/i;

export const PLANNER = 'plan_task';

interface Planning {
  auto_plan?: boolean;
  replan_interval?: number;
}

/** The planner's own config, which may overrule the agent file. */
export const planningOf = (planner: Tool): Planning => (planner as { planning?: Planning }).planning ?? {};

export const callsForPlan = (prompt: string): boolean =>
  prompt.length >= LONG_PROMPT_CHARS || PLANNING_WORDS.test(prompt);
