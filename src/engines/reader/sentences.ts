import { collapseSpaces, head } from '../../core/content.js';
import { anyOf } from './patterns.js';

/** A stop and its footnotes before a capital, unless it ends an initial or a short title, or a CJK stop. */
const BOUNDARY =
  /(?<=[.!?]["'”’»)\]]?(?:\[\d{1,3}\]){0,5} )(?<!(?:^|[\s.(])(?:\p{L}|Mrs?|Ms|Dr|St|No|vs|Jr|Prof|Fig)\. )(?=["'“‘«(]?[\p{Lu}\d])|(?<=[。！？；][”」）]?)(?![”」）])/u;
const SENTENCE_OR_BLOCK_END = anyOf('gu', BOUNDARY, /\n\n/);

/** Splits after a comma or a space, so that no part is longer than `max`. */
function shorten(sentence: string, max: number): string[] {
  const parts: string[] = [];
  let start = 0;
  while (sentence.length - start > max) {
    const window = head(sentence.slice(start, start + max + 1), max);
    const lastOf = (...marks: string[]): number =>
      Math.max(...marks.map((mark) => window.lastIndexOf(mark) + mark.length));
    const end = [lastOf(', ', '; ', '，', '},'), lastOf(' ', '\n', ',')].find((at) => at > max / 3) ?? window.length;
    parts.push(window.slice(0, end));
    start += end;
  }
  return [...parts, sentence.slice(start)];
}

/** The sentences of a text, none longer than `max`. Joined, they are the text again. */
export function sentencesOf(text: string, max: number): string[] {
  // A sentence may end at the end of a line, as in a PDF.
  const lengths = text
    .replaceAll('\n', ' ')
    .split(BOUNDARY)
    .map(({ length }) => length);
  let end = 0;
  return lengths.flatMap((length) => {
    end += length;
    return shorten(text.slice(end - length, end), max);
  });
}

export function linesOf(text: string, max: number): string[] {
  return text.split(/(?<=\n)/).flatMap((line) => shorten(line, max));
}

/** A stretch of a page with the rest of its first and last sentence, as far as `reach` on each side. `…` marks where one goes on. */
export function sentenceAround(page: string, { start, end }: { start: number; end: number }, reach = 600): string {
  const [from, to] = [Math.max(0, start - reach), end + reach];
  const near = page.slice(from, to).replace(/(?<!\n)\n(?!\n)/g, ' ');
  const edges = Array.from(near.matchAll(SENTENCE_OR_BLOCK_END), ({ index }) => from + index);
  const [first, last] = [edges.findLast((edge) => edge <= start), edges.find((edge) => edge >= end)];
  const [opening, closing] = [first === undefined && from > 0, last === undefined && to < page.length];
  return `${opening ? '…' : ''}${collapseSpaces(page.slice(first ?? from, last ?? to))}${closing ? '…' : ''}`.toWellFormed();
}
