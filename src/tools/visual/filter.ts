import { isRecord, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import { Misfit, type Numeric } from '../../engines/data-files/columns.js';
import { compare, FILTER_OPS, type FilterOp } from '../../engines/values/filter.js';
import { compareNumbers } from './exact.js';
import { type Field, invalid, type Sheet } from './rows.js';

interface Condition {
  field: string;
  op: FilterOp | 'in';
  value: unknown;
}

const MONTH = /^\d{4}-\d\d$/;
const OPS = [...FILTER_OPS, 'in'];
const SIGNS: Record<string, string> = {
  '=': 'eq',
  '==': 'eq',
  '!=': 'ne',
  '>': 'gt',
  '>=': 'gte',
  '<': 'lt',
  '<=': 'lte',
};
const ORDERS: Partial<Record<string, (order: number) => boolean>> = {
  gt: (order) => order > 0,
  gte: (order) => order >= 0,
  lt: (order) => order < 0,
  lte: (order) => order <= 0,
};

function condition(field: string, given: unknown, value: unknown): Condition {
  const word = toText(given ?? (Array.isArray(value) ? 'in' : 'eq')).toLowerCase();
  const op = Object.hasOwn(SIGNS, word) ? SIGNS[word] : word;
  if (!op || !OPS.includes(op)) throw invalid(`A filter has no op "${word}".`, suggest(word, OPS));
  if (value === undefined && op !== 'exists')
    throw invalid(`The filter on "${field}" has no value.`, 'Give {field, op, value}.');
  return { field, op: op as Condition['op'], value };
}

/** `{field, op, value}` (or `path`, as in a state_tool), or `{region: "North", amount: {gt: 5}}`. */
function conditionsOf(given: unknown): Condition[] {
  if (!isRecord(given)) throw invalid('A filter must be an object.', 'Give {field, op, value}.');
  const field = given.field ?? given.path ?? given.column ?? given.key;
  if (typeof field === 'string' && ('value' in given || 'op' in given))
    return [condition(field, given.op, given.value)];
  return Object.entries(given).flatMap(([name, wanted]) => {
    if (!isRecord(wanted)) return condition(name, undefined, wanted);
    return 'op' in wanted
      ? condition(name, wanted.op, wanted.value)
      : Object.entries(wanted).map(([op, value]) => condition(name, op, value));
  });
}

/** A date alone is compared with the day of a time. */
function compareDates(a: string, b: string): number {
  if (a.length === 10 || b.length === 10) return a.slice(0, 10).localeCompare(b.slice(0, 10));
  return instantOf(a) - instantOf(b);
}

/** A time with no offset is read as UTC, so that this machine's zone changes nothing. */
export function instantOf(date: string): number {
  const iso = date.replace(' ', 'T').replace(/(:\d\d(?:\.\d+)?[+-]\d\d)$/, '$1:00');
  return Date.parse(iso.length === 10 || /(?:Z|[+-]\d\d:?\d\d)$/.test(iso) ? iso : `${iso}Z`);
}

function ordersToMonth(sheet: Sheet, { name, of }: Field, month: string): (number | undefined)[] {
  const dates = sheet.dates({ name, of: (row) => toText(of(row)).replace(MONTH, '$&-01') });
  return dates.map((date) => date?.slice(0, month.length).localeCompare(month));
}

/** How each row's value stands to the wanted one, as numbers or as dates. */
function ordersTo(sheet: Sheet, field: Field, value: unknown): (number | undefined)[] {
  if (MONTH.test(toText(value))) return ordersToMonth(sheet, field, toText(value));
  const one = sheet.with([{}]);
  const wanted = { name: field.name, of: () => value };
  const [number, date] = [one.tryNumbers(wanted), one.tryDates(wanted)].map((read) =>
    read instanceof Misfit ? null : read[0],
  );
  if (number !== null && number !== undefined)
    return sheet
      .numbers(field)
      .map((actual) => (actual === null ? undefined : compareNumbers(actual, number as Numeric)));
  if (!date)
    throw invalid(
      `The filter on "${field.name}" compares with ${JSON.stringify(toText(value))}.`,
      'Give a number or a date such as 2027-01-31.',
    );
  return sheet.dates(field).map((actual) => (actual === null ? undefined : compareDates(actual, date as string)));
}

function filterOnce(sheet: Sheet, field: Field, { op, value }: Condition): Sheet {
  const accepts = ORDERS[op];
  if (accepts) {
    const orders = ordersTo(sheet, field, value);
    return sheet.with(sheet.rows.filter((_, index) => orders[index] !== undefined && accepts(orders[index])));
  }
  const matches = (actual: unknown): boolean =>
    op === 'in' ? [value].flat().some((one) => compare('eq', actual, one)) : compare(op, actual, value);
  return sheet.with(sheet.rows.filter((row) => matches(field.of(row))));
}

/** The rows that meet every condition. */
export function filtered(sheet: Sheet, filter: unknown): Sheet {
  const conditions = [filter ?? []].flat().flatMap(conditionsOf);
  return conditions.reduce((left, one) => filterOnce(left, sheet.field(one.field), one), sheet);
}
