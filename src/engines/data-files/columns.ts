// A cell alone is often ambiguous (1,234 or 01/02/2027) where its column is not, so values are read by the column.
import { clip } from '../../core/content.js';
import { ExactNumber } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { readDate } from '../values/dates.js';
import { readNumber } from '../values/numbers.js';
import { Unreadable } from '../values/unreadable.js';
import { badData } from './fault.js';

export type Numeric = number | ExactNumber;

export interface ColumnOptions {
  name: string;
  locale?: string;
  /** The locale to go by when neither the column nor `locale` says which mark is decimal. */
  numberLocale?: string;
  /** With nothing else to go by, 1.234 is a fraction, as programs write it. */
  pointIsDecimal?: boolean;
  /** Where a cell stands, for a message: "line 7". */
  place(index: number): string;
}

const MISSING = /^(?:|[-–—]|n\/?a|nan|null|none|#n\/a|#(?:div\/0|value|ref|num|null)!|#name\?)$/i;
const PLAIN_NUMBER = /^-?(?:0|[1-9]\d{0,10})(?:\.\d{1,2})?$/;
const FIGURE = String.raw`(?:\d[\d.,'’ ]*\d|\d|\.\d+)(?:e[+-]?\d+)?`;
const UNIT = String.raw`[^\d\s()+\-−–.,:/][^\d\s()]{0,7}`;
const SPELLED_NUMBER = new RegExp(
  String.raw`^(\()?([-−–+])?(\p{Sc})? ?([-−–])?(${FIGURE})(-)? ?(${UNIT})?(\))?$`,
  'iu',
);
/** Postcodes, account and telephone numbers are digits but not quantities. */
const CODE = /^(?:0\d|\+[\d ]{8,}$|\d+e\d{3,}$)/i;
const ISO_DAY = /^\d{4}-\d\d-\d\d/;
const DAY_SHAPES = [
  String.raw`\d{4}[-/.]\d\d?[-/.]\d\d?`,
  String.raw`\d\d?[-/.]\d\d?[-/.]\d{4}`,
  String.raw`\d\d?\.?[ -]\p{L}{3,}\.?,?[ -]\d{4}`,
  String.raw`\p{L}{3,}\.? \d\d?,? \d{4}`,
];
const SPELLED_DATE = new RegExp(String.raw`^(?:${DAY_SHAPES.join('|')})(?:,?[ T]\d\d?:\d\d[\w :.+-]{0,20})?$`, 'u');

export const isMissing = (cell: string): boolean => cell.length < 8 && MISSING.test(cell);

/** The signed figure of a cell and the unit beside it, if the cell is one quantity. */
export function splitQuantity(cell: string): { figure: string; unit: string } | undefined {
  if (cell.length > 100) return undefined;
  const match = SPELLED_NUMBER.exec(cell.normalize('NFKC'));
  if (!match) return undefined;
  const [, open, sign, currency = '', innerSign, figure = '', lateSign, unit = '', close] = match;
  if (Boolean(open) !== Boolean(close)) return undefined;
  const isNegative = open || innerSign || lateSign || (sign && sign !== '+');
  return { figure: isNegative ? `-${figure}` : figure, unit: currency + unit };
}

/** A locale with the decimal mark that these cells show, if any of them shows one. */
export function localeShownBy(cells: Iterable<string>): string | undefined {
  for (const cell of cells) {
    if (!/[.,]/.test(cell)) continue;
    const figure = splitQuantity(cell)?.figure.replace('-', '') ?? '';
    if (/^[1-9]\d{0,2}[.,]\d{3}$/.test(figure)) continue;
    if (/^[\d,'’ ]*\.\d+(?:e.*)?$|^\d{1,3}(?:,\d{3}){2,}$/i.test(figure)) return 'en';
    if (/^[\d.'’ ]*,\d+(?:e.*)?$|^\d{1,3}(?:\.\d{3}){2,}$/i.test(figure)) return 'de';
  }
  return undefined;
}

/** Why a column cannot be read as numbers or as dates. */
export class Misfit {
  constructor(
    readonly index: number,
    readonly problem: string,
  ) {}
}

/** Reads each cell, stopping at the first that does not fit. A cell that could mean two things is an error. */
function readCells<T>(
  cells: readonly string[],
  options: ColumnOptions,
  read: (cell: string) => T,
): (T | null)[] | Misfit {
  const values: (T | null)[] = [];
  let ambiguity: Misfit | undefined;
  for (const [index, cell] of cells.entries()) {
    try {
      values.push(isMissing(cell) ? null : read(cell));
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      if (!error.isAmbiguous) return new Misfit(index, error.message);
      ambiguity ??= new Misfit(index, error.message);
    }
  }
  if (!ambiguity) return values;
  const where = `Column "${clip(options.name, 60)}", ${options.place(ambiguity.index)}`;
  throw badData(`${where}: ${ambiguity.problem}.`, 'Or write numbers as 1234.5 and dates as 2027-01-31.');
}

/**
 * Trimmed cells as numbers, with `null` for an empty cell or a mark such as n/a.
 * @param asQuantities For a column that must be numbers: one unit throughout ($5, 12 kg) and leading zeros are taken.
 */
export function readNumbers(
  cells: readonly string[],
  options: ColumnOptions,
  asQuantities = false,
): (Numeric | null)[] | Misfit {
  const localeOf = lazy(() => localeShownBy(cells) ?? options.locale ?? options.numberLocale);
  let columnUnit: string | undefined;
  const checkUnit = (cell: string, unit: string): void => {
    // A currency sign is often left off some cells. Any other unit may be a scale, as in 5% beside 0.05.
    if (unit === '' && /^\p{Sc}$/u.test(columnUnit ?? '')) return;
    if (columnUnit === undefined || (columnUnit === '' && /^\p{Sc}$/u.test(unit))) columnUnit = unit;
    if (unit !== columnUnit) throw new Unreadable(cell, 'has another unit than the values before it');
    if (/^\p{Sc}?(?:[kKMB]|bn)$/u.test(unit)) throw new Unreadable(cell, 'is abbreviated');
  };
  return readCells(cells, options, (cell) => {
    if (PLAIN_NUMBER.test(cell)) {
      if (columnUnit !== '') checkUnit(cell, '');
      return Number(cell);
    }
    const quantity = splitQuantity(cell);
    if (!quantity || (!asQuantities && (quantity.unit || CODE.test(cell))))
      throw new Unreadable(cell, 'is not a number');
    checkUnit(cell, quantity.unit);
    const isMachineMade = options.pointIsDecimal && !quantity.figure.includes(',');
    return readNumber(quantity.figure, localeOf() ?? (isMachineMade ? 'en' : undefined));
  });
}

/** Trimmed cells as ISO dates. Those that are ISO already stay as they are. */
export function readDates(cells: readonly string[], options: ColumnOptions): (string | null)[] | Misfit {
  const shown = dayOrderShownBy(cells);
  // Many rows share a date, and reading one is slow.
  const read = new Map<string, string>();
  return readCells(cells, options, (cell) => {
    if (ISO_DAY.test(cell)) return cell;
    if (read.has(cell)) return read.get(cell) as string;
    if (!SPELLED_DATE.test(cell)) throw new Unreadable(cell, 'is not a date');
    if ((dayOrderShownBy([cell]) ?? shown) !== shown)
      throw new Unreadable(cell, 'has day and month in another order than the dates before it');
    const date = readDate(cell, shown ?? options.locale);
    read.set(cell, date);
    return date;
  });
}

function dayOrderShownBy(cells: readonly string[]): string | undefined {
  for (const cell of cells) {
    const [, first, second] = /^(\d\d?)[-/](\d\d?)[-/]\d{4}/.exec(cell) ?? [];
    if (Number(first) > 12) return 'en-GB';
    if (Number(second) > 12) return 'en-US';
  }
  return undefined;
}

export const toFloat = (value: Numeric): number => (value instanceof ExactNumber ? Number(value.text) : value);
