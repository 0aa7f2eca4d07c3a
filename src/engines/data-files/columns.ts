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
  /** Is told of what had to be assumed. */
  note?(text: string): void;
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
/** 1/31/27, 31.01.27 and 31-Jan-27, up to the year. With hyphens and no month's name, the year may as well come first. */
const BEFORE_SHORT_YEAR = /^(?:\d\d?\/\d\d?\/|\d\d\.\d\d\.|\d\d?[ -]\p{L}{3,}[ -])(?=(\d\d)(?:$|,? \d\d?:))/u;
/** Not "sales to date" or "visits per day", which hold quantities. */
const DATE_NAME = /(?:^|(?<!to)[\s_-])(?:date|datum|fecha|дата)$|^(?:date of|fecha de|дата) /i;
/** These may also head a count of days or of milliseconds, so only the days of 2009 to 2036 are taken. */
const LOOSE_DATE_NAME =
  /^(?:day|timestamp)$|(?:creat|updat|modifi|delet|start|end|finish|order|shipp|post|publish)ed_at$/i;
const IDENTIFIER_NAME = /(?:^|[\s_-])(?:ids?|sku|code|version|ip|address|host|phone|tel|fax|zip|isbn)$/i;
const SERIAL = /^[2-7]\d{4}(?:[.,]\d+)?$/;
/** A spreadsheet's number for 1970-01-01. */
const UNIX_SERIAL = 25_569;

const wordsOf = (name: string): string => name.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, '_');

/** Under a name such as "version" or "ip", 1.10, 10.11.12 and 192.168.100.200 are neither numbers nor dates. */
export const areIdentifiers = (cells: readonly string[], name: string): boolean =>
  IDENTIFIER_NAME.test(wordsOf(name)) && !cells.every((cell) => isMissing(cell) || /^-?\d+(?:\.0)?$/.test(cell));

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
    // Nobody writes $1,200 for a dollar and twenty cents.
    const isEnglish = quantity.figure.includes(',') ? /^[$£¥₹]$/.test(quantity.unit) : options.pointIsDecimal;
    return readNumber(quantity.figure, localeOf() ?? (isEnglish ? 'en' : undefined));
  });
}

const withCentury = (cell: string): string =>
  cell.replace(BEFORE_SHORT_YEAR, (start, year) => start + (Number(year) < 50 ? '20' : '19'));

/** Trimmed cells as ISO dates. Those that are ISO already stay as they are. */
export function readDates(cells: readonly string[], options: ColumnOptions): (string | null)[] | Misfit {
  const shown = dayOrderShownBy(cells);
  // Many rows share a date, and reading one is slow.
  const read = new Map<string, string>();
  let hasShortYears = false;
  const readSpelled = (cell: string): string => {
    const whole = withCentury(cell);
    hasShortYears ||= whole !== cell;
    if (!SPELLED_DATE.test(whole)) throw new Unreadable(cell, 'is not a date');
    if ((dayOrderShownBy([cell]) ?? shown) !== shown)
      throw new Unreadable(cell, 'has day and month in another order than the dates before it');
    return readDate(whole, shown ?? options.locale);
  };
  const dates = readCells(cells, options, (cell) => {
    const isIso = ISO_DAY.test(cell);
    const key = isIso ? cell.slice(0, 10) : cell;
    const date = read.get(key) ?? readSpelled(key);
    read.set(key, date);
    return isIso ? cell : date;
  });
  if (hasShortYears && Array.isArray(dates))
    options.note?.(`In column "${options.name}", years of two digits are read as 1950 to 2049.`);
  return dates;
}

/** A spreadsheet's counts of days as ISO dates, in a column that is named as dates and holds nothing else. */
export function readSerialDates(cells: readonly string[], options: ColumnOptions): (string | null)[] | Misfit {
  const name = wordsOf(options.name);
  const isNamed = DATE_NAME.test(name);
  if (!isNamed && !LOOSE_DATE_NAME.test(name)) return new Misfit(0, 'is not named as a date');
  const dates = readCells(cells, options, (cell) => {
    if (!SERIAL.test(cell) || (!isNamed && cell[0] !== '4')) throw new Unreadable(cell, 'is not a count of days');
    const seconds = Math.round((Number(cell.replace(',', '.')) - UNIX_SERIAL) * 86_400);
    return new Date(seconds * 1000).toISOString().slice(0, seconds % 86_400 === 0 ? 10 : 19);
  });
  const first = dates instanceof Misfit ? -1 : dates.findIndex(Boolean);
  if (Array.isArray(dates) && first >= 0)
    options.note?.(
      `Column "${options.name}" is read as a spreadsheet's dates, in which ${cells[first]} is ${dates[first]}.`,
    );
  return dates;
}

function dayOrderShownBy(cells: readonly string[]): string | undefined {
  for (const cell of cells) {
    const [, first, second] = /^(\d\d?)[-/](\d\d?)(?:-\d{4}|\/\d\d)/.exec(cell) ?? [];
    if (Number(first) > 12) return 'en-GB';
    if (Number(second) > 12) return 'en-US';
  }
  return undefined;
}

export const toFloat = (value: Numeric): number => (value instanceof ExactNumber ? Number(value.text) : value);
