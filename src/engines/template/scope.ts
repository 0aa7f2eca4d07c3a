import { ToolError } from '../../core/errors.js';
import { merged } from '../../core/merged.js';
import type { Arguments } from '../../core/tool.js';

export type StateReader = (scope: string, key: string) => Promise<unknown>;

const MAX_STATE_ROUNDS = 8;

/** What the templates of one call can see. */
export class Scope {
  /** `state()` values by scope and key. Derived scopes share them. */
  private state: { known: Map<string, unknown>; wanted: [string, string][] } = { known: new Map(), wanted: [] };

  constructor(
    readonly variables: Record<string, unknown>,
    private readonly readState?: StateReader,
  ) {}

  /** Each argument stands under its own name and under `input`. */
  static of(args: Arguments, readState?: StateReader): Scope {
    return new Scope(merged(args, { input: args }), readState);
  }

  with(more: Record<string, unknown>): Scope {
    const scope = new Scope(merged(this.variables, more), this.readState);
    scope.state = this.state;
    return scope;
  }

  stateValue(scope: string, key: string): unknown {
    if (!this.readState)
      throw new ToolError('template_error', 'state() cannot be used here.', 'Remove it from this template.');
    const id = JSON.stringify([scope, key]);
    if (!this.state.known.has(id)) this.state.wanted.push([scope, key]);
    return this.state.known.get(id);
  }

  /** Rendering cannot wait for the store, so `render` runs again once the state that it asked for has been read. */
  async settle<T>(render: () => T): Promise<T> {
    const { known, wanted } = this.state;
    for (let round = 0; round < MAX_STATE_ROUNDS; round++) {
      try {
        const rendered = render();
        if (wanted.length === 0) return rendered;
      } catch (error) {
        if (wanted.length === 0) throw error;
      }
      for (const [scope, key] of wanted.splice(0))
        known.set(JSON.stringify([scope, key]), await this.readState?.(scope, key));
    }
    throw new ToolError('template_error', 'state() calls depend on each other too deeply.', 'Simplify the template.');
  }
}
