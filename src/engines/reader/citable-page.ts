import { clip, collapseSpaces } from '../../core/content.js';
import { lazy } from '../../core/lazy.js';
import { type Block, plainText, withStrikesMarked } from './block.js';
import { ABSENT, type Finding, quoteFinder, type Refusal, type Span } from './quotes.js';
import { sentenceAround } from './sentences.js';
import { textFragmentLink } from './text-fragment.js';

const MAX_LABEL_CHARS = 200;
/** Code and JSON have no sentences, so only what is near is shown. */
const CODE_REACH_CHARS = 80;

/** A quote as its page has it, with what stands around it and may change its meaning. */
export interface Quotation {
  /** The page's own words, with whatever an ellipsis skipped. */
  quote: string;
  link: string;
  page?: number;
  /** The whole sentence or row, where the quote is only a part of it. */
  sentence?: string;
  /** The line that introduces it, such as "Common myths:", or else its heading. */
  under?: string;
}

const withoutEnds = (text: string): string => text.replace(/^["'“‘«\s]+|(?<![."'”’»。\s])[."'”’»。\s]+$/g, '');

/** The text of a page, made ready for any number of quotes. */
export class CitablePage {
  private readonly text: string;
  readonly find: (quote: string) => Finding;
  /** Where each block starts in `text`. */
  private readonly starts: number[] = [];
  private readonly struck: Span[] = [];

  constructor(private readonly blocks: readonly Block[]) {
    let start = 0;
    for (const { text, marks = [] } of blocks) {
      const placeOf = (offset: number): number => start + text.slice(0, offset).normalize().length;
      for (const mark of marks)
        if (mark.type === 'struck') this.struck.push({ start: placeOf(mark.start), end: placeOf(mark.end) });
      this.starts.push(start);
      start = placeOf(text.length) + '\n\n'.length;
    }
    this.text = plainText(blocks).normalize();
    this.find = quoteFinder(this.text);
  }

  quote(wanted: string, url: string): Quotation | Refusal {
    const { text } = this;
    const finding = this.find(wanted);
    if ('fault' in finding) return finding;
    const span = { start: finding.spans[0]?.start ?? 0, end: finding.spans.at(-1)?.end ?? 0 };
    if (/[.。]\s*["”»]?$/.test(wanted) && /[.。]/.test(text[span.end] ?? '')) span.end++;
    const index = this.starts.findLastIndex((start) => start <= span.start);
    const quote = collapseSpaces(text.slice(span.start, span.end));
    const sentence = this.surroundings(span, index);
    const page = this.blocks[index]?.page;
    const isStruck = finding.spans.some((piece) =>
      this.struck.some(({ start, end }) => start < piece.end && end > piece.start),
    );
    if (isStruck && !wanted.includes('~~'))
      return { fault: 'the page strikes out some of these words, which a quote must mark ~~so~~', closest: sentence };
    return {
      quote: isStruck ? this.withStrikes(span) : quote,
      link: textFragmentLink(page ? `${url}#page=${page}` : url, text, span),
      page,
      sentence: withoutEnds(sentence) === withoutEnds(quote) ? undefined : sentence,
      under: this.labelAbove(index),
    };
  }

  private withStrikes({ start, end }: Span): string {
    const edges = this.struck
      .filter((mark) => mark.start < end && mark.end > start)
      .flatMap((mark) => [Math.max(mark.start, start), Math.min(mark.end, end)]);
    return collapseSpaces([start, ...edges].map((from, at) => this.text.slice(from, edges[at] ?? end)).join('~~'));
  }

  private surroundings(span: Span, index: number): string {
    const { text } = this;
    const kind = this.blocks[index]?.kind;
    if (kind !== 'table') return sentenceAround(text, span, kind === 'code' ? CODE_REACH_CHARS : undefined);
    const end = text.indexOf('\n', span.end);
    const rows = text.slice(text.lastIndexOf('\n', span.start) + 1, end < 0 ? undefined : end);
    return clip(collapseSpaces(rows), span.end - span.start + 5 * MAX_LABEL_CHARS);
  }

  private labelAbove(index: number): string | undefined {
    const own = this.blocks[index];
    if (!own || own.level) return undefined;
    // A PDF's headings are only guessed from their size, so one on an earlier page may be the wrong one.
    const above = this.blocks.slice(0, index).filter(({ page }) => page === own.page);
    const lead = above.findLast(({ indent = '' }) => !own.indent || indent.length < own.indent.length);
    const label = lead && /[:：]$/.test(lead.text) ? lead : above.findLast(({ level }) => level);
    const text = collapseSpaces(label?.text ?? '');
    return text.length > MAX_LABEL_CHARS ? `…${text.slice(-MAX_LABEL_CHARS)}` : text || undefined;
  }
}

export type Quoter = (wanted: string, url: string) => Quotation | Refusal;

function withSpansRepeated(block: Block): Block {
  if (!block.rows) return block;
  const markdown = block.rows.map((cells) => cells.join('\t')).join('\n');
  return { ...block, ...(block.marks?.length ? withStrikesMarked(markdown, '~~') : { text: markdown }) };
}

/** Quotes a page as a person sees it, or else as the reader showed it: with spanning cells repeated, and without what interrupts the main content. */
export function quoterOf(blocks: readonly Block[], main: readonly Block[]): Quoter {
  const visible = blocks.filter(({ isHidden }) => !isHidden);
  const texts = new Set(visible.map(({ text }) => text));
  const seen = lazy(() => new CitablePage(visible));
  const shown = [main.filter(({ text }) => texts.has(text)), visible.some(({ rows }) => rows) ? visible : []].map(
    (part) => lazy(() => new CitablePage(part.map(withSpansRepeated))),
  );
  return (wanted, url) => {
    const found = seen().quote(wanted, url);
    const isAbsent = 'fault' in found && found.fault === ABSENT;
    return (
      (isAbsent &&
        shown
          .find((page) => 'spans' in page().find(wanted))?.()
          .quote(wanted, url)) ||
      found
    );
  };
}
