import type { Cancellation } from '../../core/tool.js';
import { embeddings } from '../embeddings/embeddings.js';
import { Bm25 } from '../rank/bm25.js';
import { hybridScores } from '../rank/hybrid.js';
import { termsOf } from '../rank/terms.js';
import type { Runtime } from '../runtime.js';
import { type Fact, textOfValue } from './memory.js';
import { meaningOf, meaningOfAttribute, wordsOf } from './vocabulary.js';

/** Under this cosine, common models are comparing texts that have nothing to do with each other. */
const UNRELATED = 0.2;
/** A shared autocomplete token says more than a shared word. */
const TOKEN_WEIGHT = 3;

/** What a fact is about. Only this goes to an embedding model: the value never does. */
export const subjectOf = ({ key, description }: Fact): string =>
  [wordsOf(key).join(' '), description].filter(Boolean).join(': ');

const tokenTerms = (tokens: readonly string[] = []): string[] => tokens.map((token) => `autocomplete:${token}`);

const wordTerms = (text: string): string[] => termsOf(wordsOf(text).join(' '));

function termsOfFact(fact: Fact): string[] {
  const { key, description = '', autocomplete = '' } = fact;
  const meanings = [meaningOf(key), meaningOf(description), meaningOfAttribute(autocomplete)];
  return [
    ...meanings.flatMap((meaning) => tokenTerms(meaning?.tokens)),
    ...wordTerms(`${key} ${key} ${description} ${textOfValue(fact.value)}`),
  ];
}

/** The facts that bear on a query, best first: by words, stems and autocomplete tokens, and by meaning where `embeddings` is set. */
export async function recall(
  runtime: Runtime,
  facts: readonly Fact[],
  query: string,
  call: Cancellation,
): Promise<Fact[]> {
  const weights = new Map(wordTerms(query).map((term) => [term, 1]));
  for (const term of tokenTerms(meaningOf(query).tokens)) weights.set(term, TOKEN_WEIGHT);
  const byWords = new Bm25(facts.map(termsOfFact)).scores(weights);
  const byMeaning =
    runtime.settings.embeddings && facts.length > 0
      ? await runtime.use(embeddings).similarities(query, facts.map(subjectOf), call)
      : undefined;
  const scores = byMeaning ? hybridScores(byWords, byMeaning) : byWords;
  return facts
    .map((fact, index) => ({
      fact,
      score: scores[index] ?? 0,
      isRelated: Boolean(byWords[index]) || (byMeaning?.[index] ?? 0) > UNRELATED,
    }))
    .filter(({ isRelated }) => isRelated)
    .sort((a, b) => b.score - a.score)
    .map(({ fact }) => fact);
}
