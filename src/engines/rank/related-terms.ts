// Words of related meaning in general English, from the table that scripts/related-words.mjs derives from WordNet.
import { readFileSync } from 'node:fs';
import { lazy } from '../../core/lazy.js';
import { packagePath } from '../package.js';

const NEWLINE = 0x0a;
const TOP_WEIGHT = 9;
/** For a known term that leads to the wanted one, as "apartment" leads to "housing". */
const BACKWARD_WEIGHT = 0.5;

const table = lazy(() => readFileSync(packagePath('dist/assets/related-words.txt')));

/** The lines are sorted, so one is found by halving, and the table is never parsed. */
function lineOf(term: string): string {
  const bytes = table();
  let [low, high] = [0, bytes.length];
  while (low < high) {
    const start = bytes.lastIndexOf(NEWLINE, Math.max(0, ((low + high) >> 1) - 1)) + 1;
    const end = bytes.indexOf(NEWLINE, start);
    const line = bytes.toString('latin1', start, end);
    if (line.startsWith(`${term} `)) return line;
    if (line < `${term} `) low = end + 1;
    else high = start;
  }
  return '';
}

function relatedTo(term: string): [term: string, weight: number][] {
  if (!/^[a-z]+$/.test(term)) return [];
  return Array.from(lineOf(term).matchAll(/(\w+) (\d)/g), ([, other = '', weight]) => [
    other,
    Number(weight) / TOP_WEIGHT,
  ]);
}

/** Finds the terms of a vocabulary that are related in meaning to a given one, so that "picture" finds "image". */
export class RelatedTerms {
  private readonly backward = new Map<string, [term: string, weight: number][]>();

  constructor(private readonly vocabulary: ReadonlySet<string>) {
    for (const term of vocabulary) {
      for (const [other, weight] of relatedTo(term)) {
        if (!this.backward.get(other)?.push([term, weight])) this.backward.set(other, [[term, weight]]);
      }
    }
  }

  of(wanted: string): Map<string, number> {
    const related = new Map(relatedTo(wanted).filter(([term]) => this.vocabulary.has(term)));
    for (const [term, weight] of this.backward.get(wanted) ?? [])
      related.set(term, (related.get(term) ?? 0) + BACKWARD_WEIGHT * weight);
    return related;
  }
}
