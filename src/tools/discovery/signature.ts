import { collapseSpaces } from '../../core/content.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import type { JsonSchema } from '../../core/tool.js';

/** What the notation says by itself, or a caller does not need. Any other keyword is shown as it stands. */
const SPOKEN = new Set(
  'type properties required items enum const anyOf oneOf allOf additionalProperties description default title $schema'.split(
    ' ',
  ),
);

function membersOf({ properties = {}, required = [], additionalProperties }: JsonSchema): string {
  const members = Object.entries(properties).map(
    ([name, schema]) => `${name}${required.includes(name) ? '' : '?'}: ${notationOf(schema)}`,
  );
  for (const name of required) if (!Object.hasOwn(properties, name)) members.push(`${name}: any`);
  if (additionalProperties) members.push(`[key]: ${notationOf(additionalProperties)}`);
  return `{${members.join(', ')}}`;
}

function typeOf(schema: JsonSchema): string {
  if (schema.enum) return schema.enum.map(stringifyJson).join('|');
  if (schema.const !== undefined) return stringifyJson(schema.const);
  const hasMembers = schema.properties || schema.required || isRecord(schema.additionalProperties);
  const own = [schema.type ?? (hasMembers ? 'object' : schema.items ? 'array' : [])].flat().map((type) => {
    if (type === 'object' && hasMembers) return membersOf(schema);
    return type === 'array' && schema.items ? `[${notationOf(schema.items)}]` : type;
  });
  const choices = [schema.anyOf, schema.oneOf]
    .filter(Array.isArray)
    .map((branches) => branches.map(notationOf).join(' | '));
  const parts = Array.isArray(schema.allOf) ? schema.allOf.map(notationOf) : [];
  return [own.join('|'), ...choices, ...parts].filter(Boolean).join(' & ') || 'any';
}

function notationOf(given: unknown): string {
  if (!isRecord(given)) return 'any';
  const schema = given as JsonSchema;
  const limits = Object.entries(schema).filter(([key, value]) => !SPOKEN.has(key) && value !== undefined);
  const remarks = [
    collapseSpaces(schema.description ?? ''),
    ...limits.map(([key, value]) => `${key} ${stringifyJson(value)}`),
  ].filter(Boolean);
  const preset = schema.default === undefined ? '' : ` = ${stringifyJson(schema.default)}`;
  return `${typeOf(schema)}${preset}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}`;
}

/** All that a schema says of the arguments, in far fewer tokens: `{city: string (Its name), days?: integer = 3}`. */
export function signatureOf(schema: JsonSchema): string {
  return notationOf({ properties: {}, ...schema });
}

/** The required arguments in full, and the others by name. */
export function shortSignatureOf({ properties = {}, required = [], ...rest }: JsonSchema): string {
  const needed = Object.entries(properties).filter(([name]) => required.includes(name));
  const optional = Object.keys(properties).filter((name) => !required.includes(name));
  const signature = signatureOf({ ...rest, properties: Object.fromEntries(needed), required });
  return optional.length > 0
    ? `${signature}; optional, explained by a search for the tool's name: ${optional.join(', ')}`
    : signature;
}
