/** Below this share of fragments in common, two terms are alike by chance. */
const MIN_LIKENESS = 0.55;
const MIN_PART_CHARS = 4;
/** For a known term that holds the wanted one, such as a name written without spaces. */
const HOLDER_WEIGHT = 0.5;

/** A term's runs of three letters. */
function fragmentsOf(term: string): Set<string> {
  const marked = ` ${term} `;
  return new Set(Array.from({ length: marked.length - 2 }, (_, at) => marked.slice(at, at + 3)));
}

/** Finds the terms of a vocabulary that are spelled like a given one, so that "finance" finds "financial" and "wether" finds "weather". */
export class NearTerms {
  private readonly byFragment = new Map<string, { term: string; size: number }[]>();

  constructor(vocabulary: Iterable<string>) {
    for (const term of vocabulary) {
      // Numbers that look alike are not related.
      if (/^\d+$/.test(term)) continue;
      const fragments = fragmentsOf(term);
      const entry = { term, size: fragments.size };
      for (const fragment of fragments) {
        if (!this.byFragment.get(fragment)?.push(entry)) this.byFragment.set(fragment, [entry]);
      }
    }
  }

  /** Each near term, with a weight below 1. */
  of(wanted: string): Map<string, number> {
    const fragments = fragmentsOf(wanted);
    const shared = new Map<{ term: string; size: number }, number>();
    for (const fragment of fragments) {
      for (const entry of this.byFragment.get(fragment) ?? []) shared.set(entry, (shared.get(entry) ?? 0) + 1);
    }
    const near = new Map<string, number>();
    for (const [{ term, size }, count] of shared) {
      const likeness = (2 * count) / (size + fragments.size);
      const holdsIt = wanted.length >= MIN_PART_CHARS && term.includes(wanted);
      const weight = Math.max(likeness >= MIN_LIKENESS ? likeness ** 2 : 0, holdsIt ? HOLDER_WEIGHT : 0);
      if (weight > 0 && term !== wanted) near.set(term, weight);
    }
    return near;
  }
}
