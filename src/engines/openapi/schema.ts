import { clip, collapseSpaces } from '../../core/content.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import type { JsonSchema } from '../../core/tool.js';
import { listOf, type Node, nodeOf, type OpenApiDocument, textIn, Unusable } from './document.js';

/** About 3,000 tokens for one argument. Past that, the deepest levels are left open instead of spelled out. */
const BUDGET_CHARS = 12_000;
const CHARS_A_NODE = 40;
const DEPTHS = [8, 5, 4, 3, 2];
const MAX_DESCRIPTION_CHARS = 500;
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const BOUNDS = [
  'minimum',
  'maximum',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'minLength',
  'maxLength',
  'minItems',
  'maxItems',
];
const ANY_ITEM: JsonSchema = { anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })) };

class OverBudget extends Error {}

/** Markdown as one line, without the targets of its links. */
export function plainText(markdown: unknown): string {
  const text = textIn(markdown)
    .slice(0, MAX_DESCRIPTION_CHARS * 4)
    .replace(/\[([^[\]]*)\]\([^()]*\)/g, '$1');
  return clip(collapseSpaces(text), MAX_DESCRIPTION_CHARS);
}

function combined(merged: Node, part: Node): Node {
  const next = { ...merged, ...part };
  if (merged.required && part.required) next.required = [...listOf(merged.required), ...listOf(part.required)];
  if (!merged.properties || !part.properties) return next;
  const earlier = nodeOf(merged.properties);
  const refined = Object.entries(nodeOf(part.properties)).map(([name, member]) => [
    name,
    Object.hasOwn(earlier, name) ? { allOf: [earlier[name], member] } : member,
  ]);
  return { ...next, properties: { ...earlier, ...Object.fromEntries(refined) } };
}

/** `allOf` and a `$ref` with keys beside it, as one schema. `seen` collects the schemas that went into it. */
export function flattened(schema: unknown, document: OpenApiDocument, seen = new Set<Node>()): Node {
  const { $ref, allOf, ...own } = nodeOf(schema);
  if ($ref === undefined && allOf === undefined) return own;
  const parts = listOf(allOf).map((part) => flattened(part, document, seen));
  const target = typeof $ref === 'string' ? document.resolve({ $ref }) : undefined;
  if (target && !seen.has(target)) parts.unshift(flattened(target, document, seen.add(target)));
  return [...parts, own].reduce(combined);
}

function typesOf(node: Node): string[] {
  const named = [node.type ?? []].flat().map((type) => (type === 'file' ? 'string' : String(type).toLowerCase()));
  const types = named.filter((type) => TYPES.includes(type));
  if (types.length === 0 && (node.properties || node.items)) types.push(node.properties ? 'object' : 'array');
  return types.length > 0 && (node.nullable === true || node['x-nullable'] === true)
    ? [...new Set([...types, 'null'])]
    : types;
}

function isPattern(source: unknown): boolean {
  try {
    return typeof source === 'string' && Boolean(new RegExp(source, 'u'));
  } catch {
    return false;
  }
}

/** Documents write `enum: [1]` for a text and `enum: ["true"]` for a boolean, which as they stand no value would fit. */
function asTypeOf(option: unknown, [type, ...others]: string[]): unknown {
  if (option === null || others.some((other) => other !== 'null')) return option;
  if (type === 'string') return String(option);
  if (type === 'boolean') return /^(?:true|1)$/i.test(String(option));
  return (type === 'integer' || type === 'number') && typeof option === 'string' ? Number(option) : option;
}

/** The keywords that say which values are valid, as JSON Schema 2020 spells them. */
function constraintsOf(node: Node, types: string[]): JsonSchema {
  const schema: JsonSchema = {};
  if (types.length > 0) schema.type = types.length === 1 ? types[0] : types;
  const options = node.const === undefined ? listOf(node.enum) : [node.const];
  if (options.length > 0 && !types.includes('array')) {
    const values = options.map((option) => asTypeOf(option, types));
    schema.enum = [...new Set(types.includes('null') ? [...values, null] : values)];
  }
  for (const key of BOUNDS)
    if (typeof node[key] === 'number' && Number.isSafeInteger(Math.trunc(node[key]))) schema[key] = node[key];
  for (const [flag, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (node[flag] !== true || schema[bound] === undefined) continue;
    schema[flag] = schema[bound];
    delete schema[bound];
  }
  if (isPattern(node.pattern)) schema.pattern = node.pattern;
  if (types.includes('string') && /^(?:date|time|email|ur[il]|uuid|byte|ipv|duration)/.test(textIn(node.format)))
    schema.format = node.format;
  return schema;
}

interface Options {
  /** Lets an optional text be set to `""`, which is otherwise taken for "left out". */
  keepsEmptyText?: boolean;
}

/** One pass over a schema, to a given depth. */
class Inliner {
  private spent = 0;

  constructor(
    private readonly document: OpenApiDocument,
    private readonly options: Options,
    private readonly budget: number,
  ) {}

  inline(given: unknown, depthLeft: number, open: ReadonlySet<Node>): JsonSchema {
    const inside = new Set(open);
    const { node, isCycle } = this.read(given, inside);
    const types = typesOf(node);
    const schema = constraintsOf(node, types);
    // A default that we filled in would be sent, and in an update would overwrite what is there.
    const notes = [
      plainText(node.description),
      node.default === undefined ? '' : `Default: ${clip(stringifyJson(node.default), 100)}.`,
    ];
    const description = notes.filter(Boolean).join(' ') || (isCycle ? 'The same shape again.' : '');
    if (description) schema.description = description;
    this.spent += CHARS_A_NODE + description.length + (schema.enum?.length ?? 0) * 10;
    if (this.spent > this.budget) throw new OverBudget();

    const isOpen = isCycle || depthLeft <= 0;
    if (types.includes('array')) {
      const items = isCycle || depthLeft < 0 ? {} : this.inline(node.items, isOpen ? -1 : depthLeft, inside);
      schema.items = items.type || items.anyOf || items.enum ? items : { ...items, ...ANY_ITEM };
    }
    if (isOpen) return schema;
    const branches = listOf(node.oneOf ?? node.anyOf).map((branch) => this.inline(branch, depthLeft - 0.5, inside));
    if (branches.length > 0 && node.nullable === true) branches.push({ type: 'null' });
    // Branches that are left open overlap, so `oneOf` would refuse valid values.
    if (branches.length > 0 && branches.every((branch) => branch.type ?? branch.enum ?? branch.anyOf))
      schema.anyOf = branches;
    return { ...schema, ...this.membersOf(node, depthLeft - 1, inside) };
  }

  private read(given: unknown, inside: Set<Node>): { node: Node; isCycle: boolean } {
    try {
      const { $ref } = nodeOf(given);
      const target = $ref === undefined ? undefined : this.document.resolve(given);
      if (target && inside.has(target)) return { node: flattened(target, this.document), isCycle: true };
      const seen = new Set<Node>();
      const node = flattened(given, this.document, seen);
      const isCycle =
        $ref === undefined && !nodeOf(given).properties && seen.size > 0 && [...seen].every((part) => inside.has(part));
      for (const part of seen) inside.add(part);
      return { node, isCycle };
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      this.document.warnings.add(`A schema takes any value, since ${error.message}.`);
      return { node: {}, isCycle: false };
    }
  }

  private membersOf(node: Node, depthLeft: number, inside: ReadonlySet<Node>): JsonSchema {
    const schema: JsonSchema = {};
    const members = Object.entries(nodeOf(node.properties));
    const readOnly = members.flatMap(([name, member]) =>
      this.read(member, new Set()).node.readOnly === true ? name : [],
    );
    const required = [...new Set(listOf(node.required).map(String))].filter((name) => !readOnly.includes(name));
    const properties = members.flatMap(([name, member]) => {
      if (readOnly.includes(name)) return [];
      const inner = this.inline(member, depthLeft, inside);
      const mayBeEmptied =
        this.options.keepsEmptyText && [inner.type].flat().includes('string') && !inner.enum && !inner.format;
      return [[name, mayBeEmptied && !required.includes(name) ? { minLength: 0, ...inner } : inner]];
    });
    if (properties.length > 0) schema.properties = Object.fromEntries(properties);
    if (required.length > 0) schema.required = required;
    if (isRecord(node.additionalProperties) && !node.patternProperties)
      schema.additionalProperties = this.inline(node.additionalProperties, depthLeft, inside);
    return schema;
  }
}

/** A schema with no `$ref`, for a model to read. It takes every value that the original takes; cycles and great depths are left open. */
export function inlineSchema(schema: unknown, document: OpenApiDocument, options: Options = {}): JsonSchema {
  for (const depth of DEPTHS) {
    try {
      return new Inliner(document, options, BUDGET_CHARS).inline(schema, depth, new Set());
    } catch (error) {
      if (!(error instanceof OverBudget)) throw error;
    }
  }
  return new Inliner(document, options, Number.POSITIVE_INFINITY).inline(schema, 1, new Set());
}
