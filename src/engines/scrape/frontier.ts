import type { Database } from '../archive/database.js';

export interface Visit {
  url: string;
  /** Links from the start. */
  depth: number;
  /** Whether a sitemap named it, in which case its links are not followed. */
  listed: number;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS frontier (
    source TEXT NOT NULL, url TEXT NOT NULL, depth INTEGER NOT NULL, listed INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting', digest TEXT, UNIQUE (source, url));
  CREATE INDEX IF NOT EXISTS frontier_by_state ON frontier (source, state, depth);
  CREATE INDEX IF NOT EXISTS frontier_by_digest ON frontier (digest);
  CREATE TABLE IF NOT EXISTS crawls (source TEXT PRIMARY KEY, scope TEXT NOT NULL);`;

/** The addresses that a crawl has met. It is kept in the archive, and commits with the documents, so a crawl can go on after any stop. */
export class Frontier {
  constructor(
    private readonly database: Database,
    private readonly source: string,
    private readonly maxDepth: number,
    refresh: boolean,
  ) {
    database.exec(SCHEMA);
    if (refresh) database.prepare("UPDATE frontier SET state = 'waiting', digest = NULL WHERE source = ?").run(source);
    else database.prepare("UPDATE frontier SET state = 'again' WHERE source = ? AND state = 'failed'").run(source);
  }

  /** The start of every address to which links are followed. Known once the first page is read, since that may redirect. */
  get scope(): string | undefined {
    return this.database.prepare('SELECT scope FROM crawls WHERE source = ?').get(this.source)?.scope;
  }

  set scope(prefix: string) {
    this.database.prepare('INSERT OR REPLACE INTO crawls VALUES (?, ?)').run(this.source, prefix);
  }

  /** Whether the address is new. */
  add({ url, depth, listed }: Visit): boolean {
    const insert = this.database.prepare(
      'INSERT OR IGNORE INTO frontier (source, url, depth, listed) VALUES (?, ?, ?, ?)',
    );
    return insert.run(this.source, url, depth, listed).changes > 0;
  }

  /** What failed in an earlier run comes last, so that it cannot hold up the rest. */
  next(): Visit | undefined {
    const first = this.database.prepare(
      'SELECT url, depth, listed FROM frontier WHERE source = ? AND state = ? AND depth <= ? ORDER BY depth, rowid LIMIT 1',
    );
    return first.get(this.source, 'waiting', this.maxDepth) ?? first.get(this.source, 'again', this.maxDepth);
  }

  settle(url: string, state: 'done' | 'failed', digest: string | null = null): void {
    this.database
      .prepare('UPDATE frontier SET state = ?, digest = ? WHERE source = ? AND url = ?')
      .run(state, digest, this.source, url);
  }

  isDone(url: string): boolean {
    return (
      this.database
        .prepare("SELECT 1 FROM frontier WHERE source = ? AND url = ? AND state = 'done'")
        .get(this.source, url) !== undefined
    );
  }

  /** Whether the same content was already stored from another address. */
  holds(digest: string): boolean {
    return (
      this.database.prepare('SELECT 1 FROM frontier WHERE digest = ? AND source = ?').get(digest, this.source) !==
      undefined
    );
  }

  countWaiting(): number {
    return this.database
      .prepare(
        "SELECT count(*) AS waiting FROM frontier WHERE source = ? AND state IN ('waiting', 'again') AND depth <= ?",
      )
      .get(this.source, this.maxDepth).waiting;
  }
}
