import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { Misfit } from '../../engines/data-files/columns.js';
import type { Data } from '../../engines/data-files/data-files.js';
import { parsePointer, valueAt } from '../../engines/values/pointer.js';
import { type ChartBlock, plural, type Row, type TableBlock } from '../../engines/visual/blocks.js';
import { grouped, type Measure } from './aggregate.js';
import { type ChartType, chartOfRows, chartOfSpec, chartTypeOf, isChartSpec } from './chart.js';
import { filtered } from './filter.js';
import { type Field, invalid, namesIn, rowsIn, Sheet } from './rows.js';
import { sorted } from './sort.js';
import { describe, rowLines } from './summary.js';
import { tableOfSheet } from './table.js';

export interface VisualizeArguments {
  data?: unknown;
  source?: { tool: string; path?: string };
  filter?: unknown;
  group_by?: string | string[];
  aggregate?: unknown;
  sort?: unknown;
  limit?: number;
  as?: ChartType | 'table';
  title?: string;
  x?: string;
  y?: string | string[];
}

interface Input extends Data {
  /** Set for an earlier result, which may hold text from outside. */
  source?: { tool: string; isPartial: boolean };
}

/** The model is told this many of the rows that it has not seen yet. */
const MAX_TOLD_ROWS = 12;
const MAX_TOLD_CHARS = 1200;
const WORDS = { count: 'Count', sum: 'Sum', avg: 'Average', min: 'Minimum', max: 'Maximum' } as const;

function isOnePage(envelope: unknown): boolean {
  if (!isRecord(envelope)) return false;
  const { has_more, truncated, page_info, returned, total } = envelope;
  // The last page has no more after it, and is still not the whole.
  return has_more === true || truncated === true || Number(total) > Number(returned) || isOnePage(page_info);
}

export async function earlierData(
  { tool, path = '' }: NonNullable<VisualizeArguments['source']>,
  context: ToolContext,
): Promise<Input> {
  const names = context.tools().map(({ name }) => name);
  if (!names.includes(tool))
    throw invalid(`There is no tool "${clip(tool, 80)}" to take a result from.`, suggest(tool, names));
  const earlier = await context.earlier(tool);
  if (!earlier)
    throw new ToolError(
      'not_found',
      `${tool} has returned no data in this session.`,
      `Call ${tool} first, or pass the rows as \`data\`.`,
    );
  const value = valueAt(earlier.data, parsePointer(path));
  return { value, notes: [], source: { tool, isPartial: [earlier.data, earlier.metadata, value].some(isOnePage) } };
}

function measureTitle({ op, field }: Measure): string {
  return field ? `${WORDS[op]}${op === 'sum' || op === 'count' ? ' of' : ''} ${field.name}` : WORDS[op];
}

/** A line through groups of dates or numbers runs in their order, whatever the order of the rows. */
function inAxisOrder(sheet: Sheet, axis: string): Sheet {
  const field = sheet.field(axis);
  const hasOrder =
    !(sheet.tryNumbers(field) instanceof Misfit) ||
    !(sheet.tryDates(field) instanceof Misfit) ||
    sheet.rows.every((row) => /^\d{4}-/.test(String(field.of(row))));
  return hasOrder ? sorted(sheet, { by: field.name }, []) : sheet;
}

function tableFor(sheet: Sheet, measures: readonly Measure[]): TableBlock {
  const { block } = tableOfSheet(sheet);
  const columns = block.columns.map((column) => {
    const measure = measures.find(({ name }) => name === column.key);
    const isRounded = measure?.op === 'avg' && block.rows.every((row) => Math.abs(Number(row[column.key] ?? 1)) >= 1);
    return measure ? { ...column, title: measureTitle(measure), ...(isRounded && { decimals: 2 }) } : column;
  });
  return { ...block, columns };
}

function chartFor(
  sheet: Sheet,
  type: ChartType,
  args: VisualizeArguments,
  keys: readonly Field[],
  measures: readonly Measure[],
): ChartBlock {
  const y = args.y === undefined ? undefined : [args.y].flat();
  const names = measures.map(({ name }) => name);
  if (measures.length === 0 || type === 'scatter') return chartOfRows(sheet, type, { x: args.x, y });
  if (keys.length === 0) {
    const rows = measures.map((measure) => ({ measure: measureTitle(measure), value: sheet.rows[0]?.[measure.name] }));
    return {
      ...chartOfRows(new Sheet(rows, sheet.locale), type, { x: 'measure', y: ['value'] }),
      x_title: undefined,
      y_title: undefined,
    };
  }
  const x = sheet.field(args.x ?? keys[0]?.name ?? '').name;
  const [split, another] = keys.map(({ name }) => name).filter((name) => name !== x);
  if (another !== undefined || (split !== undefined && type === 'pie'))
    throw invalid(
      `A ${type} chart cannot show ${keys.length} groupings.`,
      'Group by fewer fields, or use "as": "table".',
    );
  const chart = chartOfRows(sheet, type, { x, y: y ?? (type === 'pie' ? names.slice(0, 1) : names), split });
  const measure = measures.find(({ name }) => name === chart.y_title);
  return { ...chart, y_title: measure ? measureTitle(measure) : chart.y_title };
}

function toldRows(rows: readonly Row[]): { lines: string; rest: string } {
  let count = Math.min(rows.length, MAX_TOLD_ROWS);
  while (count > 0 && rowLines(rows.slice(0, count)).length > MAX_TOLD_CHARS) count--;
  const rest =
    count > 0 && count < rows.length
      ? `… and ${plural(rows.length - count, 'more row')}; to read others, use filter, sort and limit.`
      : '';
  return { lines: count > 0 ? rowLines(rows.slice(0, count)) : '', rest };
}

function specRows({ labels, series, chart_type }: ChartBlock): Row[] {
  if (chart_type === 'scatter')
    return series.flatMap(({ name, data }) => (data as [number, number][]).map(([x, y]) => ({ series: name, x, y })));
  return labels.map((label, index) =>
    Object.fromEntries([['label', label], ...series.map(({ name, data }) => [name, data[index]])]),
  );
}

/** A chart's spec is drawn as it is, and taken as rows where something is to be done to it. */
function rowsOf(
  { value }: Input,
  args: VisualizeArguments,
  locale: string | undefined,
): { rows: Row[]; spec?: ChartBlock } {
  if (!isChartSpec(value)) return { rows: rowsIn(value) };
  const spec = chartOfSpec(
    value,
    chartTypeOf((args.as === 'table' ? undefined : args.as) ?? value.type ?? 'bar'),
    locale,
  );
  return { rows: specRows(spec), spec };
}

export function visualize(input: Input, args: VisualizeArguments, locale: string | undefined): ToolOutput {
  const { rows: all, spec } = rowsOf(input, args, locale);
  const type = args.as ?? spec?.chart_type ?? 'table';
  const whole = new Sheet(all, locale, namesIn(input));
  const keys = [args.group_by ?? []].flat().map((name) => whole.field(name));
  const kept = filtered(whole, args.filter);
  const groups = keys.length > 0 || args.aggregate !== undefined ? grouped(kept, keys, args.aggregate) : undefined;
  const measures = groups?.measures ?? [];
  const unsorted = groups
    ? new Sheet(
        groups.rows,
        locale,
        [...keys, ...measures].map(({ name }) => name),
      )
    : kept;
  const isLine = args.sort === undefined && (type === 'line' || type === 'area');
  const ordered =
    isLine && keys[0] ? inAxisOrder(unsorted, args.x ?? keys[0].name) : sorted(unsorted, args.sort, measures);
  const sheet = ordered.with(ordered.rows.slice(0, args.limit));
  const { rows } = sheet;

  const { source } = input;
  const notes = [
    source?.isPartial
      ? `Partial data: ${source.tool} returned only one page (${plural(all.length, 'row')}) of a larger result, and this covers only that page.`
      : '',
    rows.length < ordered.rows.length
      ? `Limited to the first ${rows.length} of ${plural(ordered.rows.length, groups ? 'group' : 'row')}.`
      : '',
    ...input.notes,
    ...(groups?.notes ?? []),
  ].filter(Boolean);
  const data = { rows, source_rows: all.length, ...(source?.isPartial && { has_more: true }) };
  const remedy = source?.isPartial ? 'For the whole, fetch more rows or aggregate in the source.' : '';
  if (rows.length === 0) {
    const content =
      all.length > 0 ? `None of the ${plural(all.length, 'row')} matches the filter.` : 'The data has no rows.';
    return { content: [`${content} Nothing is shown.`, ...notes, remedy], data };
  }

  const isChanged = [groups, args.filter, args.sort, args.limit].some((step) => step !== undefined);
  const made =
    type === 'table'
      ? tableFor(sheet, measures)
      : spec && !isChanged
        ? spec
        : chartFor(sheet, type, args, keys, measures);
  const block = { ...made, title: args.title ?? spec?.title, note: notes.join(' ') || undefined };
  const { lines, rest } = isChanged ? toldRows(rows) : { lines: '', rest: '' };
  const from = groups ? ` From ${plural(kept.rows.length, 'row')}.` : '';
  return {
    content: [describe(block) + from, ...notes, remedy, source ? outside(lines) : lines, rest],
    data,
    visual: [block],
  };
}
