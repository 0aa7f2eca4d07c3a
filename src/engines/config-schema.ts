import * as z from 'zod';
import { BOOLEAN_WORDS } from '../core/coerce.js';
import { ConfigMistake, type KeyPath, messageOf } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import { suggest } from '../core/suggest.js';
import { valueAt, withValueAt } from './values/pointer.js';

type Issue = z.core.$ZodIssue;

interface SchemaNode {
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode | boolean;
  items?: SchemaNode;
  anyOf?: SchemaNode[];
  oneOf?: SchemaNode[];
  $ref?: string;
}

export const UNKNOWN_KEY = 'Unknown key.';

const TYPE_WORDS: Record<string, string> = {
  object: 'a map of keys',
  record: 'a map of keys',
  array: 'a list',
  string: 'text',
  int: 'a whole number',
};

/** @public for scripts/ */
export function jsonSchemaOf(schema: z.ZodType): Record<string, unknown> {
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

export function keysAt(schema: z.ZodType, path: KeyPath): string[] {
  const root = jsonSchemaOf(schema);
  const expand = (node: SchemaNode | boolean | undefined): SchemaNode[] => {
    if (typeof node !== 'object') return [];
    if (node.$ref) return expand(valueAt(root, node.$ref.split('/').slice(1)) as SchemaNode);
    return (node.anyOf ?? node.oneOf)?.flatMap(expand) ?? [node];
  };
  let nodes = expand(root);
  for (const key of path) {
    nodes = nodes.flatMap((node) =>
      expand(typeof key === 'number' ? node.items : (node.properties?.[key] ?? node.additionalProperties)),
    );
  }
  return [...new Set(nodes.flatMap((node) => Object.keys(node.properties ?? {})))];
}

/** Of a union's branches, the one that the value was evidently meant for is the one whose type it has. */
function flatten(issue: Issue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const meant = issue.errors.filter(
    (branch) => !branch.some((inner) => inner.code === 'invalid_type' && inner.path.length === 0),
  );
  const closest = meant.sort((a, b) => a.length - b.length)[0] ?? issue.errors[0];
  return closest?.flatMap((inner) => flatten({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

const optionsOf = (issue: Issue): unknown[] | undefined =>
  issue.code === 'invalid_value' ? issue.values : (issue as { options?: unknown[] }).options;

function describe(issue: Issue, value: unknown, knownKeys: (path: KeyPath) => string[]): ConfigMistake[] {
  const path = issue.path as KeyPath;
  if (issue.code === 'unrecognized_keys') {
    const known = knownKeys(path);
    // The list of all keys is given only once.
    const given = new Set<string>();
    return issue.keys.map((key) => {
      const hint = suggest(key, known);
      const mistake = new ConfigMistake([...path, key], UNKNOWN_KEY, given.has(hint) ? '' : hint);
      given.add(hint);
      return mistake;
    });
  }
  if (value === undefined && issue.code !== 'custom')
    return [new ConfigMistake(path, 'This key is required.', 'Add it.')];
  const options = optionsOf(issue)?.map(String);
  if (options)
    return [
      new ConfigMistake(
        path,
        `${JSON.stringify(String(value))} is not a choice here.`,
        suggest(String(value), options),
      ),
    ];
  if (issue.code === 'invalid_type') {
    const hint = issue.expected === 'string' ? 'Put quotes around the value.' : '';
    return [new ConfigMistake(path, `Must be ${TYPE_WORDS[issue.expected] ?? `a ${issue.expected}`}.`, hint)];
  }
  return [
    new ConfigMistake(path, `${issue.message.replace(/^./, (first) => first.toUpperCase()).replace(/\.$/, '')}.`),
  ];
}

/** What a person plainly meant by a value that the schema refuses: an empty key, `Get` for `GET`, `yes`, a quoted number. */
function evidentMeaning(issue: Issue, value: unknown): { value: unknown } | undefined {
  if (value === null && typeof issue.path.at(-1) === 'string') return { value: undefined };
  if (typeof value !== 'string') return undefined;
  const word = value.trim().toLowerCase();
  const option = optionsOf(issue)?.find((candidate) => candidate !== value && String(candidate).toLowerCase() === word);
  if (option !== undefined) return { value: option };
  if (issue.code !== 'invalid_type') return undefined;
  if (issue.expected === 'boolean' && BOOLEAN_WORDS.has(word)) return { value: BOOLEAN_WORDS.get(word) };
  return (issue.expected === 'number' || issue.expected === 'int') && /^-?\d+(?:\.\d+)?$/.test(word)
    ? { value: Number(word) }
    : undefined;
}

/**
 * Parses config, and throws an AggregateError of `ConfigMistake`s that name each key.
 * @param otherKeys Top-level keys that are taken before this schema, and so are worth suggesting.
 */
export function parseConfig<T>(schema: z.ZodType<T>, config: unknown, otherKeys: readonly string[] = []): T {
  // Compiling a parser for each schema costs more than the few parses of a start-up save.
  const parsed = schema.safeParse(config, { jitless: true });
  if (parsed.success) return parsed.data;
  const found = parsed.error.issues
    .flatMap(flatten)
    .map((issue) => ({ issue, value: valueAt(config, issue.path.map(String)) }));
  for (const { issue, value } of found) {
    const meant = isRecord(config) ? evidentMeaning(issue, value) : undefined;
    if (meant) return parseConfig(schema, withValueAt(config, issue.path as KeyPath, meant.value), otherKeys);
  }
  const knownKeys = (path: KeyPath): string[] => [...keysAt(schema, path), ...(path.length === 0 ? otherKeys : [])];
  throw new AggregateError(found.flatMap(({ issue, value }) => describe(issue, value, knownKeys)));
}

/** The mistakes that a failed `parseConfig` or a kind threw. Any other error counts as one mistake at the top. */
export function mistakesIn(error: unknown): ConfigMistake[] {
  if (error instanceof AggregateError) return error.errors.flatMap(mistakesIn);
  return [
    error instanceof ConfigMistake ? error : new ConfigMistake([], messageOf(error), (error as { hint?: string }).hint),
  ];
}
