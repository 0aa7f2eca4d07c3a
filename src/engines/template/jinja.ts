import type { Environment } from 'minijinja-js';
import { messageOf } from '../../core/errors.js';
import { ExactNumber, isRecord } from '../../core/json.js';
import { requirePackage } from '../package.js';

const FUEL = 2_000_000;
const MAX_INT64 = 2n ** 63n;

type Callback = (...args: unknown[]) => unknown;

/** MiniJinja reads `undefined` as none, which counts as defined, and knows nothing of our numbers. */
function toJinja(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toJinja);
  if (value instanceof ExactNumber) return /^-?\d+$/.test(value.text) ? toJinja(BigInt(value.text)) : value.toJSON();
  if (typeof value === 'bigint') return value < MAX_INT64 && value >= -MAX_INT64 ? value : String(value);
  if (!isRecord(value)) return value;
  const defined = Object.entries(value).filter(([, item]) => item !== undefined);
  return Object.fromEntries(defined.map(([key, item]) => [key, toJinja(item)]));
}

function fromJinja(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(fromJinja);
  return value instanceof Map ? Object.fromEntries([...value].map(([key, item]) => [key, fromJinja(item)])) : value;
}

/** One MiniJinja environment, with callbacks that may throw. */
export class Jinja {
  private readonly environment: Environment;
  private readonly names = new Map<string, string>();
  private thrown: { error: unknown } | undefined;

  constructor(filters: Readonly<Record<string, Callback>>, functions: Readonly<Record<string, Callback>>) {
    const library: typeof import('minijinja-js') = requirePackage('minijinja-js');
    this.environment = new library.Environment();
    this.environment.undefinedBehavior = 'chainable';
    this.environment.keepTrailingNewline = true;
    this.environment.fuel = FUEL;
    this.environment.enablePyCompat();
    for (const [name, filter] of Object.entries(filters)) this.environment.addFilter(name, this.guarded(filter));
    for (const [name, callback] of Object.entries(functions)) this.environment.addGlobal(name, this.guarded(callback));
  }

  /** Compiles `source`, and returns the name to render it by. */
  add(source: string): string {
    const name = this.names.get(source) ?? `t${this.names.size}`;
    if (!this.names.has(source)) this.translatingErrors(() => this.environment.addTemplate(name, source));
    this.names.set(source, name);
    return name;
  }

  hasFilter(name: string): boolean {
    return this.environment.evalExpr('name is filter', { name });
  }

  render(name: string, variables: Record<string, unknown>): string {
    return this.translatingErrors(() => this.environment.renderTemplate(name, toJinja(variables)));
  }

  /** An exception inside a callback would kill the WebAssembly module, so it is held until the render has ended. */
  private guarded(callback: Callback): Callback {
    return (...args) => {
      try {
        return this.thrown ? null : toJinja(callback(...args.map(fromJinja)));
      } catch (error) {
        this.thrown = { error };
        return null;
      }
    };
  }

  private translatingErrors<T>(work: () => T): T {
    let result: T | undefined;
    try {
      result = work();
    } catch (error) {
      this.thrown ??= { error: new SyntaxError(messageOf(error).replace(/ \(in t\d+:\d+\).*/s, '')) };
    }
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown.error;
    return result as T;
  }
}
