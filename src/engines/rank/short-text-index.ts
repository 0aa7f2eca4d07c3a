import { Bm25, best } from './bm25.js';
import { NearTerms } from './near-terms.js';
import { RelatedTerms } from './related-terms.js';
import { REQUEST_WORDS } from './stop-words.js';
import { termsOf } from './terms.js';

export interface ShortText {
  name: string;
  description: string;
  /** Further words, which count for less. */
  detail: string;
}

const NAME_REPEATS = 2;
const REQUEST_WORD_WEIGHT = 0.25;
const DETAIL_WEIGHT = 0.3;
const RELATED_WEIGHT = 0.35;
/** A request names its task first and goes into particulars later, so each word counts a little less than the one before. */
const FADING = 0.03;
/** How many of the best entries pass a part of their score on to those that resemble them. */
const LEADERS = 3;
const RESEMBLANCE_WEIGHT = 0.5;
/** Of the best score. Less than this is a word in common by chance. */
const FLOOR = 0.1;
/** The most by which a score grows where a request says what an entry's first sentence says, and little else. */
const HEADLINE_WEIGHT = 2;
const SHORT_TEXTS = { k1: 2, b: 0.4 };

const requestTerms = new Set(termsOf(REQUEST_WORDS));

const weightOf = (term: string): number => (requestTerms.has(term) ? REQUEST_WORD_WEIGHT : 1);

/**
 * Ranks entries of a line or two, such as tools, for a request in plain language. So few words match exactly that
 * words spelled alike or related in meaning count too, and so does resemblance to the best matches.
 */
export class ShortTextIndex {
  private readonly documents: string[][];
  private readonly headlines: string[][];
  private readonly words: Bm25;
  private readonly details: Bm25;
  private readonly nearTerms: NearTerms;
  private readonly relatedTerms: RelatedTerms;

  constructor(entries: readonly ShortText[]) {
    this.documents = entries.map(({ name, description }) => [
      ...new Array<string[]>(NAME_REPEATS).fill(termsOf(name, { keepStopWords: true })).flat(),
      ...termsOf(description),
    ]);
    this.headlines = entries.map(({ description }) => [
      ...new Set(termsOf(description.split(/[.!?]\s|\n/, 1)[0] ?? '')),
    ]);
    this.words = new Bm25(this.documents, SHORT_TEXTS);
    this.details = new Bm25(entries.map(({ detail }) => termsOf(detail)));
    const vocabulary = new Set(this.documents.flat());
    this.nearTerms = new NearTerms(vocabulary);
    this.relatedTerms = new RelatedTerms(vocabulary);
  }

  /** The score of every entry: zero where nothing matches. */
  scores(query: string): Float64Array {
    const telling = termsOf(query);
    const weights = new Map<string, number>();
    for (const [at, term] of (telling.length > 0 ? telling : termsOf(query, { keepStopWords: true })).entries()) {
      if (!weights.has(term)) weights.set(term, weightOf(term) / (1 + FADING * at));
    }
    const details = this.details.scores(weights);
    const scores = this.words.scores(this.widened(weights));
    const total = (score: number, index: number): number =>
      (score + DETAIL_WEIGHT * (details[index] as number)) *
      (1 + HEADLINE_WEIGHT * this.agreement(index, weights) ** 3);
    return this.withResemblance(scores.map(total));
  }

  /** Dice's coefficient. Among the operations of one API, BM25 alone puts "Get a repository" below the hundreds that say more. */
  private agreement(index: number, query: ReadonlyMap<string, number>): number {
    const headline = this.headlines[index] as string[];
    let shared = 0;
    for (const term of headline) if (query.has(term)) shared++;
    return (2 * shared) / (headline.length + query.size || 1);
  }

  private widened(weights: ReadonlyMap<string, number>): Map<string, number> {
    const all = new Map(weights);
    const add = (term: string, weight: number): void => {
      if (!weights.has(term) && !requestTerms.has(term)) all.set(term, Math.max(all.get(term) ?? 0, weight));
    };
    for (const [term, weight] of weights) {
      // A rare form of a common word says no more than that word.
      const rarityOf = (other: string): number => Math.min(1, this.words.idf(term) / this.words.idf(other));
      for (const [near, likeness] of this.nearTerms.of(term)) add(near, weight * likeness * rarityOf(near));
      for (const [related, closeness] of this.relatedTerms.of(term))
        add(related, weight * RELATED_WEIGHT * closeness * rarityOf(related));
    }
    return all;
  }

  /** The leaders keep their places: only the entries after them change order. */
  private withResemblance(scores: Float64Array): Float64Array {
    const leaders = best(scores, LEADERS);
    const others = scores.slice();
    for (const { index, score } of leaders) {
      const alike = this.words.scores(new Map(this.documents[index]?.map((term) => [term, weightOf(term)])));
      const share = (RESEMBLANCE_WEIGHT * score) / (alike[index] || 1);
      for (let at = 0; at < others.length; at++) (others[at] as number) += share * (alike[at] as number);
    }
    for (const { index } of leaders) others[index] = 0;
    const highest = others.reduce((most, score) => Math.max(most, score), 0);
    const scale = Math.min(1, (0.99 * (leaders.at(-1)?.score ?? 0)) / (highest || 1));
    const ranked = others.map((score) => score * scale);
    for (const { index, score } of leaders) ranked[index] = score;
    const floor = FLOOR * (leaders[0]?.score ?? 0);
    return ranked.map((score) => (score > floor ? score : 0));
  }
}
