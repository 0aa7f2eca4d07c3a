// Cuts a delimited file into lines of cells.
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { splitQuantity } from './columns.js';
import { badData } from './fault.js';

export interface Line {
  cells: string[];
  number: number;
  /** Whether an empty line stands before it. */
  isSetOff: boolean;
}

const SEPARATORS = ['\t', ';', ',', '|'];
const SAMPLE_CHARS = 64 * 1024;

export const cellsOf = (lines: readonly Line[], column: number): string[] =>
  lines.map(({ cells }) => cells[column] ?? '');

export const looksLikeDay = (cell: string): boolean => /^\d{1,4}[-/.]\d\d?[-/.]\d\d/.test(cell);

export const isFigure = (cell: string): boolean => splitQuantity(cell) !== undefined || looksLikeDay(cell);

/** Exports write ="007" to keep a spreadsheet from dropping the zeros. */
const unguarded = (cell: string): string => (cell[0] === '=' ? cell.replace(/^="([^"]*)"$/, '$1') : cell);

function split(text: string, delimiter: string, more: Options = {}): Line[] {
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ltrim: true };
  const lines: Line[] = [];
  let number = 1;
  let isSetOff = false;
  for (const raw of parse(text, { ...options, ...more }) as string[][]) {
    const cells = raw.map((cell) => unguarded(cell.trim()));
    const isEmpty = !cells.some(Boolean);
    if (!isEmpty) lines.push({ cells, number, isSetOff });
    isSetOff = isEmpty;
    number += 1;
    for (const cell of raw) if (cell.includes('\n')) number += cell.split('\n').length - 1;
  }
  return lines;
}

/** The most common number of cells in a line, and how many lines have it. */
export function usualWidth(lines: readonly Line[]): { width: number; count: number } {
  const counts = new Map<number, number>();
  for (const { cells } of lines) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width = 0, count = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  return { width, count };
}

/** The separator that gives the most lines the same number of cells. A comma loses a tie, since it may be decimal. */
function findSeparator(text: string): string {
  const sample = text.slice(0, SAMPLE_CHARS);
  const scored = SEPARATORS.filter((separator) => sample.includes(separator)).map((separator) => {
    const lines = split(sample, separator, { skip_records_with_error: true, to: 200 });
    const { count } = usualWidth(lines.filter(({ cells }) => cells.length > 1));
    const header = lines.find(({ cells }) => cells.length > 1);
    // Under a single name, the commas of "1,5" or "Jan 5, 2027" are part of the values.
    const cutsValues = separator === ',' && header !== lines[0] && /\d/.test(header?.cells[0] ?? '');
    const isOneColumn = !header || (cutsValues && header.cells.some(isFigure)) || count < lines.length / 4;
    return { separator, count: isOneColumn ? 0 : count };
  });
  const [best] = scored.sort((a, b) => b.count - a.count);
  return best?.count ? best.separator : '\0';
}

/** A quote that was not meant to open a value runs on to the next one, and takes the rows between them with it. */
function swallowsRows({ cells }: Line, separator: string): boolean {
  return cells.some(
    (cell) => cell[0] === '"' && cell.includes('\n') && cell.split(separator).length >= Math.max(cells.length, 2),
  );
}

function isStrictCsv(text: string, separator: string): boolean {
  try {
    split(text, separator, { relax_quotes: false });
    return true;
  } catch {
    return false;
  }
}

/** The lines that hold anything. Excel's `sep=` line names the separator. */
export function readLines(given: string): { separator: string; lines: Line[] } {
  const unix = given.replace(/\r\n?/g, '\n');
  const [declaration = '', declared] = /^"?sep=(.)"?(?=\n)/i.exec(unix) ?? [];
  const text = unix.slice(declaration.length);
  const separator = declared ?? findSeparator(text);
  const hint = 'Close the quote, and double each quote inside a value.';
  try {
    const lines = split(text, separator);
    const open = lines.find((line) => swallowsRows(line, separator));
    if (open && !isStrictCsv(text, separator))
      throw badData(`Line ${open.number} opens a quote that runs on into the next rows.`, hint);
    return { separator, lines };
  } catch (error) {
    throw error instanceof CsvError ? badData(`It is not valid CSV: ${error.message}.`, hint) : error;
  }
}
