// Rows that add up other rows. Left in, they would double every sum.
import { type ColumnOptions, isMissing, Misfit, readNumbers, splitQuantity, toFloat } from './columns.js';
import { cellsOf, type Line } from './csv-lines.js';

const WORD =
  '(?:(?:grand |sub-? ?)?total(?:s|e|es)?|totaal|sum|(?:gesamt|zwischen)?summe|gesamt|ergebnis|итого?|всего|合计|合計)';
const ONLY_TOTAL = new RegExp(`^${WORD}:?$`, 'i');
const MAY_BE_TOTAL = new RegExp(`^${WORD} |(?:^| )${WORD}:?$`, 'i');
/** The rows may be rounded, and their total not. */
const TOLERANCE = 0.001;

const isCalled = (pattern: RegExp, { cells }: Line): boolean => cells.some((cell) => pattern.test(cell));

/** Whether a line names the group that ends above it, as a spreadsheet's "North Total" does. */
const namesGroup = ({ cells }: Line, above: Line | undefined): boolean =>
  cells.some((cell) => MAY_BE_TOTAL.test(cell) && above?.cells.includes(cell.replace(MAY_BE_TOTAL, '')));

/** A total has no words of its own but its name, which comes first. "Dim Sum" and a claim's "Total loss" are data. */
function isShapedAsTotal(line: Line, neighbour: Line | undefined, isLast: boolean): boolean {
  const nameAt = line.cells.findIndex((cell) => MAY_BE_TOTAL.test(cell));
  if (nameAt < 0 || !neighbour) return false;
  // The table's own total may be numbered like a row, and say "all" in its other cells.
  const isNumberOrEmpty = (cell: string): boolean => /^\d*$/.test(cell);
  if (isLast && isCalled(ONLY_TOTAL, line) && line.cells.slice(0, nameAt).every(isNumberOrEmpty)) return true;
  const isNoNews = (cell: string, at: number): boolean =>
    at === nameAt || isMissing(cell) || cell === neighbour.cells[at] || (at > nameAt && !!splitQuantity(cell));
  const hasGap = neighbour.cells.some((cell, at) => cell && !line.cells[at]);
  const isPlain = isCalled(ONLY_TOTAL, line) || namesGroup(line, neighbour);
  return line.cells.every(isNoNews) && (isPlain || hasGap || isLast);
}

/** Each column's numbers, or nothing for one that holds others. */
function numbersOf(body: readonly Line[], optionsOf: (column: number) => ColumnOptions, asked: Line[]): number[][] {
  const width = asked.reduce((widest, { cells }) => Math.max(widest, cells.length), 0);
  return Array.from({ length: width }, (_, column) => {
    if (!asked.some(({ cells }) => splitQuantity(cells[column] ?? ''))) return [];
    // Whether the column is ambiguous is settled later, without its totals.
    const { numberLocale = 'en', ...options } = optionsOf(column);
    const numbers = readNumbers(cellsOf(body, column), { ...options, numberLocale }, true);
    return numbers instanceof Misfit ? [] : numbers.map((value) => toFloat(value ?? 0));
  });
}

/** How many rows are added up, and the sum of each column. */
class Tally {
  count = 0;
  private readonly sums: number[] = [];

  constructor(private readonly numbers: number[][]) {}

  add(row: number): void {
    this.count++;
    for (const [column, values] of this.numbers.entries())
      this.sums[column] = (this.sums[column] ?? 0) + (values[row] ?? 0);
  }

  /** For each number of the row but zero, whether it is its column's sum. */
  matches(row: number): boolean[] {
    return this.numbers.flatMap((values, column) => {
      const value = values[row];
      return value ? Math.abs((this.sums[column] ?? 0) - value) <= Math.abs(value) * TOLERANCE : [];
    });
  }
}

/** The rows that are called a total and hold the sums of a group or of all rows, and a last one with sums and no name. */
export function findTotals(body: readonly Line[], optionsOf: (column: number) => ColumnOptions): Set<Line> {
  const [first, last] = [body[0], body.at(-1)];
  const isNameless = (line: Line): boolean =>
    line === last &&
    line.cells.every((cell) => !cell || splitQuantity(cell)) &&
    // Among a few rows of numbers alone, a gap beside a sum may well be chance.
    (body.length > 5 || !splitQuantity(first?.cells[0] ?? '')) &&
    body.findIndex(({ cells }) => !cells[0]) === body.length - 1;
  const isSuspect = (line: Line, row: number): boolean =>
    isShapedAsTotal(line, body[row - 1] ?? body[1], line === last) || isNameless(line);
  const suspects = new Set(body.filter(isSuspect));
  const totals = new Set<Line>();
  if (suspects.size === 0) return totals;
  const numbers = numbersOf(body, optionsOf, [...suspects]);
  const isOneOfSeveral = (line: Line): boolean => suspects.size > 1 && isCalled(ONLY_TOTAL, line);
  const isTotal = (line: Line, row: number, tally: Tally): boolean => {
    const matches = tally.matches(row);
    // Beside its sums, the table's own total may hold an average. Any other row could be a firm called Total Wine.
    const isOfTable = (line === first || line === last) && isCalled(ONLY_TOTAL, line);
    const hasEnoughRows = tally.count > 1 || isOfTable || namesGroup(line, body[row - 1]) || isOneOfSeveral(line);
    return matches.includes(true) && hasEnoughRows && (isOfTable || !matches.includes(false));
  };
  const all = new Tally(numbers);
  let group = new Tally(numbers);
  const isOnTop = first && isCalled(ONLY_TOTAL, first);
  for (const [row, line] of body.entries()) {
    if (suspects.has(line) && (isTotal(line, row, group) || isTotal(line, row, all))) {
      totals.add(line);
      group = new Tally(numbers);
    } else if (row > 0 || !isOnTop) for (const tally of [all, group]) tally.add(row);
  }
  if (isOnTop && isTotal(first, 0, all)) totals.add(first);
  // A name that also stands over other numbers is a category of the data, and its sums are chance.
  const nameOf = ({ cells }: Line): string | undefined => cells.find((cell) => MAY_BE_TOTAL.test(cell));
  const categories = new Set(body.filter((line) => !totals.has(line)).flatMap((line) => nameOf(line) ?? []));
  return new Set([...totals].filter((line) => !categories.has(nameOf(line) ?? '')));
}

export const isCalledTotal = (line: Line): boolean => isCalled(ONLY_TOTAL, line);
