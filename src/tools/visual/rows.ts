// Finds the rows in a value, and reads their columns.
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { ExactNumber, isRecord, toText } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { type ColumnOptions, Misfit, type Numeric, readDates, readNumbers } from '../../engines/data-files/columns.js';
import type { Data } from '../../engines/data-files/data-files.js';
import { parsePointer, valueAt } from '../../engines/values/pointer.js';
import { cellOf, keysOf, type Row } from '../../engines/visual/blocks.js';

const MAX_ROWS = 1_000_000;
const LIST_KEYS = ['rows', 'items', 'data', 'results', 'value'];

export const invalid = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);

const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]+/g, '');

function listIn(value: unknown): unknown[] | undefined {
  if (Array.isArray(value)) return value;
  if (!isRecord(value)) return undefined;
  const named = LIST_KEYS.map((key) => listIn(value[key])).find(Boolean);
  if (named) return named;
  const lists = Object.keys(value).filter((key) => Array.isArray(value[key]) && value[key].some(isRecord));
  if (lists.length > 1)
    throw invalid(
      `The data holds several lists: ${clip(lists.join(', '), 200)}.`,
      'Name one in `source.path`, or pass it alone.',
    );
  return lists[0] === undefined ? undefined : (value[lists[0]] as unknown[]);
}

/** The names beside rows that are lists: `columns`, else a first row of text. */
function gridRows(grid: unknown[][], columns: unknown): Row[] {
  const names = Array.isArray(columns)
    ? columns.map((column) => (isRecord(column) ? (column.key ?? column.name) : column))
    : grid[0];
  if (!names?.every((name) => typeof name === 'string') || grid.some((cells) => cells.length > names.length))
    throw invalid(
      'The rows are lists, and not every column has a name.',
      'Give each row as an object, or start with a row of names.',
    );
  return grid
    .slice(Array.isArray(columns) ? 0 : 1)
    .map((cells) => Object.fromEntries(names.map((name, index) => [name, cells[index]])));
}

/** @param columns The names of the cells, for rows that are lists. */
export function rowsIn(value: unknown, columns: unknown = isRecord(value) ? value.columns : undefined): Row[] {
  const list = listIn(value);
  if (!list) {
    if (
      isRecord(value) &&
      Object.values(value).every((item) => typeof item === 'number' || item instanceof ExactNumber)
    )
      return Object.entries(value).map(([key, item]) => ({ key, value: item }));
    throw invalid('The data holds no list of rows.', 'Give a list of objects, such as [{"city": "Oslo", "sales": 3}].');
  }
  if (list.length > MAX_ROWS)
    throw new ToolError('too_large', 'The data has over 1,000,000 rows.', 'Aggregate it where it is kept.');
  if (list.every(isRecord)) return list;
  if (list.every(Array.isArray)) return gridRows(list, columns);
  return list.map((item) => (isRecord(item) ? item : { value: item }));
}

/** The names of the columns of a CSV file or a query. */
export function namesIn({ value, columns }: Data): string[] | undefined {
  const given = isRecord(value) && Array.isArray(value.columns) ? value.columns : undefined;
  return columns?.map(({ name }) => name) ?? given?.filter((name) => typeof name === 'string');
}

/** A column: a key of the rows, or a path into them. */
export interface Field {
  name: string;
  of(row: Row): unknown;
}

/** Rows, read by the column. */
export class Sheet {
  readonly keys: () => readonly string[];

  /**
   * @param names The columns in their order, where the source gives one: an object puts a key such as 2026 first.
   * @param all The rows before any was filtered out, which say what fields there are.
   */
  constructor(
    readonly rows: readonly Row[],
    readonly locale: string | undefined,
    private readonly names: readonly string[] = [],
    private readonly all: readonly Row[] = rows,
  ) {
    this.keys = lazy(() => [...new Set([...names, ...keysOf(all)])]);
  }

  /** Letter case, spaces and underscores do not count, since a header is spelled anew with each export. */
  find(wanted: string): Field | undefined {
    const alike = (): string[] => this.keys().filter((key) => fold(key) === fold(wanted));
    const [name, another] = this.all.some((row) => Object.hasOwn(row, wanted)) ? [wanted] : alike();
    if (name !== undefined && another === undefined) return { name, of: (row) => cellOf(row, name) };
    const path = parsePointer(wanted);
    const isPresent =
      this.all.length === 0 || (path.length > 0 && this.all.some((row) => valueAt(row, path) !== undefined));
    return isPresent ? { name: wanted, of: (row) => valueAt(row, path) } : undefined;
  }

  /** A misspelt name must not pass as a column of empty cells. */
  field(wanted: string): Field {
    const field = this.find(wanted);
    if (field) return field;
    throw invalid(
      `The rows have no field "${clip(wanted, 80)}".`,
      suggest(
        wanted,
        this.keys().map((key) => clip(key, 60)),
      ),
    );
  }

  /** The column as numbers, also where they are written as text. */
  tryNumbers({ name, of }: Field): (Numeric | null)[] | Misfit {
    const values = this.rows.map((row) => of(row) ?? null);
    if (values.every((value) => value === null || Number.isFinite(value))) return values as (number | null)[];
    const isGiven = (value: unknown): value is Numeric => Number.isFinite(value) || value instanceof ExactNumber;
    const cells = values.map((value) => (isGiven(value) ? '0' : toText(value).trim()));
    const read = readNumbers(cells, this.optionsFor(name), true);
    return read instanceof Misfit
      ? read
      : values.map((value, index) => (isGiven(value) ? value : (read[index] ?? null)));
  }

  numbers(field: Field): (Numeric | null)[] {
    const numbers = this.tryNumbers(field);
    if (!(numbers instanceof Misfit)) return numbers;
    throw invalid(
      `"${field.name}" must hold numbers, but in row ${numbers.index + 1} ${numbers.problem}.`,
      'Choose another field, mend the value, or leave such rows out with `filter`.',
    );
  }

  /** The column as ISO dates, if it holds dates. */
  tryDates({ name, of }: Field): (string | null)[] | Misfit {
    return readDates(
      this.rows.map((row) => toText(of(row)).trim()),
      this.optionsFor(name),
    );
  }

  dates(field: Field): (string | null)[] {
    const dates = this.tryDates(field);
    if (!(dates instanceof Misfit)) return dates;
    throw invalid(
      `"${field.name}" must hold dates, but in row ${dates.index + 1} ${dates.problem}.`,
      'Choose another field.',
    );
  }

  /** Some of the rows, or all in another order. */
  with(rows: readonly Row[]): Sheet {
    return new Sheet(rows, this.locale, this.names, this.all);
  }

  private optionsFor(name: string): ColumnOptions {
    return { name, locale: this.locale, pointIsDecimal: true, place: (index) => `row ${index + 1}` };
  }
}
