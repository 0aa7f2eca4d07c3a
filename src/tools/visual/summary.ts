// What the model is told of a block.
import * as z from 'zod';
import { clip } from '../../core/content.js';
import { toText } from '../../core/json.js';
import type { Arguments } from '../../core/tool.js';
import {
  type ChartBlock,
  cellOf,
  keysOf,
  plural,
  pointCount,
  type Row,
  type TableBlock,
} from '../../engines/visual/blocks.js';
import type { KindHost } from '../kind.js';

export const summaryKey = z
  .string()
  .optional()
  .describe('What the model is told: a MiniJinja template with `count`, `title` and the arguments.');

const MAX_CELL_CHARS = 200;

/** Rows, or labels; in a scatter chart, points. */
const countOf = (block: TableBlock | ChartBlock): number =>
  block.type === 'table' ? block.rows.length : block.labels.length || pointCount(block);

export function describe(block: TableBlock | ChartBlock): string {
  const title = block.title ? ` "${clip(block.title, 100)}"` : '';
  if (block.type === 'table')
    return `Showing the table${title}: ${plural(block.rows.length, 'row')}, ${plural(block.columns.length, 'column')}.`;
  const series = block.series.length > 1 ? `, ${block.series.length} series` : '';
  return `Showing the ${block.chart_type} chart${title}: ${plural(countOf(block), 'point')}${series}.`;
}

/** The configured summary of a block, else our own. */
export async function summarizer(
  source: string | undefined,
  { runtime }: KindHost,
): Promise<(block: TableBlock | ChartBlock, args: Arguments) => string> {
  if (source === undefined) return describe;
  const [{ Templates }, { Scope }] = await Promise.all([
    import('../../engines/template/template.js'),
    import('../../engines/template/scope.js'),
  ]);
  const template = new Templates(runtime.secrets).compile(source, ['summary']);
  return (block, { data: _data, ...args }) =>
    template.text(Scope.of(args).with({ count: countOf(block), title: block.title })).trim() || describe(block);
}

/** Rows as lines, with the column names once. */
export function rowLines(rows: readonly Row[], maxChars = MAX_CELL_CHARS): string {
  const keys = keysOf(rows);
  const line = (cells: unknown[]): string =>
    cells.map((cell) => clip(toText(cell), maxChars).replace(/[\t\r\n]+/g, ' ')).join('\t');
  return [keys, ...rows.map((row) => keys.map((key) => cellOf(row, key)))].map(line).join('\n');
}
