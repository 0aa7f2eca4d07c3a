import type { ChunkScores } from './snapshot.js';

export interface Selection {
  /** By chunk number, its document's. A document's chunks are next to each other. */
  documents: Uint32Array;
  /** Room for a number for each chunk. */
  candidates: Uint32Array;
  /** Absent without a query, when every document matches. */
  found?: ChunkScores;
  /** Whether a document counts once, by its best chunk. */
  isGrouped: boolean;
  tests: ((document: number) => boolean)[];
  /** Replaces relevance as the order: lowest first. */
  order?: (document: number) => number;
  /** How many of the first are wanted. */
  count: number;
}

interface Entry {
  chunk: number;
  rank: number;
  score: number;
}

const inOrder = (a: Entry, b: Entry): number => a.rank - b.rank || b.score - a.score || a.chunk - b.chunk;

/** The matching chunks whose documents pass the tests. */
function candidatesOf({ documents, candidates: chunks, found, tests, order }: Selection): Uint32Array {
  let [size, mostMatched] = [0, 1];
  for (let chunk = 0; chunk < documents.length; chunk++) {
    const document = documents[chunk] as number;
    const matched = found ? (found.matched[chunk] as number) : 1;
    if (document === 0 || matched < mostMatched || (tests.length > 0 && !tests.every((test) => test(document))))
      continue;
    // In the order of a field, weak matches would not sink to the end, so only those with the most words count.
    if (order && matched > mostMatched) [size, mostMatched] = [0, matched];
    chunks[size++] = chunk;
  }
  return chunks.subarray(0, size);
}

/** The first chunks in order, and how many there are in all. It never sorts more than a few times `count`. */
export function select(selection: Selection): { chunks: number[]; total: number } {
  const { documents, found, isGrouped, order, count } = selection;
  const candidates = candidatesOf(selection);
  const scores = found?.scores ?? new Float32Array(documents.length);
  let leaders: Entry[] = [];
  let last: Entry | undefined;
  let total = 0;
  for (let at = 0; at < candidates.length; total++) {
    let chunk = candidates[at++] as number;
    const document = documents[chunk] as number;
    for (; isGrouped && at < candidates.length && documents[candidates[at] as number] === document; at++) {
      if ((scores[candidates[at] as number] as number) > (scores[chunk] as number)) chunk = candidates[at] as number;
    }
    const rank = order ? order(document) : 0;
    const score = scores[chunk] as number;
    if (last && (rank > last.rank || (rank === last.rank && score <= last.score))) continue;
    if (leaders.push({ chunk, rank, score }) < count * 2 + 64) continue;
    leaders = leaders.sort(inOrder).slice(0, count);
    last = leaders.at(-1);
  }
  return {
    chunks: leaders
      .sort(inOrder)
      .slice(0, count)
      .map(({ chunk }) => chunk),
    total,
  };
}
