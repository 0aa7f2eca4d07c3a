const MEANING_WEIGHT = 0.6;
/** About the BM25 of one telling word. A best match below it is weak, and is not scaled up to a full one. */
const FULL_MATCH = 2;

function spanOf(values: ArrayLike<number>): { least: number; most: number } {
  const list = Array.from(values);
  return {
    least: list.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY),
    most: list.reduce((a, b) => Math.max(a, b), 0),
  };
}

/** One score from 0 to 1 for each item, from its score by words and its similarity of meaning. Each is first scaled to its own range. */
export function hybridScores(byWords: ArrayLike<number>, byMeaning: ArrayLike<number>): Float64Array {
  const topByWords = Math.max(spanOf(byWords).most, FULL_MATCH);
  const { least, most } = spanOf(byMeaning);
  return Float64Array.from(byWords, (score, index) => {
    const meaning = most > least ? ((byMeaning[index] as number) - least) / (most - least) : 0;
    return ((1 - MEANING_WEIGHT) * score) / topByWords + MEANING_WEIGHT * meaning;
  });
}
