import { ToolError } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';
import { Column } from './column.js';
import type { Database } from './database.js';
import type { Columns } from './filters.js';
import { layoutOf, MAX_WEIGHT, postingsOf, WEIGHT_BITS } from './postings.js';

const K1 = 1.2;
const B = 0.75;

/** By chunk number. */
export interface ChunkScores {
  scores: Float32Array;
  /** How many of the query's terms each holds. */
  matched: Uint8Array;
}

/** The names of fields, from a sample of the documents. */
function keysIn(database: Database): string[] {
  const rows = database
    .prepare('SELECT DISTINCT key FROM (SELECT fields FROM documents LIMIT 200), json_each(fields)')
    .all();
  return ['id', 'title', 'url', ...rows.map(({ key }) => key as string)];
}

/** What is kept in memory of one revision of an archive: a few bytes for each chunk, and the fields that were filtered or sorted by. */
export class Snapshot {
  /** By chunk number, its document's. */
  readonly documents: Uint32Array;
  private readonly damping: Float32Array;
  private readonly chunkCount: number;
  /** Used again by each query, as arrays this large pile up before they are collected. */
  private readonly found: ChunkScores;
  readonly candidates: Uint32Array;
  private readonly columns = new Map<string, Column | undefined>();

  constructor(
    readonly revision: string,
    database: Database,
  ) {
    const { documents, lengths } = layoutOf(database);
    this.documents = documents.slice();
    this.found = { scores: new Float32Array(documents.length), matched: new Uint8Array(documents.length) };
    this.candidates = new Uint32Array(documents.length);
    this.chunkCount = documents.reduce((count, document) => count + Math.sign(document), 0);
    const meanLength = lengths.reduce((sum, length) => sum + length, 0) / this.chunkCount || 1;
    this.damping = new Float32Array(lengths).map((length) => K1 * (1 - B + (B * length) / meanLength));
  }

  /** BM25. The result holds until the next call. */
  score(database: Database, terms: readonly string[]): ChunkScores {
    const { damping, chunkCount } = this;
    const scores = this.found.scores.fill(0);
    const matched = this.found.matched.fill(0);
    for (const term of terms) {
      const postings = postingsOf(database, term);
      const most = (K1 + 1) * Math.log(1 + (Math.max(0, chunkCount - postings.length) + 0.5) / (postings.length + 0.5));
      for (let at = 0; at < postings.length; at++) {
        const chunk = (postings[at] as number) >>> WEIGHT_BITS;
        const weight = (postings[at] as number) & MAX_WEIGHT;
        (scores[chunk] as number) += (most * weight) / (weight + (damping[chunk] as number));
        (matched[chunk] as number)++;
      }
    }
    return { scores, matched };
  }

  columnsIn(database: Database): Columns {
    const find = (field: string): Column | undefined => {
      if (!this.columns.has(field)) {
        const keys = keysIn(database);
        // A spreadsheet may have saved the name in another case.
        const spelling = keys.includes(field)
          ? field
          : keys.find((key) => key.trim().toLowerCase() === field.toLowerCase());
        const column = new Column(database, spelling ?? field);
        this.columns.set(field, column.has(() => true) ? column : undefined);
      }
      return this.columns.get(field);
    };
    const require = (field: string): Column => {
      const column = find(field);
      if (column) return column;
      const names = keysIn(database).filter((name) => name !== field);
      throw new ToolError(
        'invalid_config',
        `No document of the archive has the field "${field}".`,
        suggest(field, names),
      );
    };
    return { find, require };
  }
}
