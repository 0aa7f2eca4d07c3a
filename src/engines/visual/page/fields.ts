// A form's values are kept as the text that was typed and sent as JSON text, so that no digit of a long number is lost.
import { isRecord, parseExactJson, stringifyJson } from '../../../core/json.js';
import type { JsonSchema } from '../../../core/tool.js';

export type Control = 'line' | 'text' | 'number' | 'switch' | 'choice' | 'choices' | 'json';

/** What is typed in each field. A `switch`, `choice` or `choices` holds JSON text. */
export type Drafts = Record<string, string>;

const LONG_TEXT = /(?:^|_)(?:sql|body|text|script|code|content|message|prompt|comments?|notes?)$/;
const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i;

export const typesOf = (field: JsonSchema): string[] =>
  field.type ? [field.type].flat() : ((field.anyOf ?? field.oneOf ?? []) as JsonSchema[]).flatMap(typesOf);

export function controlOf(name: string, field: JsonSchema): Control {
  if (field.enum) return 'choice';
  const [type, another] = typesOf(field).filter((one) => one !== 'null');
  if (another) return 'json';
  if (type === 'boolean') return 'switch';
  if (type === 'number' || type === 'integer') return 'number';
  if (type === 'string') return LONG_TEXT.test(name) || Number(field.maxLength) > 1000 ? 'text' : 'line';
  return field.items?.enum ? 'choices' : 'json';
}

/** What to type into a `json` control. */
export function hintOf(field: JsonSchema): string {
  const shapeOf = ({ properties = {} }: JsonSchema): string =>
    `{${Object.keys(properties)
      .slice(0, 3)
      .map((name) => `"${name}": …`)
      .join(', ')}}`;
  if (field.items?.type === 'string') return 'One item a line';
  if (field.items?.properties) return `[${shapeOf(field.items)}]`;
  if (field.properties) return shapeOf(field);
  return typesOf(field).includes('string') ? 'Text or JSON' : 'JSON';
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** The field's value as JSON text, or nothing if what is typed is no value of its kind. */
export function jsonOf(name: string, field: JsonSchema, draft: string): string | undefined {
  const control = controlOf(name, field);
  if (control === 'line' || control === 'text') return JSON.stringify(draft);
  if (control === 'number') return JSON_NUMBER.test(draft.trim()) ? draft.trim() : undefined;
  if (isJson(draft)) return draft;
  const types = typesOf(field);
  if (/^\s*[[{]/.test(draft)) return undefined;
  if (types.length === 0 || types.includes('string')) return JSON.stringify(draft);
  return types.includes('array') && field.items?.type === 'string'
    ? JSON.stringify(draft.split('\n').filter(Boolean))
    : undefined;
}

/** The filled fields as the text of a JSON object. */
export function valuesJson({ properties = {}, required = [] }: JsonSchema, drafts: Drafts): string {
  const members = Object.entries(properties).flatMap(([name, field]) => {
    const unticked =
      controlOf(name, field) === 'switch' && required.includes(name) ? String(field.default ?? false) : '';
    const draft = draftOf(drafts, name) || unticked;
    const json = draft && jsonOf(name, field, draft);
    return json ? `${JSON.stringify(name)}: ${json}` : [];
  });
  return `{${members.join(', ')}}`;
}

/** The reverse of `valuesJson`, or nothing if the fields cannot hold all of this JSON. */
export function draftsOf({ properties = {} }: JsonSchema, json: string): Drafts | undefined {
  const values = isJson(json) ? parseExactJson(json) : undefined;
  if (!isRecord(values)) return undefined;
  const drafts = Object.entries(values).map(([name, value]) => {
    const field = Object.hasOwn(properties, name) ? properties[name] : undefined;
    return [name, field && draftFor(name, field, value)];
  });
  return drafts.every(([, draft]) => draft) ? Object.fromEntries(drafts) : undefined;
}

function draftFor(name: string, field: JsonSchema, value: unknown): string | false | undefined {
  const json = stringifyJson(value);
  const isAmong = (choices: readonly unknown[] = [], one = value): boolean => choices.includes(one);
  switch (controlOf(name, field)) {
    case 'line':
      return typeof value === 'string' && !/[\r\n]/.test(value) && value;
    case 'text':
      return typeof value === 'string' && value;
    case 'switch':
    case 'choice':
      return isAmong(field.enum ?? [true, false]) && json;
    case 'choices':
      return Array.isArray(value) && value.every((one) => isAmong(field.items?.enum, one)) && json;
    default:
      return jsonOf(name, field, json);
  }
}

export const draftOf = (drafts: Drafts, name: string): string =>
  Object.hasOwn(drafts, name) ? (drafts[name] ?? '') : '';
