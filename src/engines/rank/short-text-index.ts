import { Bm25 } from './bm25.js';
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
const FRAGMENT_WEIGHT = 0.15;
const DETAIL_WEIGHT = 0.3;
/** Below this, an entry shares no more with the query than a few chance letters. */
const MIN_SHARED_FRAGMENTS = 0.5;
const SHORT_TEXTS = { k1: 2, b: 0.4 };

const requestTerms = new Set(termsOf(REQUEST_WORDS));

/** A term's runs of three letters, by which "finance" finds "financial" and a misspelt word its right form. */
function fragmentsOf(term: string): string[] {
  const marked = ` ${term} `;
  return Array.from({ length: marked.length - 2 }, (_, at) => marked.slice(at, at + 3));
}

/** Ranks entries of a line or two, such as tools, for a request in plain language. So few words match whole that parts of words count too. */
export class ShortTextIndex {
  private readonly words: Bm25;
  private readonly fragments: Bm25;
  private readonly details: Bm25;

  constructor(entries: readonly ShortText[]) {
    const documents = entries.map(({ name, description }) => [
      ...Array.from({ length: NAME_REPEATS }, () => termsOf(name, { keepStopWords: true })).flat(),
      ...termsOf(description),
    ]);
    this.words = new Bm25(documents, SHORT_TEXTS);
    this.fragments = new Bm25(
      documents.map((terms) => terms.flatMap(fragmentsOf)),
      SHORT_TEXTS,
    );
    this.details = new Bm25(entries.map(({ detail }) => termsOf(detail)));
  }

  /** The score of every entry: zero where nothing matches. */
  scores(query: string): Float64Array {
    const telling = termsOf(query);
    const terms = telling.length > 0 ? telling : termsOf(query, { keepStopWords: true });
    const weights = new Map(terms.map((term) => [term, requestTerms.has(term) ? REQUEST_WORD_WEIGHT : 1]));
    const scores = this.words.scores(weights);
    const details = this.details.scores(weights);
    const fragmentWeights = new Map(
      [...weights].flatMap(([term, weight]) => fragmentsOf(term).map((part) => [part, weight] as const)),
    );
    const fragments = this.fragments.scores(fragmentWeights);
    const floor = MIN_SHARED_FRAGMENTS * 4 * this.fragments.idf('');
    return scores.map((byWords, index) => {
      const whole = byWords + DETAIL_WEIGHT * (details[index] as number);
      const byParts = fragments[index] as number;
      return whole > 0 || byParts > floor ? whole + FRAGMENT_WEIGHT * byParts : 0;
    });
  }
}
