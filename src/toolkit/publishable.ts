import { ConfigMistake, type KeyPath } from '../core/errors.js';
import { isRecord, plainJson } from '../core/json.js';
import { suggest } from '../core/suggest.js';
import type { JsonSchema, Tool } from '../core/tool.js';

const TOOL_NAME = /^[A-Za-z0-9_-]{1,64}$/;
/** Clients put a prefix such as `mcp__toolrig__` before the name, within the same 64 characters. */
const COMFORTABLE_NAME_LENGTH = 50;
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const ANY_ITEM: JsonSchema = { anyOf: ['string', 'number', 'boolean', 'object'].map((type) => ({ type })) };

type Warn = (key: KeyPath, message: string) => void;

function checkedSchema(schema: unknown, path: KeyPath, warn: Warn): JsonSchema {
  if (!isRecord(schema)) throw new ConfigMistake(path, 'Must be a JSON Schema, such as { type: string }.');
  const { type, properties, required, items } = schema as JsonSchema;
  const types = Array.isArray(type) ? type : [type ?? 'object'];
  const unknownType = types.find((name) => !TYPES.includes(name));
  if (unknownType !== undefined)
    throw new ConfigMistake(
      [...path, 'type'],
      `There is no type "${unknownType}".`,
      suggest(String(unknownType), TYPES),
    );
  if (required !== undefined && !Array.isArray(required)) {
    throw new ConfigMistake(
      [...path, 'required'],
      'Must be a list of names, beside `properties`.',
      'For example: required: [id].',
    );
  }
  const checked: JsonSchema = { ...schema };
  if (isRecord(properties)) {
    const members = Object.entries(properties).map(([name, member]) => [
      name,
      checkedSchema(member, [...path, 'properties', name], warn),
    ]);
    checked.properties = Object.fromEntries(members);
  }
  if (isRecord(items) && Object.keys(items).length > 0) checked.items = checkedSchema(items, [...path, 'items'], warn);
  else if (types.includes('array') && !schema.prefixItems) {
    warn(
      path,
      'Some clients refuse an array with no typed `items`, so it is published as a list of text, numbers, booleans or objects.',
    );
    checked.items = ANY_ITEM;
  }
  return checked;
}

/** Clients refuse either-or rules at the top of a schema, so those are enforced but not published. */
function withPlainRoot(schema: JsonSchema): Pick<Tool, 'inputSchema' | 'enforcedSchema'> {
  const { anyOf = [], oneOf = [], allOf = [], ...root } = schema;
  const branches = [anyOf, oneOf, allOf].flat() as JsonSchema[];
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties), root.properties);
  return { inputSchema: { ...root, properties }, enforcedSchema: { ...schema, properties } };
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
    ([key, value]) => !/^\$|roperties$/.test(key) && isRecord(value) && 'type' in value,
  );
  if (stray)
    throw new ConfigMistake(['parameters', stray[0]], 'This looks like an argument.', 'Put it under `properties`.');
  const checked = plainJson(checkedSchema(schema, ['parameters'], warn)) as JsonSchema;
  // A schema that names its dialect is published as written.
  const isPlain = '$schema' in schema || !COMBINATORS.some((keyword) => keyword in schema);
  return isPlain ? { ...tool, inputSchema: checked } : { ...tool, ...withPlainRoot(checked) };
}
