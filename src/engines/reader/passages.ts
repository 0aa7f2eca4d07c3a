// The parts of a document that answer a query: BM25 and MMR choose paragraphs, and their best sentences fill the room.
import { Bm25, best } from '../rank/bm25.js';
import { mmr } from '../rank/mmr.js';
import { termsOf } from '../rank/terms.js';
import type { Document } from './document.js';
import { MAX_PATH_CHARS, type Unit, unitsOf } from './units.js';

const MAX_SENTENCE_CHARS = 400;
/** A passage that scores less than this share of the best is noise. */
const LEAST_SHARE = 0.2;
const GAP = '… ';

export interface Passage {
  /** The headings above it, or a PDF's page. */
  path: string;
  text: string;
  score: number;
}

export interface PassageOptions {
  count: number;
  /** For all passages with their paths, as `formatPassages` writes them. */
  maxChars: number;
  maxTokens?: number;
}

/** About one token each: a short word or part of a long one, up to three digits, or any other character. */
const TOKEN = /[a-z]{1,8}|[A-Z][a-z]{0,5}|[а-яё]{1,4}|[А-ЯЁ][а-яё]{0,2}| ?\d{1,3}|\S/g;

const tokensIn = (text: string): number => text.match(TOKEN)?.length ?? 0;

function passageOf(unit: Unit, kept: ReadonlySet<number>, score: number): Passage {
  const gap = unit.opening ? `${GAP.trim()}\n` : GAP;
  const parts = unit.pieces.map((piece, at) => (kept.has(at) ? piece : at === 0 || kept.has(at - 1) ? gap : ''));
  return { path: unit.path, text: `${unit.opening}${parts.join('').trimEnd()}${unit.closing}`, score };
}

/** Passages in page order, each run of them under its path. */
export function formatPassages(passages: readonly Passage[]): string {
  return passages
    .map(({ path, text }, index) => (path && path !== passages[index - 1]?.path ? `[${path}]\n${text}` : text))
    .join('\n\n');
}

export function bestPassages(
  document: Document,
  query: string,
  { count, maxChars, maxTokens }: PassageOptions,
): Passage[] {
  const keepStopWords = termsOf(query).length === 0;
  const termsIn = (text: string): string[] => termsOf(text, { keepStopWords });
  const wanted = termsIn(query);
  const only = new Set(wanted);
  const units = unitsOf(document, Math.min(MAX_SENTENCE_CHARS, Math.floor((maxChars - MAX_PATH_CHARS) * 0.9)));
  const pieceTerms = units.map(({ pieces }) => pieces.map(termsIn));
  const unitTerms = units.map(({ path, opening }, index) =>
    termsIn(`${path} ${opening}`).concat(...(pieceTerms[index] ?? [])),
  );
  const unitScores = new Bm25(unitTerms, { only }).scores(wanted);
  const pieceScores = new Bm25(pieceTerms.flat(), { b: 0.3, only }).scores(wanted);

  let next = 0;
  const scoresOfPieces = units.map(({ pieces }) => {
    next += pieces.length;
    return pieceScores.subarray(next - pieces.length, next);
  });
  const scores = unitScores.map((score, index) => score + 0.5 * Math.max(...(scoresOfPieces[index] ?? [])));
  const top = best(scores, 1)[0]?.score ?? 0;
  // Menus, footers and the like count only where they answer better than the main content.
  const topOfMain = scores.reduce((most, score, index) => (units[index]?.isMain ? Math.max(most, score) : most), 0);
  const candidates = best(scores).filter(
    ({ index, score }) => score >= (units[index]?.isMain ? top * LEAST_SHARE : topOfMain),
  );
  const chosen = mmr(candidates.slice(0, 4 * count), unitTerms, count)
    .sort((a, b) => a.index - b.index)
    .map(({ index, score }) => ({ index, score, unit: units[index] as Unit, kept: new Set<number>() }));

  const offers = chosen.flatMap(({ index, kept }) =>
    Array.from(scoresOfPieces[index] ?? [], (own, at) => {
      // A sentence often answers with a pronoun for what the one before it names.
      const before = scoresOfPieces[index]?.[at - 1] ?? 0;
      return { kept, at, worth: own + 0.2 * before + (unitScores[index] as number) };
    }),
  );
  const passages = (): Passage[] =>
    chosen.flatMap(({ unit, kept, score }) => (kept.size > 0 ? passageOf(unit, kept, score) : []));
  for (const { kept, at } of offers.sort((a, b) => b.worth - a.worth)) {
    kept.add(at);
    const text = formatPassages(passages());
    if (text.length > maxChars || (maxTokens && tokensIn(text) > maxTokens)) kept.delete(at);
  }
  return passages();
}
