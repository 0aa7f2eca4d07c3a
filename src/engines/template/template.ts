import { ConfigMistake, type KeyPath, messageOf, ToolError } from '../../core/errors.js';
import { isRecord, mapLeaves, toText } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { isSecretVariable } from '../../core/secret-names.js';
import type { Secrets } from '../../core/secrets.js';
import { suggest } from '../../core/suggest.js';
import {
  allowUndefined,
  FILTERS,
  FUNCTIONS,
  MARK,
  type Rendering,
  rendered,
  requiredEnv,
  shadowingFunctions,
  startRendering,
} from './callbacks.js';
import type { Filter } from './filters.js';
import { Jinja } from './jinja.js';
import type { Scope } from './scope.js';
import { type Piece, type RenderedValue, type Slot, slotFor } from './slot.js';
import { envNamesIn, filtersIn, maskStrings, type PlainExpression, type Token, tokenize } from './syntax.js';

export interface TemplateOptions {
  /** The place encodes every value itself, so `urlencode` must not do so first. */
  encodesUrls?: boolean;
  /** The template is rendered to pieces. */
  inPieces?: boolean;
  /** An environment variable here is a secret, unless its name says what else it is. */
  holdsSecret?: boolean;
}

interface Compiled {
  name: string;
  code: string;
  words: ReadonlySet<string>;
}

const MAX_RENDERED_CHARS = 32 * 1024 * 1024;

function walk(variables: unknown, path: readonly string[]): unknown {
  let value = variables;
  for (const key of path) {
    if (!(isRecord(value) || (Array.isArray(value) && key !== 'length')) || !Object.hasOwn(value, key))
      return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}

let sharedJinja: Jinja | undefined;

const knownValid = new Set<string>();

/** Puts off compiling the templates of a config that ships with Toolrig until they are rendered: only a mistake would show sooner. */
export function assumeValidTemplates(config: unknown): void {
  mapLeaves(config, (leaf) => {
    if (typeof leaf === 'string' && leaf.includes('{')) knownValid.add(leaf);
    return leaf;
  });
}

/** Compiles the templates of one tool. */
export class Templates {
  readonly filters: Readonly<Record<string, Filter>>;
  /** Every template compiled so far, with its place in the config. */
  readonly all: { template: Template; path: KeyPath }[] = [];
  private ownJinja: Jinja | undefined;

  constructor(
    readonly secrets: Secrets,
    readonly lookups?: Readonly<Record<string, Filter>>,
  ) {
    this.filters = lookups ? { ...FILTERS, ...lookups } : FILTERS;
  }

  get jinja(): Jinja {
    if (this.lookups) {
      this.ownJinja ??= new Jinja(this.filters, FUNCTIONS);
      return this.ownJinja;
    }
    sharedJinja ??= new Jinja(FILTERS, FUNCTIONS);
    return sharedJinja;
  }

  /** @param path Where a mistake in the template is reported. */
  compile(source: string, path: KeyPath, options: TemplateOptions = {}): Template {
    try {
      const template = new Template(source, this, options);
      this.all.push({ template, path });
      return template;
    } catch (error) {
      throw new ConfigMistake(
        path,
        `${messageOf(error)}.`,
        error instanceof ConfigMistake ? error.hint : 'Templates are MiniJinja.',
      );
    }
  }
}

export class Template {
  readonly tokens: readonly Token[];
  readonly slots: readonly Slot[];
  /** Whether it reads an environment variable that holds a secret. */
  readonly readsSecret: boolean;
  /** Set unless the template is simple enough to render without MiniJinja, which is ten times slower and slow to load. */
  private readonly compiled: (() => Compiled) | undefined;

  constructor(
    readonly source: string,
    private readonly owner: Templates,
    readonly options: TemplateOptions,
  ) {
    this.tokens = tokenize(source);
    this.slots = this.tokens.flatMap((token) =>
      token.type === 'expression' ? [slotFor(token.code, owner.lookups)] : [],
    );
    const envNames = this.tokens.flatMap((token) => ('code' in token ? envNamesIn(token.code) : []));
    this.readsSecret =
      envNames.filter((name) => isSecretVariable(name, this.readEnv(name) ?? '', options.holdsSecret)).length > 0;
    const isPlainToken = (token: Token): boolean =>
      token.type === 'text' || (token.type === 'expression' && token.open + token.close === '{{}}');
    this.compiled =
      this.tokens.every(isPlainToken) && this.slots.every((slot) => slot.plain)
        ? undefined
        : lazy(() => this.compile());
    if (!knownValid.has(source)) this.compiled?.();
  }

  text(scope: Scope): string {
    if (this.compiled) return this.render({ template: this, scope });
    let text = '';
    for (const piece of this.pieces(scope)) text += typeof piece === 'string' ? piece : toText(piece.value);
    return text;
  }

  /** A template that is exactly one expression keeps its value's type; any other gives text. */
  value(scope: Scope): unknown {
    if (this.tokens.length !== 1 || this.slots.length !== 1) return this.text(scope);
    const [piece] = this.pieces(scope) as [RenderedValue];
    return piece.value;
  }

  pieces(scope: Scope): Piece[] {
    if (!this.compiled) {
      startRendering({ template: this, scope });
      let next = 0;
      return this.tokens.map((token) =>
        token.type === 'text' ? token.source : this.evaluate(this.slots[next++] as Slot, scope),
      );
    }
    const values: RenderedValue[] = [];
    const texts = this.render({ template: this, scope, values }).split(MARK);
    return texts.flatMap((text, index) => [text, values[index] ?? '']).filter((piece) => piece !== '');
  }

  readEnv(name: string): string | undefined {
    const value = process.env[name] || undefined;
    if (value && isSecretVariable(name, value, this.options.holdsSecret)) this.owner.secrets.add(value);
    else if (value?.includes('@') && URL.canParse(value)) this.owner.secrets.add(new URL(value).password);
    return value;
  }

  private evaluate(slot: Slot, scope: Scope): RenderedValue {
    const { env, path = [], fallback, filters } = slot.plain as PlainExpression;
    let value = env ? requiredEnv(env, fallback) : walk(scope.variables, path);
    if (value === undefined) value = fallback;
    for (const { name, args } of filters) value = this.owner.filters[name]?.(value, ...args);
    return rendered(slot, value);
  }

  /** Rewrites each `{{ x }}` as a call that hands us the value, since MiniJinja has no hook for printing. */
  private compile(): Compiled {
    const { jinja } = this.owner;
    let index = 0;
    const rewrite = (token: Token): string => {
      if (!('code' in token)) return token.source;
      const unknown = filtersIn(token.code).find((name) => !jinja.hasFilter(name));
      if (unknown)
        throw new ConfigMistake(
          [],
          `There is no filter "${unknown}"`,
          suggest(unknown, Object.keys(this.owner.filters)),
        );
      const code = allowUndefined(token.code, token.type === 'statement');
      if (token.type === 'expression') {
        const emit = `__emit(${index++}, __v is defined, __v is integer, __v | string if __v is integer else __v)`;
        return `{%${token.open.slice(2)} set __v = ${code} %}{{ ${emit} ${token.close}`;
      }
      if (this.options.inPieces && /^(?:filter|macro|call|endset)\b/.test(code)) {
        throw new ConfigMistake(
          [],
          'Blocks that capture output cannot be used where values are escaped',
          'Use {% set name = value %}.',
        );
      }
      return `${token.open} ${code} ${token.close}`;
    };
    // The source as written goes first, so that a syntax error describes what the author wrote.
    jinja.add(this.source);
    const shadows = shadowingFunctions(this.source);
    const words = new Set((shadows + this.source).match(/\w+/g));
    const code = this.tokens.map((token) => ('code' in token ? maskStrings(token.code) : '')).join(' ');
    return { name: jinja.add(shadows + this.tokens.map(rewrite).join('')), code, words };
  }

  private render(rendering: Rendering): string {
    const { name, code, words } = (this.compiled as () => Compiled)();
    // MiniJinja copies all that it is given, so it gets only the variables that the source names.
    const named = Object.entries(rendering.scope.variables).filter(([key]) => words.has(key));
    startRendering(rendering);
    try {
      const text = this.owner.jinja.render(name, code, Object.fromEntries(named), () => rendering.values?.splice(0));
      if (text.length > MAX_RENDERED_CHARS) throw new RangeError('its output is over 32 MB');
      return text;
    } catch (error) {
      if (error instanceof ToolError) throw error;
      const message = `The template ${JSON.stringify(this.source.slice(0, 120))} failed: ${messageOf(error)}.`;
      throw new ToolError('template_error', message, 'Check the arguments that it uses, or mend the template.');
    }
  }
}
