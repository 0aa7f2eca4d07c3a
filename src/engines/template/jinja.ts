import type { Environment } from 'minijinja-js';
import { messageOf } from '../../core/errors.js';
import { ExactNumber, isRecord } from '../../core/json.js';
import { instantiateJinja, type JinjaModule } from './jinja-module.js';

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

let instance: JinjaModule | undefined;

/** One MiniJinja environment, with callbacks that may throw. */
export class Jinja {
  private built: { on: JinjaModule; environment: Environment } | undefined;
  private readonly names = new Map<string, string>();
  private thrown: { error: unknown } | undefined;

  constructor(
    private readonly filters: Readonly<Record<string, Callback>>,
    private readonly functions: Readonly<Record<string, Callback>>,
  ) {}

  /** Built again whenever the instance under it has died. */
  private get environment(): Environment {
    instance ??= instantiateJinja();
    if (this.built?.on === instance) return this.built.environment;
    const environment = new instance.Environment();
    environment.undefinedBehavior = 'chainable';
    environment.keepTrailingNewline = true;
    environment.fuel = FUEL;
    environment.enablePyCompat();
    for (const [name, filter] of Object.entries(this.filters)) environment.addFilter(name, this.guarded(filter));
    for (const [name, callback] of Object.entries(this.functions)) environment.addGlobal(name, this.guarded(callback));
    for (const [source, name] of this.names) environment.addTemplate(name, source);
    this.built = { on: instance, environment };
    return environment;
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
      // A trap or a stack overflow leaves the instance in no state to go on.
      if (error instanceof RangeError || (error as Error).name === 'RuntimeError') {
        instance = undefined;
        this.thrown ??= { error: new RangeError('it ran out of memory') };
      }
      this.thrown ??= { error: new SyntaxError(messageOf(error).replace(/ \(in t\d+:\d+\).*/s, '')) };
    }
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown.error;
    return result as T;
  }
}
