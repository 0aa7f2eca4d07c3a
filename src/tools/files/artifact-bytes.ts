import { readFile, stat } from 'node:fs/promises';
import { messageOf, ToolError } from '../../core/errors.js';
import { stringifyJson } from '../../core/json.js';
import type { Session } from '../../core/session.js';
import { toCsv, withInertFormulas } from '../../engines/files/csv.js';
import type { Runtime } from '../../engines/runtime.js';
import { ScratchFolder } from './scratch-folder.js';
import { utf8Decoder } from './window.js';

export interface Source {
  content?: string;
  rows?: Record<string, unknown>[];
  path?: string;
}

/** As base64, it still fits one MCP message. */
const MAX_BYTES = 10 * 1024 * 1024;
const SEPARATORS: Record<string, string> = { 'text/csv': ',', 'text/tab-separated-values': '\t' };

const NEVER_TEXT = /^(?:image\/(?!svg)|audio\/|video\/|application\/(?:pdf$|g?zip$|vnd\.openxml))/;

function refuseLarge(size: number): void {
  if (size > MAX_BYTES) throw new ToolError('too_large', 'An artifact is at most 10 MB.', 'Save it in parts.');
}

function fromRows(rows: Record<string, unknown>[], mimeType: string): string {
  if (mimeType === 'application/json') return stringifyJson(rows);
  if (SEPARATORS[mimeType]) return toCsv(rows, undefined, SEPARATORS[mimeType]);
  throw new ToolError('invalid_arguments', 'rows are saved as CSV or JSON.', 'End the name with .csv, .tsv or .json.');
}

/** What is to be saved, from text, from rows or from a scratch file. */
export async function bytesOf(
  { content, rows, path }: Source,
  mimeType: string,
  runtime: Runtime,
  session: Session,
): Promise<Buffer> {
  if (
    [content || undefined, rows, path].filter((source) => source !== undefined).length > 1 ||
    (content ?? rows ?? path) === undefined
  )
    throw new ToolError('invalid_arguments', 'save takes one of content, rows and path.', 'Call again with one.');
  if (content && NEVER_TEXT.test(mimeType) && !content.startsWith('%PDF-')) {
    const hint = 'Name it .md, .html, .csv or .svg, or give the path of a scratch file that has this type.';
    throw new ToolError('invalid_arguments', `Text saved as ${mimeType} would not open.`, hint);
  }
  const fromScratch = async (folder: ScratchFolder): Promise<Buffer> => {
    const file = await folder.locateFile(path ?? '');
    refuseLarge((await stat(file)).size);
    return readFile(file);
  };
  const bytes = path
    ? await ScratchFolder.use(runtime, session, fromScratch)
    : Buffer.from(rows ? fromRows(rows, mimeType) : (content ?? ''));
  refuseLarge(bytes.length);
  if (rows || !SEPARATORS[mimeType]) return bytes;
  try {
    return Buffer.from(withInertFormulas(utf8Decoder().decode(bytes)));
  } catch (error) {
    throw new ToolError('invalid_arguments', `This is not valid CSV: ${messageOf(error)}.`, 'Mend it, or give `rows`.');
  }
}
