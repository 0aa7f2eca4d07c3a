import { isRecord, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import { Misfit, type Numeric, toFloat } from '../../engines/data-files/columns.js';
import type { Row } from '../../engines/visual/blocks.js';
import { compareNumbers, sum } from './exact.js';
import { instantOf } from './filter.js';
import { type Field, invalid, type Sheet } from './rows.js';

const OPS = ['count', 'sum', 'avg', 'min', 'max'] as const;

type Op = (typeof OPS)[number];

/** One column of the result. A count with no field counts rows. */
export interface Measure {
  op: Op;
  field?: Field;
  name: string;
}

export interface Grouped {
  rows: Row[];
  measures: Measure[];
  notes: string[];
}

const EXAMPLE = 'Give for example {"count": true, "sum": ["amount"]}.';

function opOf(word: unknown): Op {
  const op = OPS.find(
    (known) =>
      known ===
      toText(word)
        .toLowerCase()
        .replace(/^(?:average|mean)$/, 'avg'),
  );
  if (!op) throw invalid(`There is no aggregate "${toText(word)}".`, `${suggest(toText(word), OPS)} ${EXAMPLE}`);
  return op;
}

function requested(given: unknown): { op: Op; field?: string }[] {
  if (!isRecord(given)) return [{ op: opOf(given) }];
  if ('op' in given) return requested({ [toText(given.op)]: given.field ?? true });
  return Object.entries(given).flatMap(([word, fields]) => {
    const names = [fields]
      .flat()
      .filter((field) => typeof field === 'string' && field !== '*' && field !== 'true') as string[];
    if (fields === false) return [];
    return names.length > 0 ? names.map((field) => ({ op: opOf(word), field })) : [{ op: opOf(word) }];
  });
}

/** A result column is named after its field, with the op in front where that alone would not tell it apart. */
function measuresOf(sheet: Sheet, aggregate: unknown, keys: readonly Field[]): Measure[] {
  const asked = [aggregate ?? []].flat().flatMap(requested);
  const wanted = (asked.length > 0 ? asked : [{ op: 'count' as Op }]).map(
    ({ op, field }: { op: Op; field?: string }) => {
      if (field === undefined && op !== 'count') throw invalid(`${op} needs a field.`, EXAMPLE);
      return { op, field: field === undefined ? undefined : sheet.field(field) };
    },
  );
  const plainName = ({ op, field }: (typeof wanted)[number]): string => (op === 'count' ? op : (field?.name ?? ''));
  const plainNames = [...keys.map(({ name }) => name), ...wanted.map(plainName)];
  const taken = new Set(keys.map(({ name }) => name));
  return wanted.map((measure) => {
    const plain = plainName(measure);
    const isShared = plainNames.indexOf(plain) !== plainNames.lastIndexOf(plain);
    let name = isShared && measure.field ? `${measure.op}_${measure.field.name}` : plain;
    while (taken.has(name)) name += '_';
    taken.add(name);
    return { ...measure, name };
  });
}

/** The indexes of each group's rows, in the order in which groups first appear. */
function groupsOf({ rows }: Sheet, keys: readonly Field[]): number[][] {
  if (keys.length === 0) return [rows.map((_, index) => index)];
  const [only] = keys as [Field];
  const idOf = (row: Row): string =>
    keys.length === 1 ? toText(only.of(row)) : JSON.stringify(keys.map(({ of }) => toText(of(row))));
  const groups = new Map<string, number[]>();
  for (const [index, row] of rows.entries()) {
    const id = idOf(row);
    const members = groups.get(id);
    if (members) members.push(index);
    else groups.set(id, [index]);
  }
  return [...groups.values()];
}

const extreme = <T>(values: T[], op: Op, compare: (a: T, b: T) => number): T =>
  values.reduce((best, value) => (compare(value, best) * (op === 'max' ? 1 : -1) > 0 ? value : best));

function reduceNumbers(op: Op, values: Numeric[]): Numeric {
  if (op === 'sum') return sum(values);
  // The last digits of a quotient are noise: a third of 0.3 is 0.1.
  return op === 'avg'
    ? Number((toFloat(sum(values)) / values.length).toPrecision(15))
    : extreme(values, op, compareNumbers);
}

/** As in SQL, empty cells are passed over, and a group with none but those has no value. */
function columnOf(sheet: Sheet, { op, field }: Measure, groups: number[][], notes: Set<string>): unknown[] {
  if (!field) return groups.map(({ length }) => length);
  if (op === 'count')
    return groups.map((members) => members.filter((index) => toText(field.of(sheet.rows[index] as Row)) !== '').length);
  const reduce = <T>(cells: (T | null)[], toOne: (values: T[]) => T): (T | null)[] => {
    const empty = cells.filter((cell) => cell === null).length;
    if (empty > 0) notes.add(`${empty} of ${cells.length} rows have no value in "${field.name}".`);
    return groups.map((members) => {
      const values = members.map((index) => cells[index] ?? null).filter((value) => value !== null);
      return values.length > 0 ? toOne(values) : null;
    });
  };
  const dates = (op === 'min' || op === 'max') && sheet.tryNumbers(field) instanceof Misfit && sheet.tryDates(field);
  if (Array.isArray(dates))
    return reduce(dates, (values) => extreme(values, op, (a, b) => instantOf(a) - instantOf(b)));
  return reduce(sheet.numbers(field), (values) => reduceNumbers(op, values));
}

export function grouped(sheet: Sheet, keys: readonly Field[], aggregate: unknown): Grouped {
  const measures = measuresOf(sheet, aggregate, keys);
  const groups = groupsOf(sheet, keys);
  const notes = new Set<string>();
  const columns = measures.map((measure) => columnOf(sheet, measure, groups, notes));
  const rows = groups.map(([first = 0], index) =>
    Object.fromEntries([
      ...keys.map(({ name, of }) => [name, of(sheet.rows[first] as Row) ?? null]),
      ...measures.map(({ name }, at) => [name, columns[at]?.[index]]),
    ]),
  );
  return { rows, measures, notes: [...notes] };
}
