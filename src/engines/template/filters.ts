import { ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';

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

/** Ours, beside MiniJinja's own. */
export const BUILTIN_FILTERS = {
  urlencode,
  slugify,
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
