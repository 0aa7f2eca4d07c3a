import { lazy } from '../../core/lazy.js';
import {
  type ColumnOptions,
  localeShownBy,
  Misfit,
  readDates,
  readNumbers,
  splitQuantity,
  toFloat,
} from './columns.js';
import { findLayout, type Line } from './csv-layout.js';

export interface Column {
  name: string;
  /** A `date` is ISO 8601 text, with or without a time. */
  type: 'number' | 'date' | 'boolean' | 'text';
}

export interface CsvTable {
  columns: Column[];
  rows: Record<string, unknown>[];
}

const TOTAL = /^(?:(?:grand )?totals?|sum|summe|gesamt|totale?|totaal|итого|всего|合计|合計):?$/i;

function readColumn(cells: string[], options: ColumnOptions): { type: Column['type']; values: unknown[] } {
  for (const [type, read] of [
    ['number', readNumbers],
    ['date', readDates],
  ] as const) {
    const values = read(cells, options);
    if (!(values instanceof Misfit) && values.some((value) => value !== null)) return { type, values };
  }
  if (cells.some(Boolean) && cells.every((cell) => /^(?:true|false|)$/i.test(cell)))
    return { type: 'boolean', values: cells.map((cell) => (cell ? cell.length === 4 : null)) };
  return { type: 'text', values: cells.map((cell) => cell || null) };
}

/** A last row that is called a total and holds the sum of a column. Left in, it would double every sum. */
function isTotalsRow(body: readonly Line[], optionsOf: (column: number) => ColumnOptions): boolean {
  const last = body.at(-1)?.cells ?? [];
  if (body.length < 2 || !last.some((cell) => TOTAL.test(cell))) return false;
  return last.some((cell, column) => {
    if (!splitQuantity(cell)) return false;
    const numbers = readNumbers(cellsOf(body, column), optionsOf(column), true);
    if (numbers instanceof Misfit) return false;
    const floats = numbers.map((value) => toFloat(value ?? 0));
    const total = floats.pop() ?? 0;
    return Math.abs(floats.reduce((sum, value) => sum + value, 0) - total) <= Math.abs(total) * 0.001;
  });
}

const cellsOf = (body: readonly Line[], column: number): string[] => body.map(({ cells }) => cells[column] ?? '');

/** A delimited table with typed columns. `note` is told of each part of the text that was not taken as data. */
export function parseCsv(text: string, locale: string | undefined, note: (text: string) => void): CsvTable {
  const { separator, header, body } = findLayout(text, note);
  const numberLocale = lazy(() => localeShownBy(body.slice(0, 1000).flatMap(({ cells }) => cells)));
  const optionsOf = (column: number): ColumnOptions => ({
    name: header[column] ?? '',
    locale,
    numberLocale: numberLocale(),
    pointIsDecimal: separator !== ';',
    place: (index) => `line ${body[index]?.number}`,
  });
  if (isTotalsRow(body, optionsOf)) note(`The totals on line ${body.pop()?.number} are not counted as a row.`);

  const read = header.map((name, column) => {
    const cells = cellsOf(body, column);
    const { type, values } = readColumn(cells, optionsOf(column));
    const mark = cells.find((cell, index) => cell && values[index] === null);
    if (mark) note(`In column "${name}", marks such as "${mark}" count as empty.`);
    return { name, type, values };
  });
  return {
    columns: read.map(({ name, type }) => ({ name, type })),
    rows: body.map((_line, index) => Object.fromEntries(read.map(({ name, values }) => [name, values[index]]))),
  };
}
