// The layout of an archive's folder. docs/feeds-and-archives.md describes it for other programs.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';

export const META_FILE = 'meta.json';
export const DATABASE_FILE = 'archive.db';

const FORMAT = 'toolrig-archive';
/** Raise it when the tables change, or the way in which text becomes terms. */
const VERSION = 1;
const BUILD_AGAIN = 'Build it again with `toolrig scrape`, into a new folder.';

export interface Meta {
  documents: number;
  chunks: number;
  /** Each source, and whether it was read to its end. */
  sources: Record<string, { complete: boolean; updated_at: string }>;
}

export interface ArchiveDocument {
  id: string;
  title: string;
  url?: string;
  text: string;
  fields: Record<string, unknown>;
}

// Terms arrive stemmed and separated by spaces, which the `ascii` tokenizer leaves as they are.
export const SCHEMA = `
  CREATE TABLE IF NOT EXISTS documents (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, title TEXT NOT NULL, url TEXT, fields TEXT NOT NULL,
    source TEXT NOT NULL, digest TEXT NOT NULL, run INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS documents_by_url ON documents (url) WHERE url IS NOT NULL;
  CREATE TABLE IF NOT EXISTS chunks (
    number INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL, length INTEGER NOT NULL, heading TEXT NOT NULL, text TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS chunks_by_document ON chunks (document);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (title, body, content = '', contentless_delete = 1, tokenize = 'ascii');
  CREATE VIRTUAL TABLE IF NOT EXISTS term_counts USING fts5vocab (terms, row);
  CREATE VIRTUAL TABLE IF NOT EXISTS term_places USING fts5vocab (terms, instance);
  CREATE TABLE IF NOT EXISTS packed (name TEXT PRIMARY KEY, numbers BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS revision (token TEXT NOT NULL);
  INSERT INTO revision SELECT '' WHERE NOT EXISTS (SELECT 1 FROM revision);`;

export const badArchive = (folder: string, cause: string, hint = BUILD_AGAIN): ToolError =>
  new ToolError('bad_archive', `The archive at ${folder} cannot be used: ${cause}.`, hint);

export function readMeta(folder: string): Meta {
  let meta: (Meta & { format?: unknown; version?: unknown }) | null;
  try {
    meta = JSON.parse(readFileSync(join(folder, META_FILE), 'utf8'));
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw badArchive(folder, `${META_FILE} is unreadable (${messageOf(error)})`);
    const cause = existsSync(folder)
      ? `${folder} has no ${META_FILE}, so it is not an archive.`
      : `There is no archive at ${folder}.`;
    throw new ToolError('not_found', cause, 'Check the path, or build one with `toolrig scrape SOURCE --out FOLDER`.');
  }
  if (meta?.format !== FORMAT) throw badArchive(folder, 'another program made it');
  if (meta.version !== VERSION)
    throw badArchive(
      folder,
      `it has format version ${meta.version}, and this Toolrig reads version ${VERSION}`,
      `Update Toolrig. Or: ${BUILD_AGAIN}`,
    );
  return { documents: meta.documents, chunks: meta.chunks, sources: meta.sources ?? {} };
}

export function writeMeta(folder: string, meta: Meta): void {
  const path = join(folder, META_FILE);
  writeFileSync(`${path}.new`, `${JSON.stringify({ format: FORMAT, version: VERSION, ...meta }, null, 2)}\n`);
  renameSync(`${path}.new`, path);
}
