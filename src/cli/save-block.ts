import { extname, resolve } from 'node:path';
import { ConfigError, messageOf, ToolError } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import type { ToolResult, VisualBlock } from '../core/result.js';
import { mimeTypeOf } from '../engines/files/file-block.js';
import { writeAtomically } from '../engines/files/write.js';
import { isFile, known, tableOfRows } from '../engines/visual/blocks.js';
import {
  bytesOf,
  canRender,
  FORMATS,
  type Format,
  type Renderer,
  render,
  renderPage,
} from '../engines/visual/render.js';

/** A result with no block but with rows is saved as their table. */
function blocksOf({ visual, data }: ToolResult): VisualBlock[] {
  const rows = isRecord(data) ? (data.rows ?? data.items) : data;
  return visual ?? (Array.isArray(rows) && rows.every(isRecord) ? [tableOfRows(rows)] : []);
}

/** Checks `--out` before the tool runs, and returns the function that saves its result there. */
export function blockSaver(path: string): (result: ToolResult, renderer: Renderer) => Promise<void> {
  const extension = extname(path).slice(1).toLowerCase();
  const format = Object.hasOwn(FORMATS, extension) ? (extension as Format) : undefined;
  const mimeType = mimeTypeOf(path);
  if (!format && !/^(?:audio\/|image\/jpeg|application\/pdf)/.test(mimeType))
    throw new ConfigError(
      `--out takes a file that ends in .png, .svg, .html, .csv or .txt (or the tool's own sound, JPEG or PDF), not "${path}".`,
    );

  async function contentOf(blocks: VisualBlock[], renderer: Renderer): Promise<Buffer | string> {
    if (format === 'html' && blocks.length > 0) return renderPage(blocks);
    const file = blocks
      .map(known)
      .filter(isFile)
      .find(({ mime_type }) => mime_type === mimeType);
    if (file) return bytesOf(file);
    const block = format && blocks.find((one) => canRender(one, format));
    if (format && block) return render(block, format, renderer);
    const held =
      blocks.length > 0
        ? `only ${[...new Set(blocks.map(({ type, mime_type }) => mime_type ?? type))].join(', ')}`
        : 'no block and no rows';
    throw new ToolError(
      'wrong_format',
      `The tool ran, but its result holds ${held}.`,
      `Nothing in it can be saved as .${extension}.`,
    );
  }

  return async (result, renderer) => {
    const content = await contentOf(blocksOf(result), renderer);
    await writeAtomically(resolve(path), content).catch((error) => {
      throw new ToolError(
        'write_failed',
        `The tool ran, but ${path} cannot be written: ${messageOf(error)}.`,
        'Choose another path.',
      );
    });
  };
}
