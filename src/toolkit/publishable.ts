import { ConfigMistake, type KeyPath } from '../core/errors.js';
import { isRecord, plainJson } from '../core/json.js';
import { suggest } from '../core/suggest.js';
import { JSON_TYPES, type JsonSchema, type Tool } from '../core/tool.js';
import { withValueAt } from '../engines/values/pointer.js';

const TOOL_NAME = /^[A-Za-z0-9_-]{1,64}$/;
/** Clients put a prefix such as `mcp__toolrig__` before the name, within the same 64 characters. */
const COMFORTABLE_NAME_LENGTH = 50;
const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const SCHEMA_HOLDERS = ['properties', '$defs', 'definitions', ...COMBINATORS];
const ANY_ITEM: JsonSchema = { anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })) };

type Warn = (key: KeyPath, message: string) => void;

function checkSchema(schema: unknown, path: KeyPath): void {
  if (!isRecord(schema)) throw new ConfigMistake(path, 'Must be a JSON Schema, such as { type: string }.');
  const { type, properties, required, items } = schema as JsonSchema;
  const types = Array.isArray(type) ? type : [type ?? 'object'];
  const unknownType = types.find((name) => !JSON_TYPES.includes(name));
  if (unknownType === null)
    throw new ConfigMistake([...path, 'type'], 'YAML reads null as no value.', 'Write "null", in quotes.');
  if (unknownType !== undefined)
    throw new ConfigMistake(
      [...path, 'type'],
      `There is no type "${unknownType}".`,
      suggest(String(unknownType), JSON_TYPES),
    );
  if (required !== undefined && !Array.isArray(required)) {
    throw new ConfigMistake(
      [...path, 'required'],
      'Must be a list of names, beside `properties`.',
      'For example: required: [id].',
    );
  }
  for (const [name, member] of Object.entries(isRecord(properties) ? properties : {}))
    checkSchema(member, [...path, 'properties', name]);
  if (isRecord(items)) checkSchema(items, [...path, 'items']);
}

/** The schema with typed `items` in every array, at any depth. It is the same object if none lacked them. */
function withTypedItems(schema: JsonSchema, path: KeyPath, warn: Warn): JsonSchema {
  let result = schema;
  const typed = (member: unknown, ...keys: KeyPath): unknown =>
    isRecord(member) ? withTypedItems(member, [...path, ...keys], warn) : member;
  for (const keyword in schema) {
    const value = schema[keyword];
    if (keyword === 'items' || keyword === 'additionalProperties') {
      const next = typed(value, keyword);
      if (next !== value) result = { ...result, [keyword]: next };
    } else if (SCHEMA_HOLDERS.includes(keyword) && typeof value === 'object' && value) {
      for (const [key, member] of Object.entries(value)) {
        const at = Array.isArray(value) ? Number(key) : key;
        const next = typed(member, keyword, at);
        if (next !== member) result = withValueAt(result, [keyword, at], next) as JsonSchema;
      }
    }
  }
  const hasItems = isRecord(schema.items) && Object.keys(schema.items).length > 0;
  if (hasItems || schema.prefixItems || ![schema.type].flat().includes('array')) return result;
  warn(
    path,
    'Some clients refuse an array with no typed `items`, so it is published as a list of text, numbers, booleans or objects.',
  );
  return { ...result, items: ANY_ITEM };
}

/** Clients refuse either-or rules at the top of a schema, so those are enforced but not published. */
function withoutCombinators(schema: JsonSchema): JsonSchema {
  const { anyOf = [], oneOf = [], allOf = [], ...root } = schema;
  const branches = [anyOf, oneOf, allOf].flat() as JsonSchema[];
  return { ...root, properties: Object.assign({}, ...branches.map((branch) => branch.properties), root.properties) };
}

/** The tool with a name and a schema that every client takes. Throws a `ConfigMistake` where that cannot be. */
export function publishable(tool: Tool, warn: Warn): Tool {
  if (!tool.name) throw new ConfigMistake(['name'], 'This key is required.', 'Add it.');
  if (!TOOL_NAME.test(tool.name)) {
    throw new ConfigMistake(
      ['name'],
      `Model APIs refuse the name "${tool.name}".`,
      'Use at most 64 letters, digits, "_" and "-".',
    );
  }
  if (tool.name.length > COMFORTABLE_NAME_LENGTH)
    warn(['name'], "With a client's prefix, a name this long may pass the limit of 64 characters.");
  const schema = tool.inputSchema;
  if (schema.type !== 'object')
    throw new ConfigMistake(['parameters', 'type'], 'The arguments must be an object.', 'Use `type: object`.');
  const stray = Object.entries(schema).find(
    ([key, value]) => isRecord(value) && 'type' in value && !/^\$|roperties$/.test(key),
  );
  if (stray)
    throw new ConfigMistake(['parameters', stray[0]], 'This looks like an argument.', 'Put it under `properties`.');
  checkSchema(schema, ['parameters']);
  const written = plainJson(schema) as JsonSchema;
  // A schema that names its dialect keeps its rules.
  const isPlain = '$schema' in schema || !COMBINATORS.some((keyword) => keyword in schema);
  const root = isPlain ? written : withoutCombinators(written);
  // The operator cannot mend another server's schema.
  const inputSchema = withTypedItems(root, ['parameters'], tool.server ? () => undefined : warn);
  if (inputSchema === schema) return tool;
  if (inputSchema === written) return { ...tool, inputSchema };
  return { ...tool, inputSchema, enforcedSchema: tool.enforcedSchema ?? { ...written, properties: root.properties } };
}
