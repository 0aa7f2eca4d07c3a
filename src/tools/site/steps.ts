import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { stringifyJson, toText } from '../../core/json.js';
import type { Extract } from '../../engines/extract/fields.js';
import type { RequestPlan } from '../../engines/rest/plan.js';
import type { Scope } from '../../engines/template/scope.js';
import type { Render } from '../../engines/template/tree.js';

/** One request, or one for each item of a list. */
export interface Step {
  name: string;
  request: RequestPlan;
  isWrite: boolean;
  when: Render | undefined;
  forEach: Render | undefined;
  extract: Extract<Record<string, unknown>> | undefined;
}

type Perform = (step: Step, scope: Scope) => Promise<unknown>;

const MAX_ITEMS = 100;
const PARALLEL_READS = 5;

const holds = (condition: unknown): boolean => !['', 'false', '0', '[]', '{}'].includes(toText(condition).trim());

/** The requests of a call that makes several. It remembers its writes, which a later failure does not undo. */
export class Steps {
  readonly values: Record<string, unknown> = {};
  private readonly written: string[] = [];

  constructor(private readonly perform: Perform) {}

  async run(step: Step, scope: Scope): Promise<unknown> {
    const { when, forEach } = step;
    if (when && !holds(await scope.settle(() => when(scope)))) return undefined;
    if (!forEach) return this.performOnce(step, scope);
    const items = (await scope.settle(() => forEach(scope))) ?? [];
    if (!Array.isArray(items) || items.length > MAX_ITEMS) {
      const message = `\`for_each\` needs a list of at most ${MAX_ITEMS} items.`;
      throw new ToolError('invalid_arguments', message, 'Ask for fewer at once.');
    }
    const results: unknown[] = [];
    const together = step.isWrite ? 1 : PARALLEL_READS;
    for (let start = 0; start < items.length; start += together) {
      const batch = items.slice(start, start + together);
      const sent = batch.map((item, offset) => this.performOnce(step, scope.with({ item, index: start + offset })));
      results.push(...(await Promise.all(sent)));
    }
    return results;
  }

  /** `error`, with word of what had been written before it. */
  withWhatWasDone(error: unknown): unknown {
    if (this.written.length === 0 || !(error instanceof ToolError)) return error;
    const done = ['These earlier requests of the call took effect:', outside(this.written.join('\n'))];
    const hint = `${error.hint} A repeat would make the earlier requests again.`;
    return new ToolError(error.code, error.message, hint, {
      ...error.extras,
      detail: [error.extras.detail ?? [], done].flat(),
    });
  }

  private async performOnce(step: Step, scope: Scope): Promise<unknown> {
    const value = await this.perform(step, scope);
    if (step.isWrite) this.written.push(`${step.name}: ${stringifyJson(value)}`);
    return value;
  }
}
