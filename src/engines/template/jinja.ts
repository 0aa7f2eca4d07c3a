import type { Environment } from 'minijinja-js';
import { messageOf } from '../../core/errors.js';
import { ExactNumber, isRecord } from '../../core/json.js';
import { instantiateJinja, type JinjaModule } from './jinja-module.js';
import { LongDecimals } from './long-decimals.js';

const FUEL = 2_000_000;
const MAX_INT64 = 2n ** 63n;
const MAX_SAFE = 2n ** 53n;

type Callback = (...args: unknown[]) => unknown;

/** Starts an integer that travels as text. */
const LONG_INTEGER = '\uFFFE';
const WHOLE_LONG_INTEGER = /^\uFFFE-?\d+$/;
const REFUSED_INTEGER = "can't be represented as a JavaScript number";

/** The keys that held null on the way into this render. On the way out, the bridge makes none and undefined alike. */
const nullKeys = new Set<string>();
let decimals: LongDecimals;

/** MiniJinja reads `undefined` as none, which counts as defined, and knows nothing of our numbers. */
function toJinja(value: unknown, limit = MAX_INT64): unknown {
  if (Array.isArray(value)) return value.map((item) => toJinja(item, limit));
  if (value instanceof ExactNumber)
    return /^-?\d+$/.test(value.text) ? toJinja(BigInt(value.text), limit) : decimals.standIn(value);
  if (typeof value === 'bigint') return value < limit && value > -limit ? value : LONG_INTEGER + value;
  if (!isRecord(value)) return value;
  const defined = Object.entries(value).filter(([, item]) => item !== undefined);
  for (const [key, item] of defined) if (item === null) nullKeys.add(key);
  return Object.fromEntries(defined.map(([key, item]) => [key, toJinja(item, limit)]));
}

function fromJinja(value: unknown): unknown {
  if (typeof value === 'number') return decimals.restored(value);
  if (typeof value === 'string' && value.includes(LONG_INTEGER))
    return WHOLE_LONG_INTEGER.test(value) ? BigInt(value.slice(1)) : value.replaceAll(LONG_INTEGER, '');
  if (Array.isArray(value)) return value.map(fromJinja);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries(
    [...value].map(([key, item]) => [key, item === undefined && nullKeys.has(key) ? null : fromJinja(item)]),
  );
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

  /**
   * @param code The template's expressions, without their strings.
   * @param onStart Runs before each attempt, to drop what the callbacks of an earlier one collected.
   */
  render(name: string, code: string, variables: Record<string, unknown>, onStart: () => void): string {
    decimals = new LongDecimals(code, variables);
    const attempt = (limit: bigint): string => {
      onStart();
      nullKeys.clear();
      return this.translatingErrors(() => this.environment.renderTemplate(name, toJinja(variables, limit)));
    };
    try {
      return attempt(MAX_INT64);
    } catch (error) {
      if (!messageOf(error).includes(REFUSED_INTEGER)) throw error;
      // The bridge takes integers beyond 2^53 in, but lets none out to a callback.
      return attempt(MAX_SAFE);
    }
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
      if (messageOf(error).includes('out of fuel'))
        this.thrown ??= {
          error: new RangeError(`it used up its fuel of ${FUEL} steps; for a long list, use \`extract\``),
        };
      this.thrown ??= { error: new SyntaxError(messageOf(error).replace(/ \(in t\d+:\d+\).*/s, '')) };
    }
    const { thrown } = this;
    this.thrown = undefined;
    if (thrown) throw thrown.error;
    return result as T;
  }
}
