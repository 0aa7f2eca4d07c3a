// One ECharts option for the interactive chart and the picture.
import { BarChart, LineChart, PieChart, ScatterChart } from 'echarts/charts';
import { GridComponent, LegendComponent } from 'echarts/components';
import { color, type EChartsCoreOption, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { clip } from '../../core/content.js';
import { pointCount, type Series } from './blocks.js';
import {
  isNarrow,
  LABEL_SIZE,
  LINE_HEIGHT,
  labelsFit,
  legendHeight,
  liesDown,
  MAX_LEGEND_CHARS,
  nameLines,
  plotWidth,
  type SizedChart,
  spacingOf,
} from './chart-layout.js';
import { pixelsWide, shortened } from './lettering.js';
import { DARK, FONT, LIGHT, type Palette } from './palette.js';

use([BarChart, LineChart, PieChart, ScatterChart, GridComponent, LegendComponent, SVGRenderer]);

const MAX_SLICES = 10;
/** A thinner slice cannot be seen. */
const MIN_SHARE = 0.01;

const formatter = (options: Intl.NumberFormatOptions): ((value: number) => string) =>
  new Intl.NumberFormat('en', options).format;

const whole = formatter({ maximumFractionDigits: 2 });
const small = formatter({ maximumSignificantDigits: 3 });
const brief = formatter({ notation: 'compact', maximumSignificantDigits: 3 });
const compact = formatter({ notation: 'compact', maximumSignificantDigits: 10 });
const grouped = formatter({ maximumFractionDigits: 20 });

export const formatValue = (value: number): string => (Math.abs(value) < 1 ? small : whole)(value);

/** The numbers of a scatter chart may be years, which take no comma. */
const formatCoordinate = (value: number): string =>
  Math.abs(value) < 10_000 ? String(value) : (Math.abs(value) < 1e6 ? grouped : compact)(value);

const valuesOf = ({ series }: SizedChart): number[] =>
  series.flatMap(({ data }) => data.filter((value) => typeof value === 'number'));

function pieOption(block: SizedChart, palette: Palette): EChartsCoreOption {
  const { labels, series } = block;
  const [{ name, data }] = series as [Series];
  const all = labels.map((label, index) => ({ name: label, value: Number(data[index]) }));
  const sumOf = (slices: typeof all): number => slices.reduce((sum, { value }) => sum + value, 0);
  const least = sumOf(all) * MIN_SHARE;
  const bySize = all.toSorted((a, b) => b.value - a.value);
  const kept = bySize.slice(0, MAX_SLICES - 1).filter(({ value }) => value >= least);
  const rest = bySize.slice(kept.length);
  return {
    series: {
      type: 'pie',
      name,
      data: rest.length > 1 ? [...kept, { name: `${rest.length} others`, value: sumOf(rest) }] : all,
      radius: isNarrow(block) ? ['20%', '36%'] : ['42%', '72%'],
      labelLine: { length2: isNarrow(block) ? 6 : 20 },
      percentPrecision: 1,
      itemStyle: { borderColor: palette.surface, borderWidth: 2, borderRadius: 4 },
      label: {
        color: palette.text,
        overflow: 'break',
        lineHeight: LINE_HEIGHT,
        formatter: (slice: { name: string; percent: number }) => `${shortened(slice.name, 40)}: ${slice.percent}%`,
      },
    },
  };
}

/** The fullest way to write the bars' values in which none touches the next. */
function barValueFormat(block: SizedChart): ((value: number) => string) | undefined {
  const count = pointCount(block);
  if (block.stacked || count > (liesDown(block) ? Math.max(30, block.labels.length) : 20)) return undefined;
  if (liesDown(block)) return isNarrow(block) ? brief : formatValue;
  const room = block.series.length > 1 ? Math.min(48, (0.8 * plotWidth(block)) / count) : plotWidth(block) / count - 4;
  return [formatValue, brief].find((format) =>
    valuesOf(block).every((value) => pixelsWide(format(value), LABEL_SIZE) <= room),
  );
}

function barOption(block: SizedChart, palette: Palette): object {
  const format = barValueFormat(block);
  const label = {
    show: format !== undefined,
    position: 'outside',
    color: palette.muted,
    formatter: ({ value }: { value: number | null }) => (value === null ? '' : format?.(value)),
  };
  return { type: 'bar', label, large: true, barMaxWidth: 44, itemStyle: { borderRadius: block.stacked ? 0 : 3 } };
}

function lineOption({ chart_type, stacked }: SizedChart, series: Series, places?: number[]): object {
  // Time runs from left to right, also where the rows have the newest first.
  const points = places
    ?.map((place, index) => ({ place, value: series.data[index] }))
    .sort((a, b) => a.place - b.place);
  const data = points?.map(({ value }) => value) ?? series.data;
  // A value between two gaps has no line to show it.
  const isAlone = (index: number): boolean => (data[index - 1] ?? data[index + 1] ?? null) === null;
  const isShort = data.length <= 40;
  return {
    type: 'line',
    data: points?.map(({ place, value }) => [place, value]) ?? data,
    showSymbol: isShort || (data.length <= 2000 && data.some((value, index) => value !== null && isAlone(index))),
    showAllSymbol: true,
    symbol: 'circle',
    symbolSize: (_value: unknown, { dataIndex }: { dataIndex: number }) => (isShort || isAlone(dataIndex) ? 6 : 0),
    sampling: data.length > 2000 ? 'minmax' : undefined,
    lineStyle: { width: data.length > 300 ? 1.25 : 2.25 },
    areaStyle: chart_type === 'area' ? { opacity: stacked ? 0.5 : 0.16 } : undefined,
  };
}

function seriesOptions(block: SizedChart, palette: Palette, places?: number[]): object[] {
  const { chart_type: type, series, stacked } = block;
  const dots = { type, symbolSize: pointCount(block) > 500 ? 4 : 9, large: true, itemStyle: { opacity: 0.75 } };
  const shared = type === 'bar' ? barOption(block, palette) : type === 'scatter' ? dots : undefined;
  return series.map((one) => ({
    name: one.name,
    data: one.data,
    stack: stacked ? 'all' : undefined,
    progressive: 0,
    ...(shared ?? lineOption(block, one, places)),
  }));
}

function axis(name: string | undefined, axisLabel: object, palette: Palette): object {
  return {
    name: name && clip(name, 44),
    nameLocation: 'middle',
    nameGap: 30,
    nameTextStyle: { color: palette.muted },
    axisTick: { show: false },
    axisLine: { lineStyle: { color: palette.line } },
    splitLine: { lineStyle: { color: palette.grid } },
    axisLabel: { color: palette.muted, hideOverlap: true, ...axisLabel },
  };
}

function valueAxis(block: SizedChart, palette: Palette): object {
  const { chart_type: type, y_title, stacked } = block;
  const values = valuesOf(block);
  const format =
    type === 'scatter' ? formatCoordinate : values.some((value) => Math.abs(value) > 8e5) ? compact : grouped;
  // Room for the value at the far end of a negative bar, which would run into its name.
  const hasValuesAtStart = liesDown(block) && values.some((value) => value < 0) && barValueFormat(block);
  return {
    ...axis(y_title, { formatter: format }, palette),
    type: 'value',
    // A bar or an area that does not start at zero misleads, where a line from zero may hide every change.
    scale: type === 'scatter' || (type === 'line' && !stacked),
    boundaryGap: [hasValuesAtStart ? '20%' : 0, 0],
  };
}

function labelAxis(block: SizedChart, palette: Palette, spacing: ReturnType<typeof spacingOf>): object {
  const { chart_type: type, labels, x_title } = block;
  if (type === 'scatter' || spacing?.axis === 'value')
    return { ...axis(x_title, { formatter: formatCoordinate }, palette), type: 'value', scale: true };
  if (spacing) {
    const minInterval = labels.every(({ length }) => length === 10) ? 86_400_000 : 0;
    return { ...axis(x_title, { formatter: { day: '{MMM} {d}' } }, palette), type: 'time', minInterval };
  }
  const categories = { type: 'category', data: labels };
  if (liesDown(block)) {
    const names = {
      interval: 0,
      hideOverlap: false,
      lineHeight: LINE_HEIGHT,
      formatter: (name: string) => nameLines(block, name).join('\n'),
    };
    return { ...axis(undefined, names, palette), ...categories, inverse: true };
  }
  const names = { interval: labelsFit(block) ? 0 : 'auto', formatter: (name: string) => shortened(name, 30) };
  return { ...axis(x_title, names, palette), ...categories };
}

function axesOption(block: SizedChart, palette: Palette): EChartsCoreOption {
  const spacing = spacingOf(block);
  const axes = [labelAxis(block, palette, spacing), valueAxis(block, palette)];
  const [xAxis, yAxis] = liesDown(block) ? axes.reverse() : axes;
  return {
    xAxis,
    yAxis,
    grid: {
      left: 12,
      right: liesDown(block) ? (isNarrow(block) ? 40 : 84) : 20,
      top: 22 + legendHeight(block),
      bottom: 10,
      outerBoundsMode: 'same',
      outerBoundsContain: 'all',
    },
    legend: {
      show: block.series.length > 1,
      top: 0,
      left: 8,
      icon: 'circle',
      itemWidth: 10,
      itemHeight: 10,
      itemGap: 14,
      textStyle: { color: palette.text },
      formatter: (name: string) => shortened(name, MAX_LEGEND_CHARS),
    },
    series: seriesOptions(block, palette, spacing?.places),
  };
}

export function chartOption(block: SizedChart, isDark: boolean): EChartsCoreOption {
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
