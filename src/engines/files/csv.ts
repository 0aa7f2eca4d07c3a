import { parse } from 'csv-parse/sync';
import { stringify } from 'csv-stringify/sync';
import { toText } from '../../core/json.js';

const FORMULA_START = /^(?:[\t\r]|\s*[=+\-@＝＋－＠])/;
const NUMBER = /^[+-]?(?:\d[\d.,]*|\.\d+)(?:e[+-]?\d+)?%?$/i;

/** A cell's text, with an apostrophe before what a spreadsheet would run as a formula. A signed number stays a number. */
function inertCell(value: unknown): string {
  const text = toText(value);
  return FORMULA_START.test(text) && !NUMBER.test(text) ? `'${text}` : text;
}

/** Rows of cells as CSV, in which formulas stay text. */
export function gridToCsv(grid: readonly (readonly unknown[])[], delimiter = ','): string {
  // A spreadsheet may split at another separator than ours, so a cell that holds one is quoted.
  const options = { delimiter, quoted_match: /[,;\t\r\n]/ };
  return stringify(
    grid.map((row) => row.map(inertCell)),
    options,
  );
}

/** Objects as CSV under a header, in which formulas stay text. The columns default to every key of the rows. */
export function toCsv(
  rows: readonly Record<string, unknown>[],
  columns: readonly string[] = [...new Set(rows.flatMap((row) => Object.keys(row)))],
  delimiter = ',',
): string {
  const cellsOf = (row: Record<string, unknown>): unknown[] =>
    columns.map((key) => (Object.hasOwn(row, key) ? row[key] : undefined));
  return gridToCsv([columns, ...rows.map(cellsOf)], delimiter);
}

/** CSV text in which formulas stay text. If it holds none, it is returned as it came. Throws if it is not CSV. */
export function withInertFormulas(csv: string): string {
  const header = csv.slice(0, csv.search(/[\r\n]|$/)).replace(/"[^"]*"/g, '');
  const [delimiter = ','] = [',', ';', '\t'].sort((a, b) => header.split(b).length - header.split(a).length);
  const options = {
    delimiter,
    bom: true,
    relax_column_count: true,
    relax_quotes: true,
    record_delimiter: ['\r\n', '\n', '\r'],
  };
  const grid: string[][] = parse(csv, options);
  // A spreadsheet that splits at another separator sees other cells.
  const hidesFormula = (cell: string): boolean =>
    [cell, ...cell.split(/[,;\t]/)].some((part) => inertCell(part) !== part);
  if (!grid.some((row) => row.some(hidesFormula))) return csv;
  return (csv.startsWith('\ufeff') ? '\ufeff' : '') + gridToCsv(grid, delimiter);
}
