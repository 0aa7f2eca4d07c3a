import type { Span } from './quotes.js';

const MAX_TERM_CHARS = 160;
const NEIGHBOURHOOD = 40;

const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });

/** Browsers match a term only from the start of a word to the end of one. */
function wholeWords(page: string, { start, end }: Span): string {
  const offset = Math.max(0, start - NEIGHBOURHOOD);
  const words = segmenter.segment(page.slice(offset, end + NEIGHBOURHOOD));
  const [first, last] = [words.containing(start - offset), words.containing(end - 1 - offset)];
  return page.slice(offset + (first?.index ?? 0), offset + (last?.index ?? 0) + (last?.segment.length ?? 0)).trim();
}

const encode = (term: string): string =>
  encodeURIComponent(term.toWellFormed()).replace(
    /[-()]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`,
  );

/** A link that scrolls to a span and marks it. A term cannot cross lines or cells, so a longer span is named by its two ends. */
export function textFragmentLink(url: string, page: string, { start, end }: Span): string {
  const lines = page.slice(start, end).split(/[\n\t]/);
  const isOneTerm = lines.length === 1 && end - start <= 2 * MAX_TERM_CHARS;
  const endChars = (line = ''): number =>
    Math.min(line.length, lines.length === 1 ? MAX_TERM_CHARS / 2 : MAX_TERM_CHARS);
  const spans = isOneTerm
    ? [{ start, end }]
    : [
        { start, end: start + endChars(lines[0]) },
        { start: end - endChars(lines.at(-1)), end },
      ];
  return `${url}${url.includes('#') ? '' : '#'}:~:text=${spans.map((span) => encode(wholeWords(page, span))).join(',')}`;
}
