/** A stretch of a block's text that is a link, code or emphasis. Marks never overlap. */
export interface Mark {
  start: number;
  end: number;
  type: 'link' | 'code' | 'strong' | 'emphasis' | 'struck';
  /** As the page wrote it. */
  href?: string;
}

/** What every format is read into: one heading, paragraph, piece of code or table. */
export interface Block {
  kind: 'heading' | 'paragraph' | 'code' | 'table';
  /** The plain text. A table has a line for each row and tabs between cells. */
  text: string;
  marks?: Mark[];
  /** A heading's, from 1. */
  level?: number;
  /** The Markdown that opens the first line, such as `- ` or `> `. */
  prefix?: string;
  /** The Markdown that opens every other line. */
  indent?: string;
  language?: string;
  /** A table's cells, header first. A spanning cell is repeated in each place that it covers. */
  rows?: string[][];
  /** The page of a PDF, from 1. */
  page?: number;
  /** In a page that hides nearly all its text until its scripts run. It is read, but cannot be cited. */
  isHidden?: boolean;
  /** An article's headline, which opens its Markdown but is no part of its plain text. */
  isTitle?: boolean;
}

export const plainText = (blocks: readonly Block[]): string => blocks.map(({ text }) => text).join('\n\n');

/** Turns each pair of `strike` into a mark. */
export function withStrikesMarked(struck: string, strike: string): { text: string; marks: Mark[] } {
  const marks: Mark[] = [];
  let text = '';
  for (const [at, part] of struck.split(strike).entries()) {
    if (at % 2 === 1) marks.push({ type: 'struck', start: text.length, end: text.length + part.length });
    text += part;
  }
  return { text, marks };
}
