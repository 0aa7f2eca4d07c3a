import type { Budget } from './budget.js';
import type { RunOptions } from './types.js';

/** What a run hands down with each tool call, for `delegate` and `report_to_parent`. */
export class Lineage {
  constructor(
    /** Tells this call from an equal one beside it. */
    readonly callId: string,
    readonly budget: Budget,
    readonly model: RunOptions['model'],
    /** How many more levels of sub-agents may follow. Absent in the top agent, whose `max_depth` decides. */
    readonly levelsLeft: number | undefined,
  ) {}
}

export const REPORT_TOOL = 'report_to_parent';
