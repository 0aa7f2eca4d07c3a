// Blocks as files. Each renderer is imported when it is first needed.
import { readFile, stat } from 'node:fs/promises';
import { ToolError } from '../../core/errors.js';
import type { VisualBlock } from '../../core/result.js';
import { packagePath } from '../package.js';
import type { Runtime } from '../runtime.js';
import { type Block, cellOf, type FileBlock, isFile, known, tableOf } from './blocks.js';
import { cardOf } from './cards.js';
import { cardSvg, tableSvg } from './svg.js';
import { blockText } from './text.js';

export const FORMATS = {
  png: 'image/png',
  svg: 'image/svg+xml',
  html: 'text/html',
  csv: 'text/csv',
  txt: 'text/plain',
} as const;

export type Format = keyof typeof FORMATS;

/** Who a picture is drawn for: a map's tiles are fetched and cached as theirs. */
export interface Renderer {
  runtime: Runtime;
  user: string;
}

type Drawable = Exclude<Block, FileBlock>;

const MAX_EMBEDDED_BYTES = 25 * 1024 * 1024;
/** Some model APIs refuse a request with an image of a longer side. */
const MAX_PIXELS = 2000;
/** What the bundled font has. The system's fonts take long to load, so they are left until another script appears. */
const BEYOND_OWN_FONT = /[^\n -\u052f\u1e00-\u1eff\u2010-\u2030\u20a0-\u20bf№▲▼−]/;

async function svgOf(block: Drawable, { runtime, user }: Renderer): Promise<string> {
  if (block.type === 'chart') return (await import('./svg-chart.js')).chartSvg(block);
  if (block.type === 'map') return (await import('./svg-map.js')).mapSvg(block, runtime, user);
  return block.type === 'table' ? tableSvg(block) : cardSvg(cardOf(block));
}

async function pngOf(svg: string): Promise<Buffer> {
  const { renderAsync } = await import('@resvg/resvg-js');
  const [, width, height] = /width="(\d+)" height="(\d+)"/.exec(svg) ?? [];
  const image = await renderAsync(svg, {
    fitTo: { mode: 'zoom', value: Math.min(1.5, MAX_PIXELS / Math.max(Number(width), Number(height))) },
    font: {
      fontDirs: [packagePath('dist/fonts')],
      defaultFontFamily: 'Arimo',
      loadSystemFonts: BEYOND_OWN_FONT.test(svg),
    },
    logLevel: 'off',
  });
  return image.asPng();
}

async function csvOf(block: Drawable): Promise<string> {
  const { gridToCsv } = await import('../files/csv.js');
  const { columns, rows } = tableOf(block);
  return gridToCsv([
    columns.map(({ key, title }) => title ?? key),
    ...rows.map((row) => columns.map(({ key }) => cellOf(row, key))),
  ]);
}

export async function bytesOf({ data, text, path }: FileBlock): Promise<Buffer> {
  if (data !== undefined) return Buffer.from(data, 'base64');
  return text !== undefined || path === undefined ? Buffer.from(text ?? '') : readFile(path);
}

/** The block with its file's content inside, for a page, which cannot reach this machine's files. */
export async function embedded(given: VisualBlock, maxBytes = MAX_EMBEDDED_BYTES): Promise<VisualBlock> {
  const block = known(given);
  if (!isFile(block) || !block.path || block.data !== undefined || block.text !== undefined) return given;
  const size = await stat(block.path).then(
    (file) => file.size,
    () => undefined,
  );
  return size === undefined || size > maxBytes ? given : { ...block, data: (await bytesOf(block)).toString('base64') };
}

/** A file is saved only as what it is, or inside a page. */
export function canRender(given: VisualBlock, format: Format): boolean {
  const block = known(given);
  return !isFile(block) || format === 'html' || block.mime_type?.split(';')[0] === FORMATS[format];
}

export async function renderPage(blocks: readonly VisualBlock[]): Promise<string> {
  return (await import('./html.js')).blocksPage(await Promise.all(blocks.map((block) => embedded(block))));
}

export async function render(given: VisualBlock, format: Format, renderer: Renderer): Promise<Buffer> {
  const block = known(given);
  if (!canRender(block, format))
    throw new ToolError(
      'wrong_format',
      `A block of type ${block.type} cannot be saved as ${format}.`,
      'Save it as HTML.',
    );
  if (format === 'html') return Buffer.from(await renderPage([block]));
  if (isFile(block)) return bytesOf(block);
  if (format === 'txt') return Buffer.from(`${blockText(block)}\n`);
  if (format === 'csv') return Buffer.from(await csvOf(block));
  const svg = await svgOf(block, renderer);
  return format === 'svg' ? Buffer.from(svg) : pngOf(svg);
}
