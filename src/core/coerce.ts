import { isSafeNumber } from 'lossless-json';
import { ExactNumber, isRecord, mapLeaves, parseExactJson, stringifyJson } from './json.js';
import type { JsonSchema } from './tool.js';

const NUMERIC = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;
const INTEGER = /^[+-]?\d+$/;

export const BOOLEAN_WORDS: ReadonlyMap<string, boolean> = new Map([
  ...['true', 'yes', 'on'].map((word) => [word, true] as const),
  ...['false', 'no', 'off'].map((word) => [word, false] as const),
]);

function branchesOf(schema: JsonSchema): JsonSchema[] {
  const branches = schema.anyOf ?? schema.oneOf;
  return Array.isArray(branches) ? (branches as JsonSchema[]) : [];
}

/** The types that a schema names. None means any. */
function typesOf(schema: JsonSchema): string[] {
  const { type } = schema;
  const own = typeof type === 'string' ? [type] : (type ?? branchesOf(schema).flatMap(typesOf));
  return schema.nullable === true ? [...own, 'null'] : own;
}

/** Clients send "", null or "null" for an argument they mean to leave out. */
function meansAbsent(value: unknown, schema: JsonSchema, isRequired: boolean): boolean {
  if (value === undefined) return true;
  if (value !== null && value !== '' && value !== 'null') return false;
  if (schema.enum?.includes(value)) return false;
  const types = typesOf(schema);
  if (value === null) return !types.includes('null') && !(isRequired && types.length === 0);
  if (isRequired || (value === 'null' && types.includes('null'))) return false;
  // `minLength: 0` is how a schema says that the empty string is a value.
  return !(value === '' && schema.minLength === 0);
}

function parsedOr(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return text;
  }
}

/** A `bigint` or an `ExactNumber` where a double would lose digits. */
function numberFrom(text: string): number | bigint | ExactNumber {
  const value = Number(text);
  if (INTEGER.test(text)) return Number.isSafeInteger(value) ? value : BigInt(text);
  const [, minus, whole, fraction, exponent = ''] = /^(?:\+|(-))?0*(\d*)\.?(\d*)(.*)$/.exec(text) ?? [];
  const json = `${minus ?? ''}${whole || '0'}${fraction ? `.${fraction}` : ''}${exponent}`;
  return isSafeNumber(json) ? value : new ExactNumber(json);
}

function fromString(text: string, types: string[]): unknown {
  const word = text.trim();
  if ((types.includes('integer') || types.includes('number')) && NUMERIC.test(word)) return numberFrom(word);
  if (types.includes('boolean') && BOOLEAN_WORDS.has(word.toLowerCase())) return BOOLEAN_WORDS.get(word.toLowerCase());
  if (types.includes('null') && word === 'null') return null;
  if (types.includes('object') && word.startsWith('{')) return parsedOr(word);
  if (types.includes('array')) return word.startsWith('[') ? parsedOr(word) : [text];
  return text;
}

function convert(value: unknown, types: string[]): unknown {
  if (types.length === 0) return value;
  if (typeof value === 'string') return types.includes('string') ? value : fromString(value, types);
  const isNumber = typeof value === 'number' || typeof value === 'bigint' || value instanceof ExactNumber;
  const fits = isNumber ? types.includes('number') || types.includes('integer') : types.includes('boolean');
  return (isNumber || typeof value === 'boolean') && !fits && types.includes('string') ? String(value) : value;
}

function inEnumCase(value: string, options: unknown[]): unknown {
  if (options.includes(value)) return value;
  const alike = options.filter((option) => String(option).toLowerCase() === value.toLowerCase());
  return alike.length === 1 ? alike[0] : value;
}

/** What `coerce` gives where a schema says nothing, without looking for types at each of many thousand rows. */
function copyUntyped(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyUntyped);
  if (!isRecord(value)) return value instanceof ExactNumber ? numberFrom(value.text) : value;
  const copy = { ...value };
  for (const key in copy) {
    const item = copy[key];
    if (item === undefined) delete copy[key];
    else if (typeof item === 'object') copy[key] = copyUntyped(item);
  }
  return copy;
}

function coerceMembers(value: Record<string, unknown>, schema: JsonSchema): unknown {
  if (!schema.properties && !isRecord(schema.additionalProperties)) return copyUntyped(value);
  const { properties = {}, required = [], additionalProperties } = schema;
  const members: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    const declared = Object.hasOwn(properties, key) ? properties[key] : undefined;
    if (item === undefined || (declared && meansAbsent(item, declared, required.includes(key)))) continue;
    members.push([key, coerce(item, declared ?? (isRecord(additionalProperties) ? additionalProperties : {}))]);
  }
  return Object.fromEntries(members);
}

/** A copy of `value` in the types that `schema` declares, where it plainly means one. The rest is left for the validator. */
export function coerce(value: unknown, schema: JsonSchema): unknown {
  const converted = convert(value, typesOf(schema));
  const shapeFor = (type: string): JsonSchema => branchesOf(schema).find((branch) => branch.type === type) ?? schema;
  if (Array.isArray(converted)) {
    const { items = {} } = shapeFor('array');
    return converted.map((item) => coerce(item, items));
  }
  if (isRecord(converted)) return coerceMembers(converted, schema.properties ? schema : shapeFor('object'));
  if (converted instanceof ExactNumber) return numberFrom(converted.text);
  return typeof converted === 'string' && schema.enum ? inEnumCase(converted, schema.enum) : converted;
}

/** A copy of `root` in which each local `$ref` has the keywords of its target, for `coerce`. It may be cyclic. */
export function withLinkedReferences(root: JsonSchema): JsonSchema {
  const references: JsonSchema[] = [];
  const copy: JsonSchema = JSON.parse(stringifyJson(root), (_key, node) => {
    if (typeof node?.$ref === 'string' && node.$ref.startsWith('#')) references.push(node);
    return node;
  });
  for (const node of references) {
    const keys = String(node.$ref).split('/').slice(1);
    const target = keys.reduce<unknown>((parent, key) => (isRecord(parent) ? parent[key] : undefined), copy);
    if (isRecord(target)) Object.assign(node, { ...target, ...node });
  }
  return copy;
}

/**
 * A copy of `schema` whose defaults and choices have the types declared beside them. With `default: "10"` for an integer,
 * `default: null` for text or `default: ""` for a choice, the validator would fill in a value and then refuse the call for it.
 */
export function withTypedConstants(schema: unknown): unknown {
  if (Array.isArray(schema)) return schema.map(withTypedConstants);
  if (!isRecord(schema)) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, member]) => [key, withTypedConstants(member)]));
  // In a map of properties, `type` and `default` would be the names of arguments.
  if (typeof copy.type !== 'string' && !Array.isArray(copy.type)) return copy;
  const types = typesOf(copy);
  if (Array.isArray(copy.enum)) copy.enum = copy.enum.map((choice) => convert(choice, types));
  const takesEmpty = types.includes('string') && (!Array.isArray(copy.enum) || copy.enum.includes(''));
  if ((copy.default === null && !types.includes('null')) || (copy.default === '' && !takesEmpty)) delete copy.default;
  else if ('default' in copy) copy.default = convert(copy.default, types);
  return copy;
}

/** The validator knows only doubles, so it is shown the nearest. */
export function withDoubles(value: unknown): unknown {
  return mapLeaves(value, (leaf) => (typeof leaf === 'bigint' || leaf instanceof ExactNumber ? Number(leaf) : leaf));
}

export function withRoundedDecimals(value: unknown): unknown {
  return mapLeaves(value, (leaf) => (leaf instanceof ExactNumber ? Number(leaf) : leaf));
}
