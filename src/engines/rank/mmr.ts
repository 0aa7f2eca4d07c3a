import type { Scored } from './bm25.js';

function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  let shared = 0;
  for (const term of a) if (b.has(term)) shared++;
  return shared / (a.size + b.size - shared || 1);
}

/**
 * Maximal marginal relevance: picks `count` candidates, each time the one that scores best while repeating least of those already picked.
 *
 * @param documents The terms of all documents, by `index`.
 * @param lambda The weight of relevance against novelty.
 */
export function mmr<Candidate extends Scored>(
  candidates: readonly Candidate[],
  documents: readonly (readonly string[])[],
  count: number,
  lambda = 0.7,
): Candidate[] {
  const top = candidates.reduce((most, { score }) => Math.max(most, score), 0) || 1;
  const left = candidates.map((candidate) => ({ candidate, terms: new Set(documents[candidate.index]), repeats: 0 }));
  const worth = ({ candidate, repeats }: (typeof left)[number]): number =>
    (lambda * candidate.score) / top - (1 - lambda) * repeats;
  const picked: Candidate[] = [];
  while (picked.length < count && left.length > 0) {
    const next = left.reduce((leader, entry) => (worth(entry) > worth(leader) ? entry : leader));
    left.splice(left.indexOf(next), 1);
    picked.push(next.candidate);
    for (const entry of left) entry.repeats = Math.max(entry.repeats, overlap(entry.terms, next.terms));
  }
  return picked;
}
