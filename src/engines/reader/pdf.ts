import { setImmediate } from 'node:timers/promises';
import { getDocumentProxy } from 'unpdf';
import { collapseSpaces } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { packagePath } from '../package.js';
import type { Block } from './block.js';
import { Document } from './document.js';
import { withSignsJoined } from './tex-signs.js';

const MAX_PAGES = 5000;
/** Lines further apart than this many times their height are in different paragraphs. */
const PARAGRAPH_GAP = 1.6;
const HEADING_SIZE = 1.18;
const MAX_HEADING_CHARS = 120;

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

interface Line {
  text: string;
  y: number;
  size: number;
}

export interface PdfOptions {
  password?: string;
  signal?: AbortSignal;
}

const damaged = (error: unknown): ToolError =>
  new ToolError('bad_pdf', `The PDF is damaged: ${messageOf(error)}`, 'Look for another copy.');

async function open(bytes: Uint8Array, password: string | undefined): Promise<Pdf> {
  try {
    // The parser empties the array that it is given, so it gets a copy.
    return await getDocumentProxy(new Uint8Array(bytes), {
      password,
      verbosity: 0,
      // Without these tables, text in one of Adobe's Chinese, Japanese or Korean encodings is dropped.
      cMapUrl: `${packagePath('dist/assets/cmaps')}/`,
      cMapPacked: true,
      standardFontDataUrl: undefined,
    });
  } catch (error) {
    if ((error as Error).name !== 'PasswordException') throw damaged(error);
    const message = `The PDF is encrypted, and ${password ? 'the password is wrong' : 'needs a password'}.`;
    throw new ToolError('encrypted_pdf', message, 'Look for an open copy, or give a pdf_tool its `pdf.password`.');
  }
}

async function linesOf(pdf: Pdf, number: number): Promise<Line[]> {
  const page = await pdf.getPage(number);
  const lines: Line[] = [];
  let line: Line | undefined;
  for (const item of withSignsJoined((await page.getTextContent()).items.filter((item) => 'str' in item))) {
    if (!line && item.str.trim()) {
      line = { text: '', y: item.transform[5], size: 0 };
      lines.push(line);
    }
    if (line) {
      line.text += item.str;
      line.size = Math.max(line.size, Math.round(item.height));
    }
    if (item.hasEOL) line = undefined;
  }
  page.cleanup();
  return lines;
}

/** The size in which most of the text is set. */
function bodySize(lines: readonly Line[]): number {
  const chars = new Map<number, number>();
  for (const { size, text } of lines) chars.set(size, (chars.get(size) ?? 0) + text.length);
  return [...chars].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

function paragraphsOf(lines: readonly Line[], page: number, body: number): Block[] {
  const isLarge = ({ size }: Line): boolean => size > body * HEADING_SIZE;
  const groups: Line[][] = [];
  for (const [index, line] of lines.entries()) {
    const above = lines[index - 1];
    const goesOn = above && isLarge(above) === isLarge(line) && Math.abs(above.y - line.y) <= line.size * PARAGRAPH_GAP;
    if (goesOn) groups.at(-1)?.push(line);
    else groups.push([line]);
  }
  return groups.map((group) => {
    const lineByLine = group.map((line) => line.text.trim()).join('\n');
    const text = lineByLine.replace(/(?<=\p{Ll})[-\u00ad]\n(?=\p{Ll})/gu, '').replaceAll('/∈', '∉');
    const isHeading = group.every(isLarge) && text.length <= MAX_HEADING_CHARS && /\p{L}{3}/u.test(text);
    return isHeading ? { kind: 'heading', level: 2, text, page } : { kind: 'paragraph', text, page };
  });
}

export async function readPdf(bytes: Uint8Array, url: URL, { password, signal }: PdfOptions): Promise<Document> {
  const pdf = await open(bytes, password);
  try {
    if (pdf.numPages > MAX_PAGES)
      throw new ToolError('too_large', `The PDF has over ${MAX_PAGES} pages.`, 'Look for a part of it.');
    const pages: Line[][] = [];
    for (let number = 1; number <= pdf.numPages; number++) {
      // The parser never waits for I/O, so timers and other calls get their turn here.
      await setImmediate(undefined, { signal });
      pages.push(await linesOf(pdf, number).catch((error) => Promise.reject(damaged(error))));
    }
    const body = bodySize(pages.flat());
    const blocks = pages.flatMap((lines, index) => paragraphsOf(lines, index + 1, body));
    if (blocks.length === 0) {
      const message = 'The PDF has no text layer: its pages are scanned images, or blank.';
      throw new ToolError(
        'scanned_pdf',
        message,
        'It needs OCR, which Toolrig does not do. Look for a copy with text.',
      );
    }
    const blank = pages.filter((lines) => lines.length === 0).length;
    const notes = blank > 0 ? [`${blank} of its ${pages.length} pages have no text: they are scanned or blank.`] : [];
    const { Title } = (await pdf.getMetadata()).info as { Title?: unknown };
    const title = typeof Title === 'string' ? collapseSpaces(Title) : '';
    return new Document({ format: 'pdf', title, base: url, blocks, pages: pages.length, notes });
  } finally {
    await pdf.loadingTask.destroy();
  }
}
