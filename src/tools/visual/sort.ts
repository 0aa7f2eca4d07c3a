import { isRecord, toText } from '../../core/json.js';
import { Misfit } from '../../engines/data-files/columns.js';
import type { Row } from '../../engines/visual/blocks.js';
import type { Measure } from './aggregate.js';
import { compareNumbers } from './exact.js';
import { instantOf } from './filter.js';
import { type Field, invalid, type Sheet } from './rows.js';

type Comparison = (a: number, b: number) => number;

interface Order {
  by: string;
  isDescending: boolean;
}

const HINT = 'Give a field such as "amount", or "-amount" for the largest first.';

function descends(direction: unknown): boolean {
  if (/^(?:desc(?:ending)?|-1|true)$/i.test(toText(direction))) return true;
  if (/^(?:asc(?:ending)?|1|false|)$/i.test(toText(direction))) return false;
  throw invalid(`A sort has no direction "${toText(direction)}".`, 'Use "asc" or "desc".');
}

/** "-amount", "amount desc", `{by, order}` or `{amount: "desc"}`. */
function ordersOf(given: unknown): Order[] {
  if (typeof given === 'string') {
    const [, minus, by = '', direction] = /^(-)?(.*?)(?:[ :](asc|desc))?$/is.exec(given.trim()) ?? [];
    return [{ by, isDescending: minus !== undefined || descends(direction) }];
  }
  if (!isRecord(given)) throw invalid('The sort cannot be read.', HINT);
  const { by, field, key, column, ...rest } = given;
  const name = by ?? field ?? key ?? column;
  if (name === undefined)
    return Object.entries(given).map(([one, direction]) => ({ by: one, isDescending: descends(direction) }));
  const { order, dir, direction, desc, descending, ...unknown } = rest;
  const [stray] = Object.keys(unknown);
  if (stray) throw invalid(`A sort has no key "${stray}".`, HINT);
  return [{ by: toText(name), isDescending: descends(order ?? dir ?? direction ?? desc ?? descending) }];
}

/** Empty cells come last either way. */
const byValues =
  <T>(values: (T | null)[], compare: (a: T, b: T) => number, sign: number): Comparison =>
  (a, b) => {
    const [first, second] = [values[a] ?? null, values[b] ?? null];
    return first === null || second === null
      ? Number(first === null) - Number(second === null)
      : sign * compare(first, second);
  };

function comparisonOf(sheet: Sheet, field: Field, sign: number): Comparison {
  const numbers = sheet.tryNumbers(field);
  if (!(numbers instanceof Misfit)) return byValues(numbers, compareNumbers, sign);
  const dates = sheet.tryDates(field);
  if (!(dates instanceof Misfit))
    return byValues(
      dates.map((date) => (date === null ? null : instantOf(date))),
      (a, b) => a - b,
      sign,
    );
  const { compare } = new Intl.Collator(sheet.locale ?? 'en', { numeric: true });
  return byValues(
    sheet.rows.map((row) => toText(field.of(row)) || null),
    compare,
    sign,
  );
}

/** A measure also answers to the names that a model would guess for it. */
function fieldOf(sheet: Sheet, by: string, measures: readonly Measure[]): Field {
  const meant = measures.filter(({ op, field }) =>
    [op, `${op}_${field?.name}`, `${field?.name}_${op}`, `${op}(${field?.name ?? '*'})`].includes(by),
  );
  return sheet.find(by) ?? sheet.field(meant.length === 1 ? (meant[0]?.name ?? by) : by);
}

export function sorted(sheet: Sheet, sort: unknown, measures: readonly Measure[]): Sheet {
  const orders = [sort ?? []].flat().flatMap(ordersOf);
  if (orders.length === 0 || sheet.rows.length === 0) return sheet;
  const comparisons = orders.map(({ by, isDescending }) =>
    comparisonOf(sheet, fieldOf(sheet, by, measures), isDescending ? -1 : 1),
  );
  const indexes = sheet.rows
    .map((_, index) => index)
    .sort((a, b) => comparisons.reduce((order, compare) => order || compare(a, b), 0));
  return sheet.with(indexes.map((index) => sheet.rows[index] as Row));
}
