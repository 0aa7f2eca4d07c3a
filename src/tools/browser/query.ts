import { clip } from '../../core/content.js';
import type { Item } from '../../engines/browser/view.js';
import { Bm25, best } from '../../engines/rank/bm25.js';
import { termsOf } from '../../engines/rank/terms.js';
import { inlineAfter, lineOf, refOf } from './lines.js';

const PER_PAGE = 8;
const EXCERPT_CHARS = 240;
const MAX_INLINE = 6;
/** A match this much weaker than the best is noise. */
const MIN_SHARE = 0.45;

const plain = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

const searchable = ({ text, value = '', options = [], href = '' }: Item): string =>
  [text, value, href, ...options].join(' ');

/** The places of the matching items, best first: the exact name, then the phrase, then by BM25. */
function rank(items: readonly Item[], query: string): number[] {
  const options = { keepStopWords: termsOf(query).length === 0 };
  const texts = items.map(searchable);
  const roleOf = (index: number): string => (items[index]?.kind === 'control' ? ` ${items[index]?.role}` : '');
  const scores = new Bm25(texts.map((text, index) => termsOf(text + roleOf(index), options))).scores(
    termsOf(query, options),
  );
  const top = scores.reduce((most, score) => Math.max(most, score), 1);
  const [phrase, written] = [plain(query), query.trim().toLowerCase()];
  const hasWordMatch = scores.some((score) => score > 0);
  for (const [index, item] of items.entries()) {
    const text = texts[index] as string;
    let bonus = 0;
    if ((scores[index] as number) > 0)
      bonus = plain(item.text) === phrase ? 2 : Number(` ${plain(text)} `.includes(` ${phrase} `)) * 1.5;
    // Part of a word, or a sign such as ×.
    if (bonus === 0 && (!hasWordMatch || written.includes(' ')) && text.toLowerCase().includes(written)) bonus = 1.5;
    scores[index] = ((scores[index] as number) / top + bonus) * (item.kind === 'control' ? 1.1 : 1);
  }
  const ranked = best(scores);
  return ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) * MIN_SHARE).map(({ index }) => index);
}

function excerpt(text: string, query: string): string {
  if (text.length <= EXCERPT_CHARS) return text;
  const lower = text.toLowerCase();
  const words = plain(query)
    .split(' ')
    .sort((a, b) => b.length - a.length);
  const at =
    [query.toLowerCase(), ...words, ...termsOf(query)].map((word) => lower.indexOf(word)).find((index) => index >= 0) ??
    0;
  const start = at < EXCERPT_CHARS / 3 ? 0 : at - EXCERPT_CHARS / 3;
  return `${start > 0 ? '…' : ''}${clip(text.slice(start).toWellFormed(), EXCERPT_CHARS)}`;
}

/** The words that tell one of several like-named controls from the others. */
function surroundings(items: readonly Item[], index: number): string {
  const { text, isInline } = items[index] as Item;
  const isEdge = (item: Item): boolean => item.kind === 'heading' || (item.kind === 'control' && item.text === text);
  const above = items.findLast((item, at) => at < index && isEdge(item));
  const below = items.find((item, at) => at > index && isEdge(item));
  if (!isInline && above?.kind === 'heading' && below?.kind !== 'control')
    return ` (under ${JSON.stringify(clip(above.text, 60))})`;
  const before = items
    .slice(Math.max(0, index - 10), index)
    .findLast((item) => item.text && item.text !== text && (item.kind !== 'control' || !isInline));
  return before ? ` (${isInline ? 'in' : 'after'} ${JSON.stringify(clip(before.text, 60))})` : '';
}

/** The controls and text that match, each with a ref. A line of text comes with its controls. */
export function find(
  items: readonly Item[],
  query: string,
  page: number,
): { lines: string[]; total: number; pages: number } {
  const ranked = rank(items, query);
  const hits = ranked.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  const shown = new Set<number>();
  const controlLine = (index: number): string => {
    const item = items[index] as Item;
    const wanted = item.options?.filter((option) => plain(option).includes(plain(query))) ?? [];
    return lineOf(wanted.length > 0 ? { ...item, options: [...new Set([...wanted, ...(item.options ?? [])])] } : item);
  };
  const lines = hits.flatMap((index) => {
    const item = items[index] as Item;
    if (shown.has(index)) return [];
    shown.add(index);
    if (item.kind === 'control') {
      const isRepeated = items.some((other) => other !== item && other.kind === 'control' && other.text === item.text);
      return [controlLine(index) + (isRepeated ? surroundings(items, index) : '')];
    }
    const text = excerpt(item.text, query);
    const inline = inlineAfter(items, index).filter(
      (each) => text === item.text || text.includes(items[each]?.text ?? ''),
    );
    // The line is in the results only for the name of a control that is shown already.
    if (inline.some((each) => shown.has(each) && plain(items[each]?.text ?? '').includes(plain(query)))) return [];
    const controls = inline.filter((each) => !shown.has(each)).slice(0, MAX_INLINE);
    for (const each of controls) shown.add(each);
    return [
      item.kind === 'text' ? `${refOf(item)} text ${JSON.stringify(text)}` : lineOf(item),
      ...controls.map(controlLine),
    ];
  });
  return { lines, total: ranked.length, pages: Math.ceil(ranked.length / PER_PAGE) };
}
