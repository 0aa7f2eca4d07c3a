import { ToolError } from '../core/errors.js';
import type { Usage } from './types.js';

export interface Spent {
  turns: number;
  usage: Usage;
}

export const nothingSpent = (): Spent => ({ turns: 0, usage: { input_tokens: 0, output_tokens: 0, total_tokens: 0 } });

/** The turns and tokens of one run. What a sub-agent spends also counts against every run above it. */
export class Budget {
  constructor(
    private readonly spent: Spent,
    private readonly limits: { turns: number; tokens?: number },
    private readonly parent?: Budget,
  ) {}

  /** Counts a turn before it is taken, so that parallel sub-agents cannot pass the limit together. Throws if none is left. */
  takeTurn(): void {
    const { spent, limits } = this;
    if (spent.turns >= limits.turns)
      throw new ToolError(
        'max_turns',
        `The run reached its limit of ${limits.turns} turns.`,
        'Raise `max_turns`, or resume it.',
      );
    if (limits.tokens !== undefined && spent.usage.total_tokens >= limits.tokens)
      throw new ToolError(
        'max_tokens',
        `The run reached its limit of ${limits.tokens} tokens.`,
        'Raise `max_tokens`, or resume it.',
      );
    this.parent?.takeTurn();
    spent.turns++;
  }

  add(used: Usage): void {
    const { usage } = this.spent;
    usage.input_tokens += used.input_tokens;
    usage.output_tokens += used.output_tokens;
    usage.total_tokens += used.total_tokens;
    if (used.estimated) usage.estimated = true;
    this.parent?.add(used);
  }
}
