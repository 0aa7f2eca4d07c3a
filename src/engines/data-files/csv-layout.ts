// Finds the table in a delimited file: its header, and the lines around it that are not data.
import { clip } from '../../core/content.js';
import { isMissing, splitQuantity } from './columns.js';
import { isFigure, type Line, looksLikeDay, readLines, usualWidth } from './csv-lines.js';
import { isCalledTotal } from './csv-totals.js';
import { badData } from './fault.js';

export interface Layout {
  separator: string;
  /** Each column's name and place in a line. */
  columns: { name: string; at: number }[];
  body: Line[];
}

const MAX_LINES_ABOVE_HEADER = 30;

const filled = (cells: readonly string[]): number => cells.filter(Boolean).length;

const widthOf = (cells: readonly string[]): number => cells.findLastIndex(Boolean) + 1;

const isComment = ({ cells }: Line): boolean => /^#\s/.test(cells[0] ?? '');

const quote = ({ cells }: Line): string => JSON.stringify(clip(cells.filter(Boolean).join(' '), 60));

/** Titles, export details and group names stand above the header, and fill fewer cells than it does. */
function findHeader(lines: readonly Line[]): number {
  const top = lines.slice(0, MAX_LINES_ABOVE_HEADER);
  const fullest = Math.max(...top.map(({ cells }) => filled(cells)));
  const index = top.findIndex((line, at) => {
    const count = filled(line.cells);
    const next = lines[at + 1]?.cells ?? [];
    // "# of items" is a name, and some programs write the header as a comment.
    if (isComment(line)) return count > 1 && count >= fullest && isData(lines[at + 1], lines[at + 2]);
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
    cell.length <= 12 && !isFigure(cell) && below.every((line) => isFigure(line.cells[column] || '0'));
  const isOverFigures = (cell: string, column: number): boolean =>
    isUnit(cell, column) && below.some((line) => line.cells[column]);
  return (
    below.length > 1 &&
    cells.length > 1 &&
    !cells.every(isMissing) &&
    cells.every((cell, column) => isMissing(cell) || isOverFigures(cell, column))
  );
}

/** As over a cross table: a name, and then three or more rising steps such as ages, sizes or percentiles. */
function isScale([name = '', ...steps]: readonly string[]): boolean {
  const values = steps.map((step) => (/^\d+%?$/.test(step) ? Number.parseInt(step, 10) : Number.NaN));
  return !isFigure(name) && values.length > 2 && values.every((value, at) => value > (values[at - 1] ?? -1));
}

/** Whether a line has figures just where the next has, and they are not the years, months or 1, 2, 3 of a header. */
function isData(line: Line | undefined, next: Line | undefined): boolean {
  const cells = line?.cells ?? [];
  const kindOf = (cell = ''): string => (looksLikeDay(cell) ? 'date' : (splitQuantity(cell)?.unit ?? 'text'));
  const figures = cells.filter(isFigure);
  const isYears = figures.every((cell) => /^(?:19|20)\d\d(?:\.?(?:0\d|1[0-2]))?$/.test(cell));
  const isCount =
    figures.length > 1 && cells.slice(-figures.length).every((cell, at) => Number(cell) === Number(figures[0]) + at);
  const isAlike = (cell: string, at: number): boolean =>
    isMissing(cell) || isMissing(next?.cells[at] ?? '') || kindOf(cell) === kindOf(next?.cells[at]);
  return next !== undefined && cells[0] !== '' && !isYears && !isCount && cells.every(isAlike);
}

/** Where the remarks under a table start: lone cells, after an empty line or the totals. */
function findFooter(body: readonly Line[]): number {
  const start = body.findLastIndex(({ cells }) => filled(cells) > 1) + 1;
  const [before, first] = [body[start - 1], body[start]];
  if (!before || !first || body.findIndex(({ cells }) => filled(cells) === 1) < start) return body.length;
  const isApart = (first.isSetOff && !before.isSetOff) || isCalledTotal(before) || isComment(first);
  return isApart ? start : body.length;
}

/** After an empty line, a line of words with figures above and below one of them. */
function findSecondHeader(body: readonly Line[]): Line | undefined {
  return body.find(({ cells, isSetOff }, at) => {
    const [above, below] = [body[at - 1], body[at + 1]];
    if (!isSetOff || !above || !below || above.isSetOff || below.isSetOff || cells.some(isFigure)) return false;
    const namesFigures = (cell: string, column: number): boolean =>
      !isMissing(cell) && [above, below].every((line) => isFigure(line.cells[column] ?? ''));
    return filled(cells) > 1 && cells.some(namesFigures);
  });
}

/** The lines under the header that are rows. */
function rowsUnder(header: Line, lines: Line[], note: (text: string) => void): Line[] {
  const isRepeat = ({ cells }: Line): boolean => header.cells.every((name, at) => name === (cells[at] ?? ''));
  const repeat = filled(header.cells) > 1 ? lines.find(isRepeat) : undefined;
  if (repeat) note(`The header is repeated from line ${repeat.number} on, which is not data.`);
  const body = repeat ? lines.filter((line) => !isRepeat(line)) : lines;
  if (body[0] && isUnitsRow(body[0], body.slice(1, 50)))
    note(`Line ${body[0].number} gives units: ${quote(body.shift() as Line)}.`);
  const second = findSecondHeader(body);
  if (second)
    throw badData(
      `Line ${second.number} (${quote(second)}) starts a second table.`,
      'Save each table as a file of its own.',
    );
  const tooWide = body.find(({ cells }) => widthOf(cells) > header.cells.length);
  if (tooWide) {
    const message = `Line ${tooWide.number} has ${widthOf(tooWide.cells)} values, and the header on line ${header.number} has ${header.cells.length} names.`;
    throw badData(message, 'Put quotes around a value that holds the separator, or name every column.');
  }
  return body;
}

export function findLayout(text: string, note: (text: string) => void): Layout {
  const { separator, lines } = readLines(text);
  const at = findHeader(lines);
  const top = lines[at];
  if (!top) throw badData('It holds no table.', 'Export it again.');
  if (at > 0)
    note(`The table starts on line ${top.number}; what stands above it (${quote(lines[0] as Line)}) is not data.`);
  const isLikeData = isData(top, lines[at + 1]);
  const hasHeader =
    !isLikeData || (isScale(top.cells) && !lines.some((line) => line !== top && line.cells[0] === top.cells[0]));
  if (!hasHeader) note(`Line ${top.number} holds values and not names, so the columns are numbered.`);
  else if (isLikeData) note(`The rising numbers on line ${top.number} are taken as the names of the columns.`);
  const body = hasHeader ? rowsUnder(top, lines.slice(at + 1), note) : lines.slice(at);
  const [footer] = body.splice(findFooter(body));
  if (footer) note(`The table ends before line ${footer.number}; what stands there (${quote(footer)}) is not data.`);

  const width = body.reduce((widest, { cells }) => Math.max(widest, widthOf(cells)), widthOf(top.cells));
  const given = Array.from({ length: width }, (_, column) => (hasHeader && top.cells[column]) || '');
  const columns = uniqueNames(given).map((name, column) => ({ name, at: column }));
  return { separator, body, columns: columns.filter(({ at }) => given[at] || body.some(({ cells }) => cells[at])) };
}
