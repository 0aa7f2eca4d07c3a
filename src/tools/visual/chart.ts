// Makes a chart block from a spec or from rows.
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import { isMissing, splitQuantity, toFloat } from '../../engines/data-files/columns.js';
import type { Data } from '../../engines/data-files/data-files.js';
import { CHART_TYPES, type ChartBlock, plural, pointCount, type Series } from '../../engines/visual/blocks.js';
import { type Field, invalid, namesIn, rowsIn, Sheet } from './rows.js';

export type ChartType = ChartBlock['chart_type'];

/** Which fields make the chart. Those left out are found from the rows. */
export interface Encoding {
  x?: string;
  y?: string[];
  /** A field with one series for each of its values. */
  split?: string;
}

const MAX_POINTS = 100_000;
const MAX_SERIES = 30;

export const isChartSpec = (value: unknown): value is Record<string, unknown> =>
  isRecord(value) && (value.series ?? value.datasets) !== undefined;

export function chartTypeOf(given: unknown): ChartType {
  const type = CHART_TYPES.find((known) => known === toText(given).toLowerCase());
  if (!type) throw invalid(`There is no chart type "${toText(given)}".`, suggest(toText(given), CHART_TYPES));
  return type;
}

const floatsOf = (sheet: Sheet, field: Field): (number | null)[] =>
  sheet.numbers(field).map((value) => (value === null ? null : toFloat(value)));

const labelOf = (value: unknown): string => toText(value) || '(empty)';

function pointsOf(xs: (number | null)[], ys: (number | null)[]): [number, number][] {
  return xs.flatMap((x, index): [number, number][] =>
    x === null || (ys[index] ?? null) === null ? [] : [[x, ys[index] as number]],
  );
}

function checkSize(series: number, points: number): void {
  if (series > MAX_SERIES || points > MAX_POINTS) {
    const message = `The chart would have ${series} series and ${plural(points, 'point')}; the limits are ${MAX_SERIES} and 100,000.`;
    throw new ToolError('too_large', message, 'Group, filter or limit the data first.');
  }
}

function checked(block: ChartBlock): ChartBlock {
  const { series, chart_type } = block;
  checkSize(series.length, pointCount(block));
  if (!series.some(({ data }) => data.some((value) => value !== null)))
    throw invalid('The data holds no number to draw.', 'Give at least one series of numbers.');
  if (chart_type === 'pie' && (series.length > 1 || series[0]?.data.some((value) => Number(value) < 0)))
    throw invalid('A pie shows one series with no negative values.', 'Choose one field, or draw bars.');
  if (chart_type === 'pie' && !series[0]?.data.some(Boolean))
    throw invalid('Every value is zero, so a pie has no shares to show.', 'Draw bars.');
  return block;
}

function seriesOfSpec(spec: Record<string, unknown>): { name: string; values: unknown[] }[] {
  const given = spec.series ?? spec.datasets;
  const named =
    isRecord(given) && !('data' in given)
      ? Object.entries(given).map(([name, data]) => ({ name, data }))
      : [given].flat();
  const all = named.some((one) => isRecord(one) || Array.isArray(one)) ? named : [named];
  return all.map((one, index) => {
    const { name, label, data, values, points } = isRecord(one) ? one : ({ data: one } as Record<string, unknown>);
    const list = data ?? values ?? points;
    if (!Array.isArray(list))
      throw invalid(
        `Series ${index + 1} has no list of values.`,
        'Give each series as {"name": "...", "data": [1, 2]}.',
      );
    return { name: toText(name ?? label) || `Series ${index + 1}`, values: list };
  });
}

/** `{type, title, labels, series: [{name, data}]}`. */
export function chartOfSpec(spec: Record<string, unknown>, type: ChartType, locale: string | undefined): ChartBlock {
  const labels = Array.isArray(spec.labels) ? spec.labels : [];
  const floats = (name: string, values: unknown[]): (number | null)[] =>
    floatsOf(
      new Sheet(
        values.map((value) => ({ value })),
        locale,
      ),
      { name, of: (row) => row.value },
    );
  const series = seriesOfSpec(spec).map(({ name, values }): Series => {
    if (type === 'scatter' && values.every((point) => isRecord(point) || Array.isArray(point))) {
      const pairs = values.map((point) => (Array.isArray(point) ? point : [point.x, point.y]));
      return {
        name,
        data: pointsOf(
          floats(
            name,
            pairs.map(([x]) => x),
          ),
          floats(
            name,
            pairs.map(([, y]) => y),
          ),
        ),
      };
    }
    if (values.length !== labels.length)
      throw invalid(
        `"${name}" has ${plural(values.length, 'value')} for ${plural(labels.length, 'label')}.`,
        'Give one value for each label, and null for a gap.',
      );
    return {
      name,
      data: type === 'scatter' ? pointsOf(floats('labels', labels), floats(name, values)) : floats(name, values),
    };
  });
  const text = (key: string): string | undefined => toText(spec[key]) || undefined;
  const titles = {
    title: text('title'),
    x_title: text('x_title'),
    y_title: text('y_title'),
    stacked: spec.stacked === true || undefined,
  };
  return checked({
    type: 'chart',
    chart_type: type,
    ...titles,
    labels: type === 'scatter' ? [] : labels.map(labelOf),
    series,
  });
}

/** One stray word must not turn a column of figures into labels unnoticed. */
function isMostlyFigures({ rows }: Sheet, field: Field): boolean {
  const cells = rows
    .slice(0, 100)
    .map((row) => toText(field.of(row)).trim())
    .filter((cell) => !isMissing(cell));
  return cells.length > 0 && cells.filter(splitQuantity).length * 2 >= cells.length;
}

function axesOf(sheet: Sheet, type: ChartType, { x, y, split }: Encoding): { xField: Field; yFields: Field[] } {
  const named = [x, split, ...(y ?? [])].flatMap((name) => (name === undefined ? [] : sheet.field(name).name));
  const others =
    x !== undefined && y
      ? []
      : sheet
          .keys()
          .filter((key) => !named.includes(key))
          .map((key) => sheet.field(key));
  const numeric = others.filter((field) => isMostlyFigures(sheet, field));
  const first = type === 'scatter' ? numeric[0] : (others.find((field) => !numeric.includes(field)) ?? others[0]);
  const xField = x === undefined ? first : sheet.field(x);
  const found = numeric.filter((field) => field !== xField && !/(?:^|_)id$/i.test(field.name));
  const yFields =
    y?.map((name) => sheet.field(name)) ?? (type === 'pie' || type === 'scatter' ? found.slice(0, 1) : found);
  if (xField && yFields.length > 0) return { xField, yFields };
  throw invalid(
    `A ${type} chart needs a field for each axis, and numbers in ${type === 'scatter' ? 'both' : 'one'}.`,
    'Name them in `x` and `y`, or count rows with `group_by`.',
  );
}

/** One series for each value of `split`, over the labels that any of them has. */
function splitSeries(
  sheet: Sheet,
  labels: string[],
  yFields: Field[],
  split: Field,
): Pick<ChartBlock, 'labels' | 'series'> {
  const places = new Map([...new Set(labels)].map((label, index) => [label, index]));
  const parts = sheet.rows.map((row) => labelOf(split.of(row)));
  const count = new Set(parts).size * yFields.length;
  checkSize(count, count * places.size);
  const series = yFields.flatMap((field) => {
    const byPart = new Map([...new Set(parts)].map((part) => [part, Array<number | null>(places.size).fill(null)]));
    for (const [index, value] of floatsOf(sheet, field).entries())
      (byPart.get(parts[index] ?? '') ?? [])[places.get(labels[index] ?? '') ?? 0] = value;
    return [...byPart].map(([part, data]) => ({ name: yFields.length > 1 ? `${part}: ${field.name}` : part, data }));
  });
  return { labels: [...places.keys()], series };
}

export function chartOfRows(sheet: Sheet, type: ChartType, encoding: Encoding): ChartBlock {
  const { xField, yFields } = axesOf(sheet, type, encoding);
  const block = {
    type: 'chart',
    chart_type: type,
    x_title: xField.name,
    y_title: yFields.length === 1 ? yFields[0]?.name : undefined,
  } as const;
  if (type === 'scatter') {
    const xs = floatsOf(sheet, xField);
    return checked({
      ...block,
      labels: [],
      series: yFields.map((field) => ({ name: field.name, data: pointsOf(xs, floatsOf(sheet, field)) })),
    });
  }
  const labels = sheet.rows.map((row) => labelOf(xField.of(row)));
  if (encoding.split !== undefined)
    return checked({ ...block, ...splitSeries(sheet, labels, yFields, sheet.field(encoding.split)) });
  return checked({
    ...block,
    labels,
    series: yFields.map((field) => ({ name: field.name, data: floatsOf(sheet, field) })),
  });
}

/** A chart of a spec, which may name its own type, or of rows. */
export function chartOf(input: Data, type: ChartType, encoding: Encoding, locale: string | undefined): ChartBlock {
  const { value } = input;
  if (isChartSpec(value)) return chartOfSpec(value, chartTypeOf(value.type ?? type), locale);
  return chartOfRows(new Sheet(rowsIn(value), locale, namesIn(input)), type, encoding);
}
