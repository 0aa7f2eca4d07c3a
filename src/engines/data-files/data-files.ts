// The one reader of users' JSON, JSON-lines and CSV files. Import it on first use: it loads the parsers.
import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { type Column, parseCsv } from './csv.js';
import { badData } from './fault.js';
import { isJsonLine, parseJsonAt, parseJsonText } from './json.js';

export type DataFormat = 'json' | 'jsonl' | 'csv';

export interface DataOptions {
  /** Settles numbers and dates that their whole column leaves ambiguous. */
  locale?: string;
  /** Default: by the extension, else by the first character. */
  format?: DataFormat;
}

export interface Data {
  /** The JSON value; for JSON lines and CSV a list. A number that a double cannot hold is an `ExactNumber`. */
  value: unknown;
  /** For CSV, in the order of the file. */
  columns?: Column[];
  /** What was not taken as data, such as a title or a row of totals. Pass these on to the reader of the result. */
  notes: string[];
}

const MAX_BYTES = 100 * 1024 * 1024;
const WORKBOOK = /\.(?:xls[xmb]?|ods|numbers)$/i;
const FORMATS: Record<string, DataFormat> = {
  '.json': 'json',
  '.jsonl': 'jsonl',
  '.ndjson': 'jsonl',
  '.csv': 'csv',
  '.tsv': 'csv',
};

const formatOf = (path: string): DataFormat | undefined => FORMATS[extname(path).toLowerCase()];

/** Text copied from a chat keeps its code fence. The line breaks stay, so that line numbers do. */
const withoutFence = (text: string): string =>
  text.startsWith('```') ? text.replace(/^```\w*/, '').replace(/```\s*$/, '') : text;

export function parseData(given: string, { locale, format }: DataOptions = {}): Data {
  const text = withoutFence(given).normalize('NFC');
  if (!text.trim()) throw badData('It is empty.', 'Export it again.');
  const notes: string[] = [];
  if (format ? format !== 'csv' : /^\s*[[{]/.test(text))
    return { value: parseJsonText(text, format === 'jsonl'), notes };
  const { rows, columns } = parseCsv(text, locale, (note) => notes.push(note));
  return { value: rows, columns, notes };
}

function named(path: string, error: unknown): ToolError {
  const name = basename(path);
  if (error instanceof ToolError) return new ToolError(error.code, `${name}: ${error.message}`, error.hint);
  if (codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA')
    return badData(`${name} is not UTF-8 text.`, 'Save it as UTF-8; in a spreadsheet, as "CSV UTF-8".');
  if (codeOf(error) === 'ENOENT') return new ToolError('not_found', `There is no file ${path}.`, 'Check the path.');
  return badData(`${name} cannot be read: ${messageOf(error)}.`, 'Check the path and its permissions.');
}

/** Reads a whole file of up to 100 MB. Throws a `ToolError` that names the file, the line and the cause. */
export async function readDataFile(path: string, options: DataOptions = {}): Promise<Data> {
  try {
    if (WORKBOOK.test(path)) throw badData('It is a workbook, which is not read.', 'Save the sheet as "CSV UTF-8".');
    if ((await stat(path)).size > MAX_BYTES)
      throw new ToolError('too_large', 'It is over the limit of 100 MB.', 'Split it, or keep it in a database.');
    const bytes = await readFile(path);
    const encoding = getEncoding(bytes.subarray(0, 3), { defaultEncoding: 'utf-8' });
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    return parseData(text, { ...options, format: options.format ?? formatOf(path) });
  } catch (error) {
    throw named(path, error);
  }
}

export interface DataRecord {
  value: unknown;
  /** For messages: "line 7" or "record 7". */
  place: string;
}

/** Yields nothing if the file turns out not to hold one object a line. */
async function* streamJsonLines(path: string): AsyncGenerator<DataRecord> {
  const decoded = Readable.toWeb(createReadStream(path)).pipeThrough(new TextDecoderStream('utf-8', { fatal: true }));
  const input = Readable.fromWeb(decoded);
  let [number, isStarted] = [0, false];
  try {
    for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY })) {
      number += 1;
      if (!line.trim()) continue;
      if (!isStarted && !(line.trimStart().startsWith('{') && isJsonLine(line))) return;
      isStarted = true;
      yield { value: parseJsonAt(line.normalize('NFC'), number), place: `line ${number}` };
    }
  } catch (error) {
    throw named(path, error);
  } finally {
    input.destroy();
  }
}

/** The records of a file, one at a time. A JSON-lines file is streamed, and so has no limit of size. */
export async function* readRecords(path: string, options: DataOptions = {}): AsyncGenerator<DataRecord> {
  let wasStreamed = false;
  if ((options.format ?? formatOf(path)) === 'jsonl') {
    for await (const record of streamJsonLines(path)) {
      wasStreamed = true;
      yield record;
    }
  }
  if (wasStreamed) return;
  const { value } = await readDataFile(path, options);
  for (const [index, item] of (Array.isArray(value) ? value : [value]).entries())
    yield { value: item, place: `record ${index + 1}` };
}
