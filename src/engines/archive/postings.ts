// FTS5 ranks a row at a time, which is too slow for a word that most documents hold. So its postings are read as arrays and scored here,
// and those of common words are kept ready in `packed`. That table is only a shortcut: without it, the same arrays are read from the index.
import type { Database } from './database.js';

const COMMON_OCCURRENCES = 1000;
const TITLE_WEIGHT = 2;
/** No term starts with this. */
const LAYOUT = '#layout';

/** A posting is a chunk's number, shifted by these bits, and the term's weight in it. */
export const WEIGHT_BITS = 4;
export const MAX_WEIGHT = (1 << WEIGHT_BITS) - 1;

/** By the number of each chunk. A number that is not in use has document 0. */
export interface Layout {
  documents: Uint32Array;
  lengths: Uint32Array;
}

function packedAs(database: Database, name: string): Uint32Array | undefined {
  const bytes = database.prepare('SELECT numbers FROM packed WHERE name = ?').get(name)?.numbers as
    | Uint8Array
    | undefined;
  return bytes && new Uint32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
}

/** One row of JSON crosses from SQLite far faster than many rows. */
const numbersFrom = (database: Database, sql: string, ...values: string[]): number[] =>
  JSON.parse(database.prepare(sql).get(...values).numbers);

function readPostings(database: Database, term: string): Uint32Array {
  const places = numbersFrom(
    database,
    "SELECT json_group_array(doc * 2 + (col = 'title')) AS numbers FROM term_places WHERE term = ?",
    term,
  );
  const postings: number[] = [];
  for (let at = 0; at < places.length; ) {
    const chunk = (places[at] as number) >>> 1;
    let weight = 0;
    for (; at < places.length && (places[at] as number) >>> 1 === chunk; at++)
      weight += (places[at] as number) & 1 ? TITLE_WEIGHT : 1;
    postings.push((chunk << WEIGHT_BITS) | Math.min(weight, MAX_WEIGHT));
  }
  return Uint32Array.from(postings);
}

/** The documents of all chunks, then their lengths. */
function readLayout(database: Database): Uint32Array {
  const size = (database.prepare('SELECT max(number) AS last FROM chunks').get().last ?? 0) + 1;
  const layout = new Uint32Array(size * 2);
  for (const { number, document, length } of database
    .prepare('SELECT number, document, length FROM chunks')
    .iterate()) {
    layout[number] = document;
    layout[size + number] = length;
  }
  return layout;
}

export const postingsOf = (database: Database, term: string): Uint32Array =>
  packedAs(database, term) ?? readPostings(database, term);

export function layoutOf(database: Database): Layout {
  const layout = packedAs(database, LAYOUT) ?? readLayout(database);
  return { documents: layout.subarray(0, layout.length / 2), lengths: layout.subarray(layout.length / 2) };
}

/** Fills `packed`, which any change to the documents empties. */
export function pack(database: Database): void {
  if (packedAs(database, LAYOUT)) return;
  database.exec("INSERT INTO terms (terms) VALUES ('optimize')");
  const insert = database.prepare('INSERT INTO packed VALUES (?, ?)');
  for (const { term } of database.prepare('SELECT term FROM term_counts WHERE cnt > ?').all(COMMON_OCCURRENCES))
    insert.run(term, new Uint8Array(readPostings(database, term).buffer));
  insert.run(LAYOUT, new Uint8Array(readLayout(database).buffer));
}
