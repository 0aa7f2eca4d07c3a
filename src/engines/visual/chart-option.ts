// One ECharts option for the interactive chart and the picture.
import { BarChart, LineChart, PieChart, ScatterChart } from 'echarts/charts';
import { GridComponent, LegendComponent } from 'echarts/components';
import { color, type EChartsCoreOption, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { clip } from '../../core/content.js';
import { type ChartBlock, pointCount, type Series } from './blocks.js';
import { DARK, FONT, LIGHT, type Palette } from './palette.js';

use([BarChart, LineChart, PieChart, ScatterChart, GridComponent, LegendComponent, SVGRenderer]);

const MAX_SLICES = 10;
const ISO_DAY = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::[\d.]+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 6 });
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 2 });
const small = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

export const formatValue = (value: number): string => (Math.abs(value) < 1 ? small : whole).format(value);

const grouped = new Intl.NumberFormat('en', { maximumFractionDigits: 12 });

const formatTick = (value: number): string => (Math.abs(value) < 1e6 ? grouped : compact).format(value);

/** The numbers of a scatter chart may be years, which take no comma. */
const formatCoordinate = (value: number): string => (Math.abs(value) < 10_000 ? String(value) : formatTick(value));

/** Long names are read more easily beside bars that lie. */
const liesDown = ({ chart_type, labels }: ChartBlock): boolean =>
  chart_type === 'bar' &&
  labels.length <= 60 &&
  !labels.every((label) => /^\d/.test(label)) &&
  labels.length * (2 + Math.max(...labels.map(({ length }) => length))) > 90;

/** ECharts leaves no room for a legend, so its lines are counted as in a narrow view. */
function legendHeight({ series }: ChartBlock): number {
  const width = series.reduce((sum, { name }) => sum + Math.min(name.length, 30) * 6.5 + 30, 0);
  return series.length > 1 ? 24 * Math.ceil(width / 520) : 0;
}

export function chartHeight(block: ChartBlock): number {
  const barsPerLabel = block.stacked ? 1 : block.series.length;
  const { length } = block.labels;
  // However many there are, each name needs a line of its own.
  const lying = Math.max(Math.min(810, length * Math.max(28, 14 * barsPerLabel)), length * 20);
  const plot = liesDown(block) ? 90 + lying : 320;
  return plot + legendHeight(block);
}

function pieOption({ labels, series }: ChartBlock, palette: Palette): EChartsCoreOption {
  const [{ name, data }] = series as [Series];
  let slices = labels.map((label, index) => ({ name: label, value: Number(data[index]) }));
  if (slices.length > MAX_SLICES) {
    slices.sort((a, b) => b.value - a.value);
    const rest = slices.slice(MAX_SLICES - 1);
    const value = rest.reduce((sum, slice) => sum + slice.value, 0);
    slices = [...slices.slice(0, MAX_SLICES - 1), { name: `${rest.length} others`, value }];
  }
  const formatter = (slice: { name: string; percent: number }): string => `${clip(slice.name, 28)}\n${slice.percent}%`;
  return {
    series: {
      type: 'pie',
      name,
      data: slices,
      radius: ['40%', '68%'],
      percentPrecision: 1,
      itemStyle: { borderColor: palette.surface, borderWidth: 2, borderRadius: 4 },
      label: { color: palette.text, lineHeight: 16, formatter },
    },
  };
}

/** Dates along a line are spaced by time, so that a gap in them shows. */
function timesOf({ chart_type, labels }: ChartBlock): number[] | undefined {
  if (chart_type === 'bar' || labels.length < 3 || !labels.every((label) => ISO_DAY.test(label))) return undefined;
  // Shown as written, whatever the offset of the source and the zone of the viewer.
  const times = labels.map((label) =>
    Date.parse(`${label.slice(0, 10)}T${label.slice(11, 19).replace(/[Z+-].*/, '') || '00:00'}Z`),
  );
  return times.every((time, index) => time >= (times[index - 1] ?? time)) ? times : undefined;
}

function seriesOption(block: ChartBlock, { name, data }: Series, palette: Palette, times?: number[]): object {
  const count = pointCount(block);
  const common = { name, stack: block.stacked ? 'all' : undefined, progressive: 0 };
  if (block.chart_type === 'scatter')
    return {
      ...common,
      type: 'scatter',
      data,
      symbolSize: count > 500 ? 4 : 9,
      large: true,
      itemStyle: { opacity: 0.75 },
    };
  if (block.chart_type === 'bar') {
    const label = {
      show: !block.stacked && count <= (liesDown(block) ? 30 : 12),
      position: 'outside',
      color: palette.muted,
      formatter: ({ value }: { value: number | null }): string => (value === null ? '' : formatValue(value)),
    };
    return {
      ...common,
      type: 'bar',
      data,
      label,
      large: true,
      barMaxWidth: 44,
      itemStyle: { borderRadius: block.stacked ? 0 : 3 },
    };
  }
  return {
    ...common,
    type: 'line',
    data: times ? data.map((value, index) => [times[index], value]) : data,
    // A value between two gaps has no line to show it.
    showSymbol: data.length <= 40 || (data.length <= 1000 && (data as unknown[]).includes(null)),
    symbol: 'circle',
    symbolSize: 6,
    sampling: data.length > 2000 ? 'minmax' : undefined,
    lineStyle: { width: data.length > 500 ? 1.25 : 2.25 },
    areaStyle: block.chart_type === 'area' ? { opacity: block.stacked ? 0.5 : 0.16 } : undefined,
  };
}

function axesOption(block: ChartBlock, palette: Palette): EChartsCoreOption {
  const { chart_type: type, labels, series } = block;
  const times = type === 'scatter' ? undefined : timesOf(block);
  const axis = (name: string | undefined, axisLabel: object): object => ({
    name: name && clip(name, 44),
    nameLocation: 'middle',
    nameGap: 30,
    nameTextStyle: { color: palette.muted },
    axisTick: { show: false },
    axisLine: { lineStyle: { color: palette.line } },
    splitLine: { lineStyle: { color: palette.grid } },
    axisLabel: { color: palette.muted, hideOverlap: true, ...axisLabel },
  });
  // A bar or an area that does not start at zero misleads.
  const values = (name?: string): object => ({
    ...axis(name, { formatter: type === 'scatter' ? formatCoordinate : formatTick }),
    type: 'value',
    scale: type === 'scatter',
  });
  const categories = times
    ? {
        ...axis(block.x_title, { formatter: { day: '{MMM} {d}' } }),
        type: 'time',
        minInterval: labels.every(({ length }) => length === 10) ? 86_400_000 : 0,
      }
    : {
        ...axis(liesDown(block) ? undefined : block.x_title, { formatter: (label: string) => clip(label, 30) }),
        type: 'category',
        data: labels,
        inverse: liesDown(block),
      };
  const along = type === 'scatter' ? values(block.x_title) : categories;
  const [xAxis, yAxis] = liesDown(block) ? [values(block.y_title), along] : [along, values(block.y_title)];
  return {
    xAxis,
    yAxis,
    grid: {
      left: 12,
      right: liesDown(block) ? 64 : 20,
      top: 22 + legendHeight(block),
      bottom: 10,
      outerBoundsMode: 'same',
      outerBoundsContain: 'all',
    },
    legend: {
      show: series.length > 1,
      top: 0,
      left: 8,
      icon: 'circle',
      itemWidth: 10,
      itemHeight: 10,
      itemGap: 14,
      textStyle: { color: palette.text },
      formatter: (name: string) => clip(name, 30),
    },
    series: series.map((one) => seriesOption(block, one, palette, times)),
  };
}

export function chartOption(block: ChartBlock, isDark: boolean): EChartsCoreOption {
  const palette = isDark ? DARK : LIGHT;
  return {
    animation: false,
    useUTC: true,
    // Past the palette's end, brighter and then paler shades keep the series apart.
    color: [...palette.series, ...[-0.4, 0.5].flatMap((level) => palette.series.map((hue) => color.lift(hue, level)))],
    textStyle: { fontFamily: FONT },
    ...(block.chart_type === 'pie' ? pieOption(block, palette) : axesOption(block, palette)),
  };
}
