import { type Block, plainText } from './block.js';
import type { Outline } from './html/outline.js';
import { toMarkdown } from './markdown.js';

export interface Link {
  /** Absolute. */
  url: string;
  text: string;
  /** The paragraph, item or row that holds it. */
  context: string;
  /** Marked by the page as leading to its next part. */
  isNext: boolean;
}

/** A page that was read without the style sheets that it links to. */
export interface Unstyled {
  html: string;
  sheets: string[];
}

interface Parts {
  format: 'html' | 'pdf' | 'text' | 'json';
  title: string;
  /** What relative links start from. */
  base: URL;
  blocks: readonly Block[];
  main?: readonly Block[];
  outline?: Outline;
  unstyled?: Unstyled;
  pages?: number;
  notes?: string[];
  findLinks?(): Link[];
}

/** A page or file once read, whatever its format. */
export class Document {
  readonly format: Parts['format'];
  readonly title: string;
  readonly base: URL;
  /** All that a person can see. */
  readonly blocks: readonly Block[];
  /** The main content. */
  readonly main: readonly Block[];
  /** The shape of an HTML page. */
  readonly outline: Outline | undefined;
  readonly unstyled: Unstyled | undefined;
  /** How many pages a PDF has. */
  readonly pages: number | undefined;
  /** What a reader should know about how it was read. */
  readonly notes: string[];
  private readonly findLinks: Parts['findLinks'];
  private plain: string | undefined;

  constructor(parts: Parts) {
    this.format = parts.format;
    this.title = parts.title;
    this.base = parts.base;
    this.blocks = parts.blocks;
    this.main = parts.main ?? parts.blocks;
    this.outline = parts.outline;
    this.unstyled = parts.unstyled;
    this.pages = parts.pages;
    this.notes = parts.notes ?? [];
    this.findLinks = parts.findLinks;
  }

  /** The main content as plain text. */
  get text(): string {
    this.plain ??= plainText(this.main.filter(({ isTitle }) => !isTitle));
    return this.plain;
  }

  /** The main content as Markdown, without the targets of links. */
  get markdown(): string {
    return toMarkdown(this.main);
  }

  /** Every link to a web page, menus included. */
  get links(): Link[] {
    return this.findLinks?.() ?? [];
  }
}
