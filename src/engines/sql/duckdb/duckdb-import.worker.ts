// Converts one CSV or JSON file to Parquet, and answers with notes on what was not taken as data.
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { messageOf, ToolError } from '../../../core/errors.js';
import { ExactNumber, isRecord, mapLeaves, plainJson, stringifyJson, toText } from '../../../core/json.js';
import type { Column } from '../../data-files/csv.js';
import { readDataFile } from '../../data-files/data-files.js';
import { badData } from '../../data-files/fault.js';
import { serveParent } from '../serve-parent.js';
import { quoteName, quoteText } from '../sql-text.js';
import type { ImportRequest } from './protocol.js';
import { tidyColumn } from './tidy.js';

const MAX_TIDIED_BYTES = 100 * 1024 * 1024;
const TIMESTAMP = /^[\d-]{10}(?:[T ](?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const MAX_DECIMAL_DIGITS = 38;
const JSON_OPTIONS =
  "records = true, sample_size = -1, map_inference_threshold = -1, dateformat = 'iso', timestampformat = 'iso'";

interface Staged {
  /** One JSON value for each row. */
  rows: unknown[];
  /** The query that reads those rows from a file. */
  select(file: string): string;
  notes: string[];
}

function numberType(values: readonly unknown[]): string {
  const texts = values.map(String);
  if (texts.every((text) => /^-?\d+$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text))) return 'BIGINT';
  if (values.every((value) => typeof plainJson(value) === 'number')) return 'DOUBLE';
  const longest = (part: RegExp): number =>
    texts.reduce((most, text) => Math.max(most, part.exec(text)?.[0].length ?? 0), 0);
  const scale = longest(/(?<=\.)\d+/);
  const fits = longest(/\d+/) + scale <= MAX_DECIMAL_DIGITS && !texts.some((text) => /e/i.test(text));
  return fits ? `DECIMAL(${MAX_DECIMAL_DIGITS}, ${scale})` : 'VARCHAR';
}

function typeOf({ name, type }: Column, rows: readonly Record<string, unknown>[]): string {
  const values = rows.map((row) => row[name]).filter((value) => value !== null);
  if (type === 'number') return numberType(values);
  if (type !== 'date') return type === 'boolean' ? 'BOOLEAN' : 'VARCHAR';
  if (values.every((value) => /^[\d-]{10}$/.test(String(value)))) return 'DATE';
  if (!values.every((value) => TIMESTAMP.test(String(value)))) return 'VARCHAR';
  return values.some((value) => /:\d\d(?:\.\d+)?[Z+-]/.test(String(value))) ? 'TIMESTAMPTZ' : 'TIMESTAMP';
}

/** DuckDB reads no zone after a time without seconds. */
function castOf(text: string, column: Column, rows: readonly Record<string, unknown>[]): string {
  const type = typeOf(column, rows);
  const whole = type === 'TIMESTAMPTZ' ? String.raw`regexp_replace(${text}, '([T ]\d+:\d+)([Z+-])', '\1:00\2')` : text;
  return `${whole}::${type} AS ${quoteName(column.name)}`;
}

function stageTable(given: Column[], rows: Record<string, unknown>[], notes: string[], locale?: string): Staged {
  const columns = given.map((column): Column => {
    const { type = column.type, note } = column.type === 'text' ? tidyColumn(rows, column.name, locale) : {};
    if (note) notes.push(note);
    return { ...column, type };
  });
  const casts = columns.map((column, at) => castOf(`cells[${at + 1}]`, column, rows));
  return {
    rows: rows.map((row) => ({ cells: columns.map(({ name }) => (row[name] === null ? null : toText(row[name]))) })),
    select: (file) => `SELECT ${casts.join(', ')} FROM read_ndjson(${file}, columns = {cells: 'VARCHAR[]'})`,
    notes,
  };
}

const isList = (value: unknown): value is Record<string, unknown>[] =>
  Array.isArray(value) && value.length > 0 && value.every(isRecord);

function stageJson(value: unknown, name: string, locale?: string): Staged {
  const [only, ...others] = isRecord(value) ? Object.entries(value).filter(([, member]) => isList(member)) : [];
  const inner = others.length === 0 ? only : undefined;
  const rows = [inner ? inner[1] : value].flat();
  if (!isList(rows)) throw badData(`${name} holds no list of objects.`, 'Give one object for each row.');
  const keys = [...new Set(rows.slice(0, 1000).flatMap(Object.keys))];
  const tidied = keys.map((name) => ({ name, ...tidyColumn(rows, name, locale) }));
  const notes = tidied.flatMap(({ note }) => note ?? []);
  // DuckDB's own detection leaves most spellings of a time as text.
  const casts = tidied.flatMap(({ name, type }) =>
    type === 'date' && name ? castOf(`${quoteName(name)}::VARCHAR`, { name, type }, rows) : [],
  );
  const selection = casts.length > 0 ? `* REPLACE (${casts.join(', ')})` : '*';
  if (inner) notes.unshift(`The rows are those under ${JSON.stringify(inner[0])}.`);
  // DuckDB would round what neither a double nor a 64-bit integer holds, so that stays text.
  const exact = (leaf: unknown): unknown =>
    leaf instanceof ExactNumber && numberType([leaf]) !== 'BIGINT' ? leaf.toJSON() : leaf;
  return {
    rows: mapLeaves(rows, exact) as unknown[],
    select: (file) => `SELECT ${selection} FROM read_ndjson(${file}, ${JSON_OPTIONS})`,
    notes,
  };
}

async function stage({ source, locale }: ImportRequest): Promise<Staged> {
  if ((await stat(source)).size > MAX_TIDIED_BYTES) {
    const [reader, options] = /\.(?:nd)?jsonl?$/i.test(source) ? ['json', JSON_OPTIONS] : ['csv', 'sample_size = -1'];
    const notes = ["Over 100 MB, so DuckDB's own reader chose the header and the types."];
    return { rows: [], select: () => `FROM read_${reader}(${quoteText(source)}, ${options})`, notes };
  }
  const { value, columns, notes } = await readDataFile(source, { locale });
  return columns
    ? stageTable(columns, value as Record<string, unknown>[], notes, locale)
    : stageJson(value, basename(source), locale);
}

function* linesOf(rows: readonly unknown[]): Generator<string> {
  for (let start = 0; start < rows.length; start += 1000)
    yield `${rows
      .slice(start, start + 1000)
      .map(stringifyJson)
      .join('\n')}\n`;
}

serveParent(async (request: ImportRequest): Promise<string[]> => {
  const [lines, draft] = ['lines', 'draft'].map((use) => `${request.parquet}.${process.pid}.${use}`) as [
    string,
    string,
  ];
  try {
    const { rows, select, notes } = await stage(request);
    await writeFile(lines, linesOf(rows));
    const instance = await DuckDBInstance.create(undefined, { temp_directory: `${draft}.spill` });
    await (await instance.connect()).run(`COPY (${select(quoteText(lines))}) TO ${quoteText(draft)} (FORMAT parquet)`);
    await rename(draft, request.parquet);
    return notes;
  } catch (error) {
    if (error instanceof ToolError) throw error;
    const [cause] = messageOf(error).split('\n');
    throw badData(`${basename(request.source)} cannot be read as a table: ${cause}.`, 'Mend the file.');
  } finally {
    await Promise.all([lines, draft].map((path) => rm(path, { force: true })));
  }
});
