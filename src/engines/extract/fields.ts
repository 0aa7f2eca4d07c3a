import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { withRegexLimit } from '../../core/time-limit.js';
import type { Scope } from '../template/scope.js';
import type { Templates } from '../template/template.js';
import { compileTree, type Render } from '../template/tree.js';
import { escapePointerKey, parsePointer, valueAt } from '../values/pointer.js';
import { compileFinish } from './finish.js';
import type { Field, Fields } from './schema.js';
import { type Surroundings, usesRegex } from './transforms.js';

export type Extract<T = unknown> = (source: unknown, scope: Scope, surroundings: Surroundings) => T;

interface Compiling {
  templates: Templates;
  locale: string | undefined;
}

/** An argument in a pointer is one key, whatever it holds. */
function compilePointer(source: string, path: KeyPath, { templates }: Compiling): Render<string[]> {
  if (!source.includes('{')) {
    const keys = parsePointer(source);
    return () => keys;
  }
  const template = templates.compile(source, path, { inPieces: true });
  return (scope) => {
    const pieces = template.pieces(scope).map((piece) => {
      if (typeof piece === 'string') return piece;
      return piece.slot.provenance === 'argument' ? escapePointerKey(toText(piece.value)) : toText(piece.value);
    });
    return parsePointer(pieces.join(''));
  };
}

const isSame = (actual: unknown, wanted: unknown): boolean => actual !== undefined && toText(actual) === toText(wanted);

function compileComputed(
  { compute = [], default: otherwise = null }: Field,
  path: KeyPath,
  compiling: Compiling,
): Extract {
  const rules = compute.map(({ when, then }, index) => ({
    op: when.op,
    pointer: compilePointer(when.pointer, [...path, 'compute', index, 'when', 'pointer'], compiling),
    wanted: compileTree(compiling.templates, when.value, [...path, 'compute', index, 'when', 'value']),
    result: compileTree(compiling.templates, then, [...path, 'compute', index, 'then']),
  }));
  const fallback = compileTree(compiling.templates, otherwise, [...path, 'default']);
  return (source, scope) => {
    const rule = rules.find(({ op, pointer, wanted }) => {
      const actual = valueAt(source, pointer(scope));
      return op === 'equals' ? isSame(actual, wanted(scope)) : actual !== undefined && actual !== null;
    });
    return (rule?.result ?? fallback)(scope);
  };
}

function compileLocated(field: Field, path: KeyPath, compiling: Compiling): Extract {
  const pointers = [field.pointer ?? '']
    .flat()
    .map((source) => compilePointer(source, [...path, 'pointer'], compiling));
  const further = compilePointer(field.value ?? '', [...path, 'value'], compiling);
  const [only] = pointers;
  // Most fields are a lone pointer, and are read for each of many items.
  if (only && pointers.length === 1 && !(field.value || field.array_match || field.fields || field.collect_all))
    return (source, scope) => valueAt(source, only(scope));
  const match = field.array_match && compileTree(compiling.templates, field.array_match, [...path, 'array_match']);
  const reshape = field.fields && compileFields(field.fields, [...path, 'fields'], compiling);
  return (source, scope, surroundings) => {
    const candidates = pointers.map((pointer) => valueAt(source, pointer(scope)));
    const found = candidates.find((value) => value !== undefined && value !== null) ?? candidates[0];
    const keys = further(scope);
    const take = (item: unknown): unknown => {
      const value = valueAt(item, keys);
      return reshape && value !== undefined && value !== null ? reshape(value, scope, surroundings) : value;
    };
    if (found === undefined || found === null) return found;
    if (!match && !field.collect_all)
      return reshape && Array.isArray(found) && keys.length === 0 ? found.map(take) : take(found);
    const wanted = Object.entries(match?.(scope) ?? {}).map(([key, value]) => [parsePointer(key), value] as const);
    const items = [found].flat().filter((item) => wanted.every(([at, value]) => isSame(valueAt(item, at), value)));
    return field.collect_all ? items.map(take).filter((value) => value !== undefined) : take(items[0]);
  };
}

function compileFields(fields: Fields, path: KeyPath, compiling: Compiling): Extract<Record<string, unknown>> {
  const compiled = Object.entries(fields).map(([name, given]) => {
    const field: Field =
      typeof given === 'string' ? { pointer: given.replace(/\?$/, ''), optional: given.endsWith('?') } : given;
    const at = [...path, name];
    if (field.pointer === undefined && !field.compute && !field.fields)
      throw new ConfigMistake(at, 'A field needs `pointer` or `compute`.', 'Add one.');
    const inner = { ...compiling, locale: field.locale ?? compiling.locale };
    const find = field.compute ? compileComputed(field, at, inner) : compileLocated(field, at, inner);
    const finish = compileFinish(
      name,
      `nothing at ${field.pointer ?? ''}${field.value ?? ''}`,
      { fallback: field.optional || field.compute ? null : field.default, ...field },
      inner.locale,
      at,
    );
    return { name, find, finish, isOptional: field.optional };
  });
  return (source, scope, surroundings) => {
    const members: Record<string, unknown> = {};
    for (const { name, find, finish, isOptional } of compiled) {
      const value = finish(find(source, scope, surroundings), surroundings);
      if (value !== null || !isOptional) members[name] = value;
    }
    return members;
  };
}

/** Compiles a tool's `extract`. */
export function compileExtraction(fields: Fields, compiling: Compiling): Extract<Record<string, unknown>> {
  const extract = compileFields(fields, ['extract'], compiling);
  return usesRegex(fields) ? (...args) => withRegexLimit(() => extract(...args)) : extract;
}
