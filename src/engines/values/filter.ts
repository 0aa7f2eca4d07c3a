import * as z from 'zod';
import { toText } from '../../core/json.js';
import { parsePointer, valueAt } from './pointer.js';

export const FILTER_OPS = ['eq', 'ne', 'contains', 'prefix', 'gt', 'gte', 'lt', 'lte', 'exists'] as const;

export type FilterOp = (typeof FILTER_OPS)[number];

export const filterSchema = z.strictObject({
  path: z.string().default('').describe('The field of each item to test, dotted. Default: the item itself.'),
  op: z
    .enum(FILTER_OPS)
    .default('eq')
    .describe('Text is compared without regard to case; `gt`, `gte`, `lt` and `lte` compare numbers.'),
  value: z.unknown().optional().describe('What to compare with.'),
});

export type ValueFilter = z.output<typeof filterSchema>;

const folded = (value: unknown): string => toText(value).toLowerCase();

export function asNumber(value: unknown): number {
  if (typeof value === 'number') return value;
  const text = toText(value);
  return text.trim() === '' ? Number.NaN : Number(text);
}

function isEqual(actual: unknown, wanted: unknown): boolean {
  if (actual === undefined || actual === null || wanted === undefined || wanted === null)
    return (actual ?? null) === (wanted ?? null);
  const hasNumber = typeof actual === 'number' || typeof wanted === 'number';
  return folded(actual) === folded(wanted) || (hasNumber && asNumber(actual) === asNumber(wanted));
}

export function compare(op: FilterOp, actual: unknown, wanted: unknown): boolean {
  switch (op) {
    case 'eq':
      return isEqual(actual, wanted);
    case 'ne':
      return !isEqual(actual, wanted);
    case 'contains':
      return Array.isArray(actual)
        ? actual.some((item) => isEqual(item, wanted))
        : folded(actual).includes(folded(wanted));
    case 'prefix':
      return folded(actual).startsWith(folded(wanted));
    case 'gt':
      return asNumber(actual) > asNumber(wanted);
    case 'gte':
      return asNumber(actual) >= asNumber(wanted);
    case 'lt':
      return asNumber(actual) < asNumber(wanted);
    case 'lte':
      return asNumber(actual) <= asNumber(wanted);
    case 'exists':
      return (actual !== undefined && actual !== null) === (wanted !== false);
  }
}

export function compileFilter({ path, op, value }: ValueFilter): (item: unknown) => boolean {
  const keys = parsePointer(path);
  return (item) => compare(op, valueAt(item, keys), value);
}
