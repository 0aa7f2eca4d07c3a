import {
  areIdentifiers,
  type ColumnOptions,
  isMissing,
  localeShownBy,
  Misfit,
  readDates,
  readNumbers,
  readSerialDates,
  splitQuantity,
} from './columns.js';
import { findLayout, type Layout } from './csv-layout.js';
import { cellsOf, type Line } from './csv-lines.js';
import { findTotals, isCalledTotal } from './csv-totals.js';

export interface Column {
  name: string;
  /** A `date` is ISO 8601 text, with or without a time. */
  type: 'number' | 'date' | 'boolean' | 'text';
}

export interface CsvTable {
  columns: Column[];
  rows: Record<string, unknown>[];
}

const MAX_NAMED_LINES = 5;

function readColumn(cells: string[], options: ColumnOptions): { type: Column['type']; values: unknown[] } {
  const asText = (): { type: 'text'; values: unknown[] } => ({
    type: 'text',
    values: cells.map((cell) => cell || null),
  });
  if (areIdentifiers(cells, options.name)) return asText();
  for (const [type, read] of [
    ['date', readSerialDates],
    ['number', readNumbers],
    ['date', readDates],
  ] as const) {
    const values = read(cells, options);
    if (!(values instanceof Misfit) && values.some((value) => value !== null)) return { type, values };
  }
  if (cells.some(Boolean) && cells.every((cell) => /^(?:true|false|)$/i.test(cell)))
    return { type: 'boolean', values: cells.map((cell) => (cell ? cell.length === 4 : null)) };
  return asText();
}

/** A program that writes 1.200 also writes 900.000, so beside a bare 900 the point may group thousands. */
const mayGroupByPoint = (cells: readonly string[]): boolean =>
  [/^-?\d{1,3}\.\d\d0$/, /^-?[1-9]\d{0,2}$/].every((form) => cells.some((cell) => form.test(cell)));

/** The decimal mark of the file's columns of quantities, if they agree on one. */
function localeOfFile({ columns, body }: Layout): string | undefined {
  const shown = columns.flatMap(({ name, at }) => {
    const cells = cellsOf(body.slice(0, 1000), at);
    const areQuantities = !areIdentifiers(cells, name) && cells.every((cell) => isMissing(cell) || splitQuantity(cell));
    return (areQuantities && localeShownBy(cells)) || [];
  });
  return new Set(shown).size === 1 ? shown[0] : undefined;
}

/** Between commas, "1,234" beside a bare 900 is how a spreadsheet saves whole numbers. */
const groupsByComma = (cells: readonly string[]): boolean =>
  [/^-?[1-9]\d{0,2},\d{3}$/, /^-?[1-9]\d{0,2}$/].every((form) => cells.some((cell) => form.test(cell)));

function totalsNote(totals: readonly Line[]): string {
  const numbers = totals.slice(0, MAX_NAMED_LINES).map(({ number }) => number);
  if (totals.length === 1) return `The totals on line ${numbers[0]} are not counted as a row.`;
  const more = totals.length > numbers.length ? ` and ${totals.length - numbers.length} more` : '';
  return `The totals on lines ${numbers.join(', ')}${more} are not counted as rows.`;
}

/** A delimited table with typed columns. `note` is told of each part of the text that was not taken as it stands. */
export function parseCsv(text: string, locale: string | undefined, note: (text: string) => void): CsvTable {
  const layout = findLayout(text, note);
  const { separator, columns, body: lines } = layout;
  const numberLocale = localeOfFile(layout);
  const optionsOf = (column: number, rows: readonly Line[]): ColumnOptions => ({
    name: columns.find(({ at }) => at === column)?.name ?? '',
    locale,
    numberLocale: numberLocale ?? (separator === ',' && groupsByComma(cellsOf(rows, column)) ? 'en' : undefined),
    pointIsDecimal: separator !== ';' && !mayGroupByPoint(cellsOf(rows, column)),
    place: (index) => `line ${rows[index]?.number}`,
    note,
  });
  const totals = findTotals(lines, (column) => optionsOf(column, lines));
  const body = lines.filter((line) => !totals.has(line));
  if (totals.size > 0) note(totalsNote(lines.filter((line) => totals.has(line))));
  const doubtful = body.find(isCalledTotal);
  if (doubtful)
    note(
      `Line ${doubtful.number} is called a total but is not plainly a sum, so it counts as a row, as do any like it.`,
    );

  const read = columns.map(({ name, at }) => {
    const cells = cellsOf(body, at);
    const { type, values } = readColumn(cells, optionsOf(at, body));
    const mark = cells.find((cell, index) => cell && values[index] === null);
    if (mark) note(`In column "${name}", marks such as "${mark}" count as empty.`);
    return { name, type, values };
  });
  return {
    columns: read.map(({ name, type }) => ({ name, type })),
    rows: body.map((_line, index) => Object.fromEntries(read.map(({ name, values }) => [name, values[index]]))),
  };
}
