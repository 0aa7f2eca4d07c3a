// The blocks that the renderers know. Pages import this file too, so it uses nothing of Node's.
import { toText } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { JsonSchema } from '../../core/tool.js';

export type Row = Record<string, unknown>;

export interface TableColumn {
  key: string;
  title?: string;
  align?: 'left' | 'center' | 'right';
  /** Digits shown after the point. The rows keep them all. */
  decimals?: number;
}

export interface TableBlock extends VisualBlock {
  type: 'table';
  title?: string;
  columns: TableColumn[];
  rows: Row[];
  options?: { sortable?: boolean; searchable?: boolean; paged?: boolean; page_size?: number };
  /** What the reader must know about the data, such as that it is only a part. */
  note?: string;
}

export const CHART_TYPES = ['bar', 'line', 'area', 'pie', 'scatter'] as const;

export interface Series {
  name: string;
  /** One value for each label or, in a scatter chart, `[x, y]` points. */
  data: (number | null)[] | [number, number][];
}

export interface ChartBlock extends VisualBlock {
  type: 'chart';
  chart_type: (typeof CHART_TYPES)[number];
  title?: string;
  labels: string[];
  series: Series[];
  x_title?: string;
  y_title?: string;
  stacked?: boolean;
  note?: string;
}

export interface Marker {
  lat: number;
  lon: number;
  label?: string;
}

export interface MapBlock extends VisualBlock {
  type: 'map';
  title?: string;
  center: { lat: number; lon: number };
  /** Without it, the view fits the markers. */
  zoom?: number;
  markers: Marker[];
  tile_url?: string;
  attribution?: string;
  subdomains?: string | string[];
  link: string;
}

export interface ComponentBlock extends VisualBlock {
  type: 'component';
  /** A built-in such as `email_card`, or the name of one from the config. */
  component: string;
  props: Row;
  /** For a form or a survey: its fields, and what was entered once it has been. */
  schema?: JsonSchema;
  answers?: Row;
}

export interface FileBlock extends VisualBlock {
  type: 'file' | 'image' | 'audio';
  name?: string;
  mime_type?: string;
  size?: number;
  path?: string;
  text?: string;
  /** Base64. */
  data?: string;
}

export type Block = TableBlock | ChartBlock | MapBlock | ComponentBlock | FileBlock;

/** Where a result's blocks stand in the `_meta` of an MCP result. */
export const BLOCKS_META_KEY = 'toolrig/visual';

export const OSM_TILES = 'https://tile.openstreetmap.org/{z}/{x}/{y}.png';

/** A block of any other type is shown as a card of its members. */
export function known(block: VisualBlock): Block {
  if (['table', 'chart', 'map', 'component', 'file', 'image', 'audio'].includes(block.type)) return block as Block;
  const { type, ...props } = block;
  return { type: 'component', component: type, props };
}

/** A row may lack a column that is named like a member of every object. */
export const cellOf = (row: Row, key: string): unknown => (Object.hasOwn(row, key) ? row[key] : undefined);

export function keysOf(rows: readonly Row[]): string[] {
  const keys = new Set<string>();
  for (const row of rows) for (const key in row) keys.add(key);
  return [...keys];
}

export const pointCount = ({ series }: ChartBlock): number => series.reduce((sum, { data }) => sum + data.length, 0);

/** The address, if following it can only open a web page. */
export const webLink = (url: unknown): string | undefined =>
  typeof url === 'string' && /^https?:\/\/\S+$/i.test(url) ? url : undefined;

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export const humanized = (name: string): string =>
  name.replace(/[_-]+/g, ' ').replace(/^\p{Ll}/u, (first) => first.toUpperCase());

export interface ShownColumn {
  key: string;
  title: string;
  align: 'left' | 'center' | 'right';
  isNumeric: boolean;
  text(row: Row): string;
}

const DECIMAL = /^-?\d+(?:\.\d+)?$/;

const AMOUNT = /^[-−(]?\p{Sc}?\s?-?\d[\d.,'’\s]*[\p{Sc}%]?\)?$/u;

const areAmounts = (values: readonly unknown[]): boolean =>
  values.every((value) => AMOUNT.test(toText(value))) && values.some((value) => /[\p{Sc}%]/u.test(toText(value)));

const hasAtMost = (decimals: number, value: unknown): boolean =>
  typeof value === 'number' && Number(value.toFixed(decimals)) === value;

/** How each column is written, alike in every renderer. Numbers are right-aligned, with their points in line. */
export function shownColumns({ columns, rows }: TableBlock): ShownColumn[] {
  return columns.map(({ key, title = key, align, decimals: given }) => {
    const values = rows.map((row) => cellOf(row, key)).filter((value) => value !== null && value !== undefined);
    const isNumeric =
      values.length > 0 && values.every((value) => typeof value === 'number' || DECIMAL.test(toText(value)));
    const decimals = given ?? [0, 1, 2].find((count) => values.every((value) => hasAtMost(count, value)));
    const text = (row: Row): string => {
      const value = cellOf(row, key);
      return typeof value === 'number' && decimals !== undefined ? value.toFixed(decimals) : toText(value);
    };
    return { key, title, align: align ?? (isNumeric || areAmounts(values) ? 'right' : 'left'), isNumeric, text };
  });
}

function tableOfChart({
  chart_type,
  labels,
  series,
  x_title,
  y_title,
}: ChartBlock): Pick<TableBlock, 'columns' | 'rows'> {
  const titled = (titles: string[]): TableColumn[] => titles.map((title, index) => ({ key: `c${index}`, title }));
  const keyed = (cells: unknown[]): Row => Object.fromEntries(cells.map((cell, index) => [`c${index}`, cell]));
  if (chart_type === 'scatter') {
    const points = series.flatMap(({ name, data }) => (data as [number, number][]).map((point) => [name, ...point]));
    return { columns: titled(['series', x_title ?? 'x', y_title ?? 'y']), rows: points.map(keyed) };
  }
  return {
    columns: titled([x_title ?? 'label', ...series.map(({ name }) => name)]),
    rows: labels.map((label, index) => keyed([label, ...series.map(({ data }) => data[index])])),
  };
}

export const tableOfRows = (rows: Row[]): TableBlock => ({
  type: 'table',
  columns: keysOf(rows).map((key) => ({ key, title: key })),
  rows,
});

/** The data behind a block. */
export function tableOf(block: Exclude<Block, FileBlock>): TableBlock {
  if (block.type === 'table') return block;
  if (block.type === 'chart') return { type: 'table', ...tableOfChart(block) };
  if (block.type === 'map') return tableOfRows(block.markers.map(({ label, lat, lon }) => ({ label, lat, lon })));
  return tableOfRows([block.answers ?? block.props]);
}

export const isFile = (block: Block): block is FileBlock => ['file', 'image', 'audio'].includes(block.type);
