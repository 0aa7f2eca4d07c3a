import { collapseSpaces } from '../../../core/content.js';
import { type Mark, withStrikesMarked } from '../block.js';
import { BLOCK_TAGS, STRUCK_TAGS } from './tags.js';
import { childElements, type Element, findAll } from './tree.js';

const MAX_COLUMNS = 200;
/** Spans may repeat a table's cells this many times over; past that, a few bytes of markup would fill the memory. */
const MAX_GROWTH = 20;
const MAX_DATA_CELL_CHARS = 600;
/** Stands on both sides of struck-out words while a table is read. Unicode keeps it for such private use. */
const STRIKE = '\ufdd0';

interface Cell {
  text: string;
  element: Element;
}

export interface Table {
  /** The header first, with each spanning cell repeated. Several header rows are merged into one. */
  rows: string[][];
  /** Each cell once. */
  text: string;
  /** What is struck out in `text`. */
  marks: Mark[];
}

/** An element's text, with a line break for each `<br>` and block, and `strike` around what is struck out. */
export function textWithin(element: Element, strike = ''): string {
  const parts: string[] = [];
  const endLine = (): void => {
    if (parts.at(-1)?.endsWith('\n') === false) parts.push('\n');
  };
  const visit = (node: Element | string, isStruck: boolean): void => {
    if (typeof node === 'string')
      return void parts.push(isStruck ? node.replace(/\S(?:.*\S)?/s, `${strike}$&${strike}`) : node);
    if (node.tag === 'br') return void parts.push('\n');
    if (BLOCK_TAGS.has(node.tag)) endLine();
    for (const child of node.children) if (child) visit(child, isStruck || STRUCK_TAGS.has(node.tag));
    if (BLOCK_TAGS.has(node.tag)) endLine();
  };
  visit(element, false);
  return parts.join('');
}

const isCell = ({ tag }: Element): boolean => tag === 'td' || tag === 'th';

function spanOf({ element }: Cell, name: string, most: number): number {
  const span = Number.parseInt(element.attributes[name] ?? '1', 10);
  return span === 0 && name === 'rowspan' ? most : Math.max(1, Math.min(span || 1, most));
}

function spread(rows: readonly Cell[][]): string[][] | undefined {
  const grid: string[][] = rows.map(() => []);
  let room = 10_000 + MAX_GROWTH * rows.flat().reduce((sum, { text }) => sum + text.length + 1, 0);
  for (const [top, cells] of rows.entries()) {
    let left = 0;
    for (const cell of cells) {
      while (grid[top]?.[left] !== undefined) left++;
      const width = spanOf(cell, 'colspan', MAX_COLUMNS);
      const markdown = cell.text.replaceAll(STRIKE, '~~');
      for (const row of grid.slice(top, top + spanOf(cell, 'rowspan', rows.length))) {
        room -= width * (cell.text.length + 1);
        if (room < 0) return undefined;
        for (let column = left; column < left + width; column++) row[column] = markdown;
      }
      left += width;
    }
  }
  const length = grid.reduce((most, row) => Math.max(most, row.length), 0);
  if (length > MAX_COLUMNS) return undefined;
  return grid.map((row) => Array.from({ length }, (_, column) => row[column] ?? ''));
}

const isHeaderRow = (cells: readonly Cell[]): boolean =>
  cells.every(({ element, text }) => element.tag === 'th' || element.parent?.parent?.tag === 'thead' || !text);

/** A table with no header gets an empty one. */
function withOneHeader(grid: string[][], headerRows: number): string[][] {
  const above = grid.slice(0, headerRows);
  const header = (grid[0] ?? []).map((_, column) =>
    [...new Set(above.map((row) => row[column]))].filter(Boolean).join(' / '),
  );
  return [header, ...grid.slice(headerRows)];
}

const holdsText = ({ children }: Element): boolean =>
  children.some((child) => typeof child === 'string' && child.trim() !== '');

function hasStrayText(element: Element): boolean {
  const isRead = (child: Element): boolean =>
    (element.tag === 'tr' && isCell(child)) || (element.tag === 'table' && child.tag === 'caption');
  return holdsText(element) || childElements(element).some((child) => !isRead(child) && hasStrayText(child));
}

/** The cells of a table of data. A table that only lays out other content gives nothing. */
export function readTable(table: Element): Table | undefined {
  if (table.attributes.role === 'presentation') return undefined;
  if (findAll(table, ({ tag }) => tag === 'table' || tag === 'pre' || tag === 'h1').length > 0) return undefined;
  const rows = findAll(table, ({ tag }) => tag === 'tr')
    .map((row) => childElements(row).filter(isCell))
    .map((cells) =>
      cells.map((element) => ({
        element,
        text: collapseSpaces(textWithin(element, STRIKE)).replaceAll(STRIKE + STRIKE, ''),
      })),
    )
    .filter((cells) => cells.length > 0);
  const headerRows = Math.max(
    0,
    rows.findIndex((cells) => !isHeaderRow(cells)),
  );
  const isRegular = rows.length > 1 && rows.some((cells) => cells.length > 1);
  const holdsProse = rows.some((cells) => cells.some(({ text }) => text.length > MAX_DATA_CELL_CHARS));
  const grid = (headerRows > 0 || (isRegular && !holdsProse)) && spread(rows);
  if (!grid) return undefined;
  // Text outside the cells, as in broken markup, must not be lost.
  if (hasStrayText(table)) return undefined;
  const lines = rows.map((cells) => cells.map(({ text }) => text).join('\t'));
  return { rows: withOneHeader(grid, headerRows), ...withStrikesMarked(lines.join('\n').trim(), STRIKE) };
}
