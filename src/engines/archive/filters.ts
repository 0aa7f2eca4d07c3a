import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import { asNumber, compare, FILTER_OPS, type FilterOp } from '../values/filter.js';
import type { Column } from './column.js';
import { comparable } from './comparable.js';

export interface Condition {
  field: string;
  /** One of `FILTER_OPS`, `in`, `range`, or any name that ends in `_min` or `_max`. */
  op: string;
  value: unknown;
}

export interface Columns {
  /** Nothing if no document has the field. */
  find(field: string): Column | undefined;
  /** Throws if no document has the field. */
  require(field: string): Column;
}

type DocumentTest = (document: number) => boolean;

const NUMBER = /(?:^-)?\d+(?:[.,]\d+|[ \u00a0\u202f]\d{3}\b)*/g;
const OPEN_ABOVE = /\+|\bor more\b|\band (?:up|over)\b|^from\b|^от\s|^[>≥]/i;
const OPEN_BELOW = /^up to\b|^до\s|^[<≤]/i;

/** One number, however its digits are grouped, or else a list such as "2,3,4". */
function numbersIn(digits: string): number[] {
  const number = comparable(digits);
  return typeof number === 'number' ? [number] : digits.split(/[,\s]/).map(Number);
}

/** The ends of a range such as "2-4", "2+", 3, [2, 4] or {min, max}. NaN where there is none. */
export function rangeOf(value: unknown): [least: number, most: number] {
  if (isRecord(value))
    return [Number(value.min ?? Number.NEGATIVE_INFINITY), Number(value.max ?? Number.POSITIVE_INFINITY)];
  const text = toText(value).trim();
  const numbers = Array.isArray(value) ? value.map(Number) : (text.match(NUMBER) ?? []).flatMap(numbersIn);
  if (numbers.length === 0) return [Number.NaN, Number.NaN];
  const isOpenBelow = numbers.length === 1 && OPEN_BELOW.test(text);
  const isOpenAbove = numbers.length === 1 ? OPEN_ABOVE.test(text) : text.includes('+');
  return [
    isOpenBelow ? Number.NEGATIVE_INFINITY : numbers.reduce((a, b) => Math.min(a, b)),
    isOpenAbove ? Number.POSITIVE_INFINITY : numbers.reduce((a, b) => Math.max(a, b)),
  ];
}

function numberOf({ field, value }: Condition): number {
  const number = asNumber(value);
  if (!Number.isNaN(number)) return number;
  throw new ToolError(
    'invalid_arguments',
    `The filter on ${field} needs a number.`,
    'Give digits alone, such as 4 or 19.5.',
  );
}

/** A range is one field, or the pair `FIELD_min` and `FIELD_max`. */
function rangeTest(condition: Condition, columns: Columns): DocumentTest {
  const { field, op } = condition;
  const wanted = numberOf(condition);
  const end = (name: 'min' | 'max'): Column =>
    columns.find(field) ??
    columns.find(`${field}_${name}`) ??
    columns.find(`${name}_${field}`) ??
    columns.require(field);
  const reachesUp = (): DocumentTest => end('max').where((value) => rangeOf(value)[1] >= wanted);
  const reachesDown = (): DocumentTest => end('min').where((value) => rangeOf(value)[0] <= wanted);
  if (op !== 'range') return op.endsWith('_min') ? reachesUp() : reachesDown();
  const [up, down] = [reachesUp(), reachesDown()];
  return (document) => up(document) && down(document);
}

const isDay = (value: unknown): value is string => typeof value === 'string' && /^\d{4}-\d\d-\d\d/.test(value);

function orderTest(op: FilterOp, condition: Condition, column: Column): DocumentTest {
  const { field, value } = condition;
  const wanted = isDay(value) ? value : numberOf(condition);
  const isAlike = (key: unknown): boolean => (isDay(wanted) ? isDay(key) : typeof key === 'number');
  // Else it would pass for a search that found nothing.
  if (!column.has((actual) => isAlike(comparable(actual))))
    throw new ToolError(
      'invalid_arguments',
      `No document has a ${isDay(wanted) ? 'date' : 'number'} in ${field}, so none can be compared with ${wanted}.`,
      "Give a number for a field of numbers, and 2027-01-31 for one of dates. A spreadsheet's dates must be saved as dates.",
    );
  if (!isDay(wanted)) return column.where((actual) => compare(op, comparable(actual), wanted));
  // ISO dates are in order as text. A day stands for all its times.
  const side = (actual: string): number => (actual.startsWith(wanted) ? 0 : actual < wanted ? -1 : 1);
  return column.where((actual) => {
    const day = comparable(actual);
    return isDay(day) && compare(op, side(day), 0);
  });
}

/** Models also write a list as "a, b". */
const listIn = (value: unknown): string[] =>
  typeof value === 'string' ? value.split(',').map((item) => item.trim()) : [];

export function documentTestOf(condition: Condition, columns: Columns): DocumentTest {
  const { field, op, value } = condition;
  if (op === 'in' || op === 'eq' || op === 'ne') {
    const options = op === 'in' ? [value].flat().flatMap((item) => [item, ...listIn(item)]) : [value];
    const isOption = (item: unknown): boolean => options.some((option) => compare('eq', item, option));
    return columns
      .require(field)
      .where((actual) => (isOption(actual) || [actual].flat().some(isOption)) !== (op === 'ne'));
  }
  const known = FILTER_OPS.find((name) => name === op);
  if (!known) return rangeTest(condition, columns);
  if (/^[gl]te?$/.test(known)) return orderTest(known, condition, columns.require(field));
  const wanted = known === 'exists' && value === 'false' ? false : value;
  const column = known === 'exists' ? columns.find(field) : columns.require(field);
  return column?.where((actual) => compare(known, actual, wanted)) ?? (() => wanted === false);
}
