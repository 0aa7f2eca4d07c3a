import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../../core/digest.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { mapLeaves, stringifyJson } from '../../core/json.js';
import { termsOf } from '../rank/terms.js';
import { chunksOf } from './chunks.js';
import { Database } from './database.js';
import { type ArchiveDocument, DATABASE_FILE, META_FILE, type Meta, readMeta, SCHEMA, writeMeta } from './format.js';
import { pack } from './postings.js';

const LOCK_FILE = 'scrape.lock';
const COMMIT_EVERY_MS = 1000;

/** The system frees SQLite's lock when its process ends, however it ends. */
function lock(folder: string): Database {
  const held = new Database(join(folder, LOCK_FILE));
  try {
    held.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return held;
  } catch (error) {
    held.close();
    throw new ToolError(
      'busy',
      `Another scrape is writing to ${folder} (${messageOf(error)}).`,
      'Wait until it has ended.',
    );
  }
}

function metaIn(folder: string): Meta {
  if (existsSync(join(folder, META_FILE))) return readMeta(folder);
  if (existsSync(folder) && readdirSync(folder).some((name) => !name.startsWith('.') && name !== LOCK_FILE))
    throw new ToolError(
      'invalid_arguments',
      `${folder} holds other files, and is not an archive.`,
      'Name a new or empty folder.',
    );
  return { documents: 0, chunks: 0, sources: {} };
}

function wordsIn(fields: ArchiveDocument['fields']): string {
  const words: string[] = [];
  mapLeaves(fields, (leaf) => typeof leaf === 'string' && !/^https?:/.test(leaf) && words.push(leaf));
  return words.join(' ');
}

/** The driver would end a text at a NUL. */
const storable = (text: string): string => text.replaceAll('\0', ' ').toWellFormed();

/** Writes the documents of one source into an archive. What was committed survives a crash. */
export class ArchiveWriter {
  readonly database: Database;
  readonly counts = { added: 0, updated: 0, unchanged: 0, removed: 0 };
  /** Ids that another document already had. */
  readonly repeatedIds = new Map<string, number>();
  private readonly meta: Meta;
  private readonly held: Database;
  /** Marks the documents that this pass over the source has seen. */
  private readonly run: number;
  private committedAt = Date.now();
  private hasChanged = false;

  constructor(
    private readonly folder: string,
    readonly source: string,
  ) {
    this.meta = metaIn(folder);
    mkdirSync(folder, { recursive: true });
    this.held = lock(folder);
    this.noteProgress(false);
    this.database = new Database(join(folder, DATABASE_FILE), { timeout: 15_000 });
    this.database.exec(
      `PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; ${SCHEMA} BEGIN`,
    );
    this.run = this.database.prepare('SELECT coalesce(max(run), 0) + 1 AS run FROM documents').get().run;
  }

  /** Adds or replaces a document. One whose id is taken is kept too, as `id#2`. */
  put(document: ArchiveDocument): void {
    const { title, url = null, text, fields } = document;
    const hash = digest(title, url, text, fields).slice(0, 24);
    const { id, old } = this.placeFor(storable(document.id));
    if (old?.digest === hash) {
      this.database.prepare('UPDATE documents SET run = ? WHERE number = ?').run(this.run, old.number);
      this.counts.unchanged++;
      return;
    }
    if (old) this.erase(old.number);
    this.hasChanged = true;
    const row = [old?.number ?? null, id, storable(title), url, stringifyJson(fields), this.source, hash, this.run];
    const number = this.database
      .prepare('INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)')
      .run(...row).lastInsertRowid;
    const titleTerms = termsOf(title);
    for (const [at, chunk] of chunksOf(storable(text)).entries()) {
      const above = chunk.heading === title ? titleTerms : [...titleTerms, ...termsOf(chunk.heading)];
      const body = termsOf(at === 0 ? `${chunk.text} ${wordsIn(fields)}` : chunk.text);
      const added = this.database
        .prepare('INSERT INTO chunks VALUES (NULL, ?, ?, ?, ?)')
        .run(number, above.length + body.length, chunk.heading, chunk.text);
      this.database
        .prepare('INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)')
        .run(added.lastInsertRowid, above.join(' '), body.join(' '));
    }
    this.counts[old ? 'updated' : 'added']++;
  }

  /** Spares a document that the source still has but that could not be read this time. */
  keep(id: string): void {
    this.database.prepare('UPDATE documents SET run = ? WHERE id = ? AND source = ?').run(this.run, id, this.source);
  }

  remove(id: string): void {
    this.removeAll(
      this.database.prepare('SELECT number FROM documents WHERE id = ? AND source = ?').all(id, this.source),
    );
  }

  /** After a whole pass over the source, drops what it no longer has. */
  removeUnseen(): void {
    this.removeAll(
      this.database.prepare('SELECT number FROM documents WHERE source = ? AND run <> ?').all(this.source, this.run),
    );
  }

  commit({ ifDue = false } = {}): void {
    if (ifDue && Date.now() - this.committedAt < COMMIT_EVERY_MS) return;
    if (this.hasChanged) {
      this.database.exec('DELETE FROM packed');
      this.database.prepare('UPDATE revision SET token = ?').run(randomUUID());
    }
    this.database.exec('COMMIT; BEGIN');
    [this.hasChanged, this.committedAt] = [false, Date.now()];
  }

  /** Makes the archive ready for fast searches, and returns how many documents it holds. */
  close(isComplete: boolean): number {
    try {
      this.commit();
      pack(this.database);
      this.database.exec('COMMIT');
      Object.assign(
        this.meta,
        this.database
          .prepare('SELECT (SELECT count(*) FROM documents) AS documents, (SELECT count(*) FROM chunks) AS chunks')
          .get(),
      );
      this.noteProgress(isComplete);
      this.leaveOneFile();
      return this.meta.documents;
    } finally {
      this.database.close();
      this.held.close();
      rmSync(join(this.folder, LOCK_FILE), { force: true });
    }
  }

  /** So that the archive can be read from a folder that is read-only. */
  private leaveOneFile(): void {
    try {
      this.database.exec('PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE');
    } catch {
      // A search has it open. It is whole in either mode.
    }
  }

  private noteProgress(complete: boolean): void {
    this.meta.sources[this.source] = { complete, updated_at: new Date().toISOString() };
    writeMeta(this.folder, this.meta);
  }

  private placeFor(wanted: string): { id: string; old?: { number: number; digest: string } } {
    for (let id = wanted; ; id = `${wanted}#${this.repeatedIds.get(wanted)}`) {
      const old = this.database.prepare('SELECT number, digest, source, run FROM documents WHERE id = ?').get(id);
      if (!old || (old.source === this.source && old.run !== this.run)) return { id, old };
      this.repeatedIds.set(wanted, (this.repeatedIds.get(wanted) ?? 1) + 1);
    }
  }

  private removeAll(rows: { number: number }[]): void {
    for (const { number } of rows) this.erase(number);
    this.counts.removed += rows.length;
  }

  private erase(number: number): void {
    this.database
      .prepare('DELETE FROM terms WHERE rowid IN (SELECT number FROM chunks WHERE document = ?)')
      .run(number);
    this.database.prepare('DELETE FROM chunks WHERE document = ?').run(number);
    this.database.prepare('DELETE FROM documents WHERE number = ?').run(number);
    this.hasChanged = true;
  }
}
