// Blocks as plain text, for a terminal.
import { clip } from '../../core/content.js';
import type { VisualBlock } from '../../core/result.js';
import {
  type Block,
  type ChartBlock,
  isFile,
  known,
  plural,
  shownColumns,
  type TableBlock,
  tableOf,
} from './blocks.js';
import { ARROWS, type Card, cardOf } from './cards.js';
import { cellsWide, oneLine } from './lettering.js';

const MAX_ROWS = 50;
const MAX_CELL = 48;
const BAR_WIDTH = 36;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

function aligned(lines: string[][], isRight: (column: number) => boolean): string[] {
  const widths = (lines[0] ?? []).map((_, column) => Math.max(...lines.map((cells) => cellsWide(cells[column] ?? ''))));
  const pad = (cell: string, column: number): string => {
    const space = ' '.repeat((widths[column] ?? 0) - cellsWide(cell));
    return isRight(column) ? space + cell : cell + space;
  };
  return lines.map((cells) => cells.map(pad).join('  ').trimEnd());
}

const leftOut = (count: number): string[] =>
  count > MAX_ROWS ? [`… and ${plural(count - MAX_ROWS, 'more row')}. Add --out FILE.csv to save them all.`] : [];

function tableLines(block: TableBlock): string[] {
  const columns = shownColumns(block);
  const cell = (text: string): string => clip(oneLine(text), MAX_CELL);
  const rows = block.rows.slice(0, MAX_ROWS).map((row) => columns.map(({ text }) => cell(text(row))));
  const [head = '', ...body] = aligned(
    [columns.map(({ title }) => cell(title)), ...rows],
    (at) => columns[at]?.align === 'right',
  );
  return [head, '─'.repeat(Math.max(...[head, ...body].map(cellsWide))), ...body, ...leftOut(block.rows.length)];
}

function barLines({ labels, series }: ChartBlock): string[] {
  const points = labels
    .slice(0, MAX_ROWS)
    .flatMap((label, index) =>
      series.map(({ name, data }, at) => ({ label: at === 0 ? label : '', name, value: data[index] as number | null })),
    );
  const largest = Math.max(...points.map(({ value }) => Math.abs(value ?? 0))) || 1;
  const bar = (value: number): string => {
    const eighths = Math.round((Math.abs(value) / largest) * BAR_WIDTH * 8);
    return value < 0 ? '░'.repeat(Math.ceil(eighths / 8)) : '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7];
  };
  const lines = points.map(({ label, name, value }) =>
    [String(value ?? ''), ...(series.length > 1 ? [name, label] : [label]).map((text) => clip(oneLine(text), MAX_CELL))]
      .reverse()
      .concat(bar(value ?? 0)),
  );
  return [...aligned(lines, (column) => column === (series.length > 1 ? 2 : 1)), ...leftOut(labels.length)];
}

function cardLines({ kicker, title, figure, change, facts, body, link }: Card): string[] {
  const lead = [title, figure, change && `${ARROWS[change.trend]} ${change.text}`].filter(Boolean).join('  ');
  const details = aligned(
    facts.map(([label, text]) => [oneLine(label), oneLine(text)]),
    () => false,
  );
  const lines = [oneLine(lead), ...details, ...(body ?? '').split('\n').map(oneLine), link ?? ''].filter(Boolean);
  return [`┌ ${oneLine(kicker)}`, ...lines.map((line) => `│ ${line}`), '└'];
}

function linesOf(block: Block): string[] {
  if (isFile(block)) return [oneLine(`[${block.type}] ${block.path ?? block.name ?? block.mime_type ?? ''}`)];
  if (block.type === 'component') return cardLines(cardOf(block));
  const hasBars = block.type === 'chart' && block.chart_type !== 'scatter' && block.series.length <= 4;
  const footer = block.type === 'map' ? block.link : block.note;
  return [
    oneLine(block.title ?? ''),
    ...(hasBars ? barLines(block) : tableLines(tableOf(block))),
    oneLine(footer ?? ''),
  ].filter(Boolean);
}

export const blockText = (block: VisualBlock): string => linesOf(known(block)).join('\n');
