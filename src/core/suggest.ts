import { distance } from 'fastest-levenshtein';

const fold = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

function closest(word: string, candidates: readonly string[]): string | undefined {
  const wanted = fold(word.slice(0, 100));
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const known = fold(candidate);
    const extendsWord = wanted.length >= 4 && known.startsWith(wanted);
    const edits = Math.min(distance(wanted, known), extendsWord ? 2 : Number.POSITIVE_INFINITY);
    if (edits < bestDistance && edits < wanted.length) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

const MAX_LISTED = 30;

/** The next step after an unknown name: the nearest known one, else the known ones. */
export function suggest(word: string, candidates: Iterable<string>): string {
  const known = [...candidates];
  const near = closest(word, known);
  if (near) return `Did you mean "${near}"?`;
  if (known.length === 0) return 'None is defined.';
  const rest = known.length > MAX_LISTED ? ` and ${known.length - MAX_LISTED} more` : '';
  return `Use one of: ${known.slice(0, MAX_LISTED).join(', ')}${rest}.`;
}
