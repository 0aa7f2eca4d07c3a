export interface Scored {
  /** The item's place in the list that was ranked. */
  index: number;
  score: number;
}

export interface Bm25Options {
  /** How soon repeats of a term stop counting. */
  k1?: number;
  /** How much a long document is held back. */
  b?: number;
  /** The only terms that will be asked for, where the index serves one query. */
  only?: ReadonlySet<string>;
}

/** The places of the highest positive scores, best first, and in list order where they tie. */
export function best(scores: ArrayLike<number>, limit = Number.POSITIVE_INFINITY): Scored[] {
  const found: Scored[] = [];
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index] as number;
    if (score > 0) found.push({ index, score });
  }
  return found.sort((a, b) => b.score - a.score).slice(0, limit);
}

/**
 * An inverted index of documents given as terms.
 *
 * @example
 * new Bm25(texts.map((text) => termsOf(text))).search(termsOf(query), 5);
 */
export class Bm25 {
  readonly size: number;
  /** For each term, its documents and its count in each, in turn. */
  private readonly postings = new Map<string, number[]>();
  private readonly damping: Float64Array;
  private readonly k1: number;

  constructor(documents: readonly (readonly string[])[], { k1 = 1.2, b = 0.75, only }: Bm25Options = {}) {
    this.size = documents.length;
    this.k1 = k1;
    const meanLength = documents.reduce((sum, terms) => sum + terms.length, 0) / documents.length || 1;
    this.damping = Float64Array.from(documents, (terms) => k1 * (1 - b + (b * terms.length) / meanLength));
    for (const [index, terms] of documents.entries()) {
      for (const term of terms) {
        if (only && !only.has(term)) continue;
        const posting = this.postings.get(term);
        if (!posting) this.postings.set(term, [index, 1]);
        else if (posting[posting.length - 2] === index) (posting[posting.length - 1] as number)++;
        else posting.push(index, 1);
      }
    }
  }

  /** How rare a term is. Always positive. */
  idf(term: string): number {
    const holders = (this.postings.get(term)?.length ?? 0) / 2;
    return Math.log(1 + (this.size - holders + 0.5) / (holders + 0.5));
  }

  /** The score of every document. Each term of the query counts once; a map gives each a weight. */
  scores(query: readonly string[] | ReadonlyMap<string, number>): Float64Array {
    const weights: ReadonlyMap<string, number> = 'get' in query ? query : new Map(query.map((term) => [term, 1]));
    const scores = new Float64Array(this.size);
    for (const [term, weight] of weights) {
      const posting = this.postings.get(term);
      if (!posting) continue;
      const most = weight * this.idf(term) * (this.k1 + 1);
      for (let at = 0; at < posting.length; at += 2) {
        const index = posting[at] as number;
        const count = posting[at + 1] as number;
        (scores[index] as number) += (most * count) / (count + (this.damping[index] as number));
      }
    }
    return scores;
  }

  /** The documents that hold any term of the query, best first. */
  search(query: readonly string[], limit?: number): Scored[] {
    return best(this.scores(query), limit);
  }
}
