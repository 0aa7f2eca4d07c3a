import { ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import { composeMessage } from '../mail/compose.js';

export type Filter = (value: unknown, ...args: unknown[]) => unknown;

export const encodeComponent = (value: unknown): string => encodeURIComponent(toText(value).toWellFormed());

function urlencode(value: unknown): string {
  if (!isRecord(value)) return encodeComponent(value);
  return Object.entries(value)
    .map(([key, item]) => `${encodeComponent(key)}=${encodeComponent(item)}`)
    .join('&');
}

function slugify(value: unknown): string {
  const withoutAccents = toText(value)
    .normalize('NFD')
    .replace(/(?<=\p{Script=Latin})\p{M}+/gu, '')
    .normalize('NFC');
  return (withoutAccents.toLowerCase().match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).join('-');
}

function pathSegment(value: unknown, index: unknown = 0): string {
  const text = toText(value);
  const path = URL.canParse(text, 'https://host') ? new URL(text, 'https://host').pathname : text;
  return path.split('/').filter(Boolean).at(Number(index)) ?? '';
}

/** A list or an object in OpenAPI's `simple`, `label` or `matrix` style. A `*` after the style's name explodes it. */
export function styled(value: unknown, style: string, name: string, encode: (part: unknown) => string): string {
  if (value === undefined || value === null || value === '') return '';
  const start = { l: '.', m: ';' }[style[0] as string] ?? '';
  const label = start === ';' ? `${encode(name)}=` : '';
  const entries = isRecord(value) ? Object.entries(value) : undefined;
  if (!style.endsWith('*')) return start + label + (entries ?? [value]).flat().map(encode).join(',');
  const parts =
    entries?.map((entry) => entry.map(encode).join('=')) ?? [value].flat().map((item) => label + encode(item));
  return start + parts.join(start || ',');
}

function backslash(value: unknown, reserved: unknown): string {
  return Array.from(toText(value), (char) =>
    char === '\\' || toText(reserved).includes(char) ? `\\${char}` : char,
  ).join('');
}

/** Ours, beside MiniJinja's own. */
export const BUILTIN_FILTERS = {
  urlencode,
  slugify,
  backslash,
  wrap: (value, key) => (value === undefined ? undefined : [value].flat().map((item) => ({ [toText(key)]: item }))),
  mime: composeMessage,
  tojson: (value) => stringifyJson(value ?? null),
  // It marks a value whose slashes separate segments; the URL builder does the encoding.
  path: (value) => value,
  path_segment: pathSegment,
  base64: (value) => Buffer.from(toText(value)).toString('base64'),
  base64url: (value) => Buffer.from(toText(value)).toString('base64url'),
} satisfies Record<string, Filter>;

/** A filter that looks its value up in a table of the config. */
export function lookupFilter(name: string, table: Record<string, unknown>): Filter {
  const { case_insensitive: ignoresCase, default: fallback, ...rows } = table;
  const fold = (key: string): string => (ignoresCase ? key.trim().toLowerCase() : key);
  const values = new Map(Object.entries(rows).map(([key, value]) => [fold(key), value]));
  return (value) => {
    const key = toText(value);
    const found = values.get(fold(key)) ?? fallback;
    if (found !== undefined || key === '') return found;
    throw new ToolError(
      'invalid_arguments',
      `${JSON.stringify(key.slice(0, 100))} is not known to ${name}.`,
      suggest(key, Object.keys(rows)),
    );
  };
}
