import { isRecord, stringifyJson, toText } from '../../core/json.js';
import { encodeComponent } from '../template/filters.js';
import type { PairStyle } from './schema.js';

/** How a list or an object is written, by its key. `*` stands for every other key. */
export type PairStyles = Readonly<Record<string, PairStyle>>;

type Pair = [key: string, encodedValue: string];

const DELIMITERS: Partial<Record<PairStyle, string>> = { comma: ',', space: '%20', pipe: '%7C', tab: '%09' };

function bracketed(key: string, value: unknown): Pair[] {
  if (!Array.isArray(value) && !isRecord(value)) return [[key, encodeComponent(value)]];
  return Object.entries(value).flatMap(([inner, item]) => bracketed(`${key}[${inner}]`, item));
}

function pairsOf(key: string, value: unknown, style: PairStyle): Pair[] {
  if (style === 'json') return [[key, encodeComponent(stringifyJson(value))]];
  if (style === 'brackets') return bracketed(key, value);
  if (style === 'spread' && isRecord(value))
    return Object.entries(value).flatMap(([inner, item]) => pairsOf(inner, item, 'repeat'));
  const delimiter = DELIMITERS[style];
  if (delimiter) {
    const items = isRecord(value) ? Object.entries(value).flat() : [value].flat();
    return [[key, items.map(encodeComponent).join(delimiter)]];
  }
  return (Array.isArray(value) ? value : [value]).map((item) => [key, encodeComponent(item)]);
}

/** `key=value` pairs for a query or a form. Unless `styles` says otherwise, a list repeats its key. */
export function encodePairs(values: Record<string, unknown>, keepsEmpty: boolean, styles?: PairStyles): string {
  const pairs: string[] = [];
  for (const [name, value] of Object.entries(values)) {
    if (!keepsEmpty && toText(value) === '') continue;
    const style = styles?.[Object.hasOwn(styles, name) ? name : '*'] ?? 'repeat';
    for (const [key, encoded] of pairsOf(name, value, style))
      if (keepsEmpty || encoded !== '') pairs.push(`${encodeComponent(key)}=${encoded}`);
  }
  return pairs.join('&');
}
