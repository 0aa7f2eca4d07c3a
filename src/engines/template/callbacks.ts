import { isRecord, toText } from '../../core/json.js';
import { missingVariable } from '../environment.js';
import { BUILTIN_FILTERS, encodeComponent, type Filter, styled } from './filters.js';
import type { Scope } from './scope.js';
import type { RenderedValue, Slot } from './slot.js';
import { findCloser, maskStrings } from './syntax.js';

export interface Rendering {
  template: { slots: readonly Slot[]; options: { encodesUrls?: boolean }; readEnv(name: string): string | undefined };
  scope: Scope;
  jsonTexts?: Set<unknown>;
  /** Absent when values go straight into text. */
  values?: RenderedValue[];
}

/** Stands in rendered text for each value that was collected. */
export const MARK = '\uFFFF';

// Rendering is synchronous, so MiniJinja's callbacks can find their render here.
let current: Rendering;

export function startRendering(rendering: Rendering): void {
  current = rendering;
}

export const FILTERS: Readonly<Record<string, Filter>> = {
  ...BUILTIN_FILTERS,
  urlencode: (value) =>
    current.template.options.encodesUrls && !isRecord(value) ? value : BUILTIN_FILTERS.urlencode(value),
  style: (value, style, name) =>
    styled(value, toText(style), toText(name), current.template.options.encodesUrls ? encodeComponent : toText),
  tojson(value) {
    const text = BUILTIN_FILTERS.tojson(value);
    current.jsonTexts ??= new Set();
    current.jsonTexts.add(text);
    return text;
  },
};

export function requiredEnv(name: unknown, fallback?: unknown): unknown {
  const value = current.template.readEnv(String(name)) ?? fallback;
  if (value === undefined) throw missingVariable(String(name));
  return value;
}

export function rendered(slot: Slot, value: unknown): RenderedValue {
  return { slot, value, isJson: current.jsonTexts?.has(value) ?? false };
}

export const FUNCTIONS: Readonly<Record<string, Filter>> = {
  env_var: requiredEnv,
  now: () => new Date().toISOString(),
  // A callback cannot return an undefined value, but the missing attribute of an object is one.
  __env_var: (name, fallback) => ({ value: current.template.readEnv(String(name)) ?? fallback }),
  __state: (scope, key) => ({ value: current.scope.stateValue(toText(scope), toText(key)) }),
  // An integer comes as its digits, since the bridge refuses one beyond 2^53.
  __emit(index, isDefined, isInteger, given) {
    const value =
      isInteger && Number.isSafeInteger(Number(given)) ? Number(given) : isInteger ? BigInt(String(given)) : given;
    if (!current.values) return toText(value);
    current.values.push(
      rendered(current.template.slots[Number(index)] as Slot, isDefined ? (value ?? null) : undefined),
    );
    return MARK;
  },
};

/** Points `state()`, and an `env_var()` whose absence the template handles, at the callbacks that can give undefined. */
export function allowUndefined(code: string, isStatement: boolean): string {
  let result = code;
  for (const match of [...maskStrings(code).matchAll(/(?<![\w.])(state|env_var)\s*\(/g)].reverse()) {
    const end = findCloser(result, match.index + match[0].length, ')') + 1;
    const before = result.slice(0, match.index);
    const isHandled =
      isStatement || /\bif\s+(?:not\s+)?$/.test(before) || /^\s*(?:\|\s*default|or|is|if)\b/.test(result.slice(end));
    if (end > 0 && (match[1] === 'state' || isHandled))
      result = `${before}__${result.slice(match.index, end)}.value${result.slice(end)}`;
  }
  return result;
}

/** An argument that was left out must not be read as the function of the same name, as in `range | default('1d')`. */
export function shadowingFunctions(source: string): string {
  return ['range', 'dict', 'namespace', 'debug', 'now']
    .filter((name) => new RegExp(`\\b${name}\\b`).test(source) && !new RegExp(`\\b${name}\\s*\\(`).test(source))
    .map((name) => `{% set ${name} = input.${name} %}`)
    .join('');
}
