// Finds the table in a delimited file: its separator, its header, and the rows around it that are not data.
import { CsvError, type Options, parse } from 'csv-parse/sync';
import { clip } from '../../core/content.js';
import { isMissing, splitQuantity } from './columns.js';
import { badData } from './fault.js';

export interface Line {
  cells: string[];
  number: number;
}

export interface Layout {
  separator: string;
  header: string[];
  body: Line[];
}

const SEPARATORS = ['\t', ';', ',', '|'];
const SAMPLE_CHARS = 64 * 1024;
const MAX_LINES_ABOVE_HEADER = 30;

const filled = (cells: readonly string[]): number => cells.filter(Boolean).length;

const widthOf = (cells: readonly string[]): number => cells.findLastIndex(Boolean) + 1;

const isFigure = (cell: string): boolean => splitQuantity(cell) !== undefined || /^\d{1,4}[-/.]\d\d?[-/.]\d/.test(cell);

function split(text: string, delimiter: string, more: Options = {}): Line[] {
  const options = { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, ltrim: true };
  const lines: Line[] = [];
  let number = 1;
  for (const raw of parse(text, { ...options, ...more }) as string[][]) {
    const cells = raw.map((cell) => cell.trim());
    if (cells.some(Boolean)) lines.push({ cells, number });
    number += 1;
    for (const cell of raw) if (cell.includes('\n')) number += cell.split('\n').length - 1;
  }
  return lines;
}

/** The most common number of cells in a line, and how many lines have it. */
function usualWidth(lines: readonly Line[]): { width: number; count: number } {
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
    const { width, count } = usualWidth(lines.filter(({ cells }) => cells.length > 1));
    const header = lines.find(({ cells }) => cells.length > 1);
    // Under a single name, the marks in the lines below are part of the values.
    const isOneColumn = !header || (header !== lines[0] && header.cells.some(isFigure)) || count < lines.length / 4;
    return { separator, count: isOneColumn ? 0 : count, width };
  });
  const [best] = scored.sort((a, b) => b.count - a.count);
  return best?.count ? best.separator : '\0';
}

/** Titles, export details and group names stand above the header, and fill fewer cells than it does. */
function findHeader(lines: readonly Line[]): number {
  const top = lines.slice(0, MAX_LINES_ABOVE_HEADER);
  const fullest = Math.max(...top.map(({ cells }) => filled(cells)));
  const isComment = ({ cells }: Line): boolean => /^#\s/.test(cells[0] ?? '');
  const index = top.findIndex((line, at) => {
    if (isComment(line)) return false;
    const count = filled(line.cells);
    const next = lines[at + 1]?.cells ?? [];
    // A table's corner is often empty, and a stray cell may widen one row.
    const lacksOnlyCorner = line.cells[0] === '' && count >= next.length - 1;
    const isAsWide = count > 1 && count >= usualWidth(top.slice(at + 1)).width;
    const headsFigures = count > 1 && count === widthOf(line.cells) && count > fullest / 2 && next.some(isFigure);
    return count >= fullest || lacksOnlyCorner || isAsWide || headsFigures;
  });
  return Math.max(index, 0);
}

function uniqueNames(cells: readonly string[]): string[] {
  const taken = new Set<string>();
  return cells.map((cell, index) => {
    const base = cell || `column_${index + 1}`;
    let name = base;
    for (let copy = 2; taken.has(name); copy++) name = `${base}_${copy}`;
    taken.add(name);
    return name;
  });
}

/** A row of units has short words only over columns of figures. */
function isUnitsRow({ cells }: Line, below: readonly Line[]): boolean {
  const isUnit = (cell: string, column: number): boolean =>
    cell.length <= 12 &&
    !isFigure(cell) &&
    !isMissing(cell) &&
    below.every((line) => isFigure(line.cells[column] || '0'));
  const isOverFigures = (cell: string, column: number): boolean =>
    isUnit(cell, column) && below.some((line) => line.cells[column]);
  return below.length > 1 && cells.length > 1 && cells.every((cell, column) => !cell || isOverFigures(cell, column));
}

function splitWhole(text: string, separator: string): Line[] {
  try {
    return split(text, separator);
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw badData(`It is not valid CSV: ${error.message}.`, 'Close the quote, and double each quote inside a value.');
  }
}

export function findLayout(given: string, note: (text: string) => void): Layout {
  const unix = given.replace(/\r\n?/g, '\n');
  const [declaration = '', declared] = /^"?sep=(.)"?(?=\n)/i.exec(unix) ?? [];
  const text = unix.slice(declaration.length);
  const separator = declared ?? findSeparator(text);
  const lines = splitWhole(text, separator);
  const at = findHeader(lines);
  const names = lines[at];
  if (!names) throw badData('It holds no table.', 'Export it again.');
  const quote = ({ cells }: Line): string => JSON.stringify(clip(cells.filter(Boolean).join(' '), 60));
  if (at > 0)
    note(`The header is on line ${names.number}; what stands above it (${quote(lines[0] as Line)}) is not data.`);

  const body = lines.slice(at + 1);
  if (body[0] && isUnitsRow(body[0], body.slice(1, 50)))
    note(`Line ${body[0].number} gives units: ${quote(body.shift() as Line)}.`);
  const tooWide = body.find(({ cells }) => widthOf(cells) > names.cells.length);
  if (tooWide) {
    const message = `Line ${tooWide.number} has ${widthOf(tooWide.cells)} values, and the header on line ${names.number} has ${names.cells.length} names.`;
    throw badData(message, 'Put quotes around a value that holds the separator, or name every column.');
  }
  const width = body.reduce((widest, { cells }) => Math.max(widest, widthOf(cells)), widthOf(names.cells));
  return { separator, header: uniqueNames(names.cells.slice(0, width)), body };
}
