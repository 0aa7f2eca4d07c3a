import { statSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.js';
import { parseExactJson } from '../../core/json.js';
import { termsOf } from '../rank/terms.js';
import type { Engine } from '../runtime.js';
import type { Chunk } from './chunks.js';
import { Database } from './database.js';
import { type Condition, documentTestOf } from './filters.js';
import { type ArchiveDocument, badArchive, DATABASE_FILE, readMeta } from './format.js';
import { select } from './selection.js';
import { Snapshot } from './snapshot.js';

const MAX_TERMS = 64;
const BUSY_WAIT_MS = 2000;

export interface ArchiveQuery {
  /** Empty for every document. */
  text: string;
  conditions: Condition[];
  sort?: { field: string; order: 'asc' | 'desc' };
  /** Gives each document once, with this many of its best chunks. Without it, each chunk is a hit. */
  chunksPerDocument?: number;
  offset: number;
  limit: number;
}

export interface Hit extends Omit<ArchiveDocument, 'text'> {
  score: number;
  /** Best first. */
  chunks: Chunk[];
}

function queryTerms(text: string): string[] {
  const terms = [...new Set(termsOf(text))];
  if (terms.length > MAX_TERMS)
    throw new ToolError('invalid_arguments', `The query has over ${MAX_TERMS} terms.`, 'Keep only its key words.');
  if (terms.length > 0) return terms;
  throw new ToolError(
    'invalid_arguments',
    'The query holds only signs or very common words, which are not indexed.',
    'Add a word that tells more.',
  );
}

function documentAt(database: Database, number: number): Omit<ArchiveDocument, 'text'> {
  const { id, title, url, fields } = database
    .prepare('SELECT id, title, url, fields FROM documents WHERE number = ?')
    .get(number);
  return { id, title, url: url ?? undefined, fields: parseExactJson(fields) as ArchiveDocument['fields'] };
}

/** Reads an archive. Its folder may be replaced or added to at any time. */
export class Archive {
  private snapshot: Snapshot | undefined;
  private opened: { file: string; database: Database } | undefined;

  constructor(private readonly folder: string) {}

  /** Whether every source was read to its end. */
  get isComplete(): boolean {
    return Object.values(readMeta(this.folder).sources).every(({ complete }) => complete);
  }

  search({ text, conditions, sort, chunksPerDocument, offset, limit }: ArchiveQuery): { hits: Hit[]; total: number } {
    return this.reading((database) => {
      const { token } = database.prepare('SELECT token FROM revision').get();
      if (!this.snapshot || this.snapshot.revision !== token) this.snapshot = new Snapshot(token, database);
      const { documents, candidates } = this.snapshot;
      if (documents.length <= 1) return { hits: [], total: 0 };
      const columns = this.snapshot.columnsIn(database);
      const found = text === '' ? undefined : this.snapshot.score(database, queryTerms(text));
      const { chunks, total } = select({
        documents,
        candidates,
        found,
        isGrouped: chunksPerDocument !== undefined || !found,
        tests: conditions.map((condition) => documentTestOf(condition, columns)),
        order: sort && columns.require(sort.field).order(sort.order === 'desc'),
        count: offset + limit,
      });
      const scoreOf = (chunk: number): number => found?.scores[chunk] ?? 0;
      const readChunk = database.prepare('SELECT heading, text FROM chunks WHERE number = ?');
      const hits = chunks.slice(offset).map((chunk) => {
        const document = documents[chunk] as number;
        const others: number[] = [];
        for (const step of [-1, 1]) {
          for (let near = chunk + step; documents[near] === document; near += step)
            if (scoreOf(near) > 0) others.push(near);
        }
        const shown = [chunk, ...others.sort((a, b) => scoreOf(b) - scoreOf(a))].slice(0, chunksPerDocument ?? 1);
        return {
          ...documentAt(database, document),
          score: scoreOf(chunk),
          chunks: shown.map((number) => readChunk.get(number) as Chunk),
        };
      });
      return { hits, total };
    });
  }

  /** A whole document, by its id or its address. */
  get(key: string): ArchiveDocument | undefined {
    return this.reading((database) => {
      const row = database
        .prepare('SELECT number FROM documents WHERE id = ?1 UNION ALL SELECT number FROM documents WHERE url = ?1')
        .get(key);
      if (!row) return undefined;
      const chunks = database.prepare('SELECT text FROM chunks WHERE document = ? ORDER BY number').all(row.number);
      return { ...documentAt(database, row.number), text: chunks.map(({ text }) => text).join('') };
    });
  }

  close(): void {
    this.opened?.database.close();
    this.opened = undefined;
  }

  private open(): Database {
    const path = join(this.folder, DATABASE_FILE);
    const { ino, birthtimeMs } = statSync(path);
    const file = `${ino} ${birthtimeMs}`;
    if (this.opened?.file !== file) this.close();
    this.opened ??= { file, database: new Database(path, { readOnly: true, timeout: BUSY_WAIT_MS }) };
    return this.opened.database;
  }

  private reading<T>(work: (database: Database) => T): T {
    readMeta(this.folder);
    try {
      const database = this.open();
      database.exec('BEGIN');
      try {
        return work(database);
      } finally {
        database.exec('ROLLBACK');
      }
    } catch (error) {
      if (error instanceof ToolError) throw error;
      this.close();
      throw badArchive(this.folder, `${DATABASE_FILE} is unreadable (${messageOf(error)})`);
    }
  }
}

/** Tools that read the same folder share one connection. */
class Archives {
  private readonly byFolder = new Map<string, Archive>();

  at(folder: string): Archive {
    const archive = this.byFolder.get(folder) ?? new Archive(folder);
    this.byFolder.set(folder, archive);
    return archive;
  }

  close(): void {
    for (const archive of this.byFolder.values()) archive.close();
  }
}

export const archives: Engine<Archives> = () => new Archives();
