// How a chart is laid out, which follows from its labels and values.
import type { ChartBlock } from './blocks.js';
import { pixelsWide, shortened, wrapped } from './lettering.js';

/** A chart with the pixels that it has from side to side. */
export interface SizedChart extends ChartBlock {
  width: number;
}

export const LABEL_SIZE = 12;
export const LINE_HEIGHT = 14;
export const MAX_LEGEND_CHARS = 30;
const MAX_LYING_BARS = 120;
const MAX_NAME_WIDTH = 220;
const ISO_DAY = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/;
/** A number, a date or a period such as 2027-Q1 or 31 Jan, of which a few are enough to tell the rest. */
const STEP = /^-?\d(?!.*\p{L}{4})/u;

/** Beside the axis of values. */
export const plotWidth = ({ width }: SizedChart): number => width - 80;

export const isNarrow = ({ width }: SizedChart): boolean => width < 500;

export const hasNames = ({ labels }: SizedChart): boolean => !labels.every((label) => STEP.test(label));

/** Whether each label has room under its own bar or point. */
export const labelsFit = (block: SizedChart): boolean =>
  block.labels.every((label) => pixelsWide(label, LABEL_SIZE) + 8 <= plotWidth(block) / block.labels.length);

/** Long names, and many, are read more easily beside bars that lie. */
export const liesDown = (block: SizedChart): boolean =>
  block.chart_type === 'bar' && block.labels.length <= MAX_LYING_BARS && hasNames(block) && !labelsFit(block);

/** The name beside a bar that lies: on several lines where the bars are few. */
export function nameLines({ labels, width }: SizedChart, name: string): string[] {
  const room = Math.min(MAX_NAME_WIDTH, width * 0.4);
  const letters = Math.floor(room / 6);
  return labels.length > 30
    ? [shortened(name, letters)]
    : wrapped(shortened(name, 2 * letters - 8), room, LABEL_SIZE, 3);
}

/** ECharts leaves no room for a legend, so its lines are counted. */
export function legendHeight({ series, width }: SizedChart): number {
  const length = series.reduce(
    (sum, { name }) => sum + pixelsWide(name.slice(0, MAX_LEGEND_CHARS), LABEL_SIZE) + 34,
    0,
  );
  return series.length > 1 ? 24 * Math.ceil(length / (width * 0.8)) : 0;
}

export function chartHeight(block: SizedChart): number {
  if (!liesDown(block)) return 320 + legendHeight(block);
  const { labels, series, stacked } = block;
  const forBars = Math.min(810, labels.length * Math.max(28, 14 * (stacked ? 1 : series.length)));
  const forNames = labels.length * 16 * Math.max(...labels.map((name) => nameLines(block, name).length));
  return 90 + Math.max(forBars, forNames) + legendHeight(block);
}

/** Dates and numbers along a line are spaced by their value, so that a gap in them shows. */
export function spacingOf({
  chart_type,
  labels,
}: SizedChart): { axis: 'time' | 'value'; places: number[] } | undefined {
  if ((chart_type !== 'line' && chart_type !== 'area') || labels.length < 3) return undefined;
  const isTime = labels.every((label) => ISO_DAY.test(label));
  // Shown as written, whatever the offset of the source and the zone of the viewer.
  const timeOf = (label: string): number =>
    Date.parse(`${label.slice(0, 10)}T${label.slice(11, 19).replace(/[Z+-].*/, '') || '00:00'}Z`);
  const places = labels.map(
    isTime ? timeOf : (label) => (String(Number(label)) === label ? Number(label) : Number.NaN),
  );
  if (places.some(Number.isNaN)) return undefined;
  if (isTime) return { axis: 'time', places };
  const steps = places.slice(1).map((place, index) => place - (places[index] as number));
  // Weeks 51, 52, 1 and 2 are in order as they stand.
  if (steps.some((step) => step < 0)) return undefined;
  // 202612 and 202701 are neighbours.
  const isCoded = labels.every((label) => /^(?:19|20)\d\d(?:\d\d){1,2}$/.test(label));
  return isCoded || new Set(steps).size === 1 ? undefined : { axis: 'value', places };
}
