// Flattens a tree into blocks of text, each of which remembers where it came from.

import { collapseSpaces } from '../../../core/content.js';
import type { Block, Mark } from '../block.js';
import { readTable, textWithin } from './tables.js';
import { BLOCK_TAGS, STRUCK_TAGS } from './tags.js';
import { childElements, commonAncestor, type Element, findAll } from './tree.js';

export interface HtmlBlock extends Block {
  /** The smallest element that holds all its text. */
  element: Element;
  /** The tag of the block element that it lies in. */
  tag: string;
  /** Characters in links and buttons. */
  linkChars: number;
  marks: Mark[];
}

const MARK_TYPES = new Map<string, Mark['type']>([
  ['code', 'code'],
  ['kbd', 'code'],
  ['strong', 'strong'],
  ['b', 'strong'],
  ['em', 'emphasis'],
  ['i', 'emphasis'],
]);
const MAX_INDENT = 24;
const ODD_SPACE = /[^\S ]| {2}/;
const PERMALINK = /^[\s#¶§🔗\u200b]*$/u;
/** Where one element ends in a word and the next begins with another, a style sheet sets them apart. */
const GLUED_WORDS = /^(?:[\p{Ll}\d.:)][\p{Lu}$€£]|\p{Ll}\d)/u;

function languageOf(pre: Element): string | undefined {
  const holders = [childElements(pre)[0], pre, pre.parent, pre.parent?.parent];
  const classes = holders.map((element) => element?.attributes.class).join(' ');
  return /\b(?:language|lang|highlight-source|highlight)-([\w+#]+)/.exec(classes)?.[1];
}

class BlockWriter {
  readonly blocks: HtmlBlock[] = [];
  private text = '';
  private marks: Mark[] = [];
  private linkChars = 0;
  private holder: Element | undefined;
  /** The white space owed before the next text. */
  private gap = '';
  private followsElement = false;
  private style: Pick<Mark, 'type' | 'href'> | undefined;
  private lastStyle: object | undefined;
  private inControl = false;
  private tag = '';
  private level: number | undefined;
  private prefix = '';
  private indent = '';
  private nextNumber: number | undefined;

  visit(element: Element): void {
    const { tag } = element;
    const isBlock = BLOCK_TAGS.has(tag);
    if (isBlock || (tag === 'br' && this.gap === '\n')) this.flush();
    element.from = this.blocks.length;
    if (tag === 'br') this.gap = '\n';
    else if (tag === 'img') element.images = 1;
    else if (tag === 'pre') this.code(element);
    else if (!isBlock) this.inline(element);
    else if (tag !== 'table' || !this.table(element)) this.block(element);
    element.to = this.blocks.length + (this.text ? 1 : 0);
  }

  block(element: Element): void {
    const { tag, level, indent, nextNumber } = this;
    this.tag = element.tag;
    if (/^h\d$/.test(element.tag)) this.level = Number(element.tag[1]);
    else if (element.tag === 'ol') this.nextNumber = Number.parseInt(element.attributes.start ?? '', 10) || 1;
    else if (element.tag === 'ul') this.nextNumber = undefined;
    else if (element.tag === 'blockquote') this.nest('> ', '> ');
    else if (element.tag === 'li') {
      const marker = this.nextNumber === undefined ? '- ' : `${this.nextNumber++}. `;
      this.nest(marker, ' '.repeat(marker.length));
    }
    this.children(element);
    this.flush();
    if (element.tag === 'ol' || element.tag === 'ul') this.nextNumber = nextNumber;
    if (this.indent !== indent) this.prefix = indent;
    this.tag = tag;
    this.level = level;
    this.indent = indent;
  }

  private nest(marker: string, indent: string): void {
    if (this.indent.length > MAX_INDENT) return;
    this.prefix += marker;
    this.indent += indent;
  }

  private inline(element: Element): void {
    const { style, inControl } = this;
    const { tag, attributes } = element;
    const isLink = tag === 'a' && attributes.href !== undefined;
    if (isLink && attributes.href?.startsWith('#') && PERMALINK.test(textWithin(element))) return;
    const type = MARK_TYPES.get(tag);
    if (STRUCK_TAGS.has(tag)) this.style = { type: 'struck' };
    else if (isLink && style?.type !== 'struck') this.style = { type: 'link', href: attributes.href };
    else if (type) this.style ??= { type };
    this.inControl ||= isLink || tag === 'button';
    if (tag === 'button' || tag === 'label') this.gap ||= ' ';
    this.children(element);
    this.style = style;
    this.inControl = inControl;
  }

  private children(element: Element): void {
    let previous: Element | string | undefined;
    for (const child of element.children) {
      if (typeof child === 'string') this.write(child, element);
      else {
        this.followsElement ||= typeof previous === 'object' && this.style?.type !== 'code';
        this.visit(child);
        element.images += child.images;
      }
      previous = child;
    }
  }

  private write(raw: string, parent: Element): void {
    const trimmed = raw.trim();
    if (raw && raw[0] !== trimmed[0]) this.gap ||= ' ';
    if (!trimmed) return;
    const words = ODD_SPACE.test(trimmed) ? collapseSpaces(trimmed) : trimmed;
    if (this.followsElement && !this.gap && GLUED_WORDS.test(`${this.text.at(-1) ?? ''}${words[0]}`)) this.gap = ' ';
    if (this.text) this.text += this.gap;
    const start = this.text.length;
    this.text += words;
    const last = this.marks.at(-1);
    if (last && this.style && this.style === this.lastStyle) last.end = this.text.length;
    else if (this.style)
      this.marks.push({ start, end: this.text.length, type: this.style.type, href: this.style.href });
    if (this.inControl) this.linkChars += words.length;
    this.holder = this.holder ? commonAncestor(this.holder, parent) : parent;
    this.lastStyle = this.style;
    this.followsElement = false;
    this.gap = raw.at(-1) === trimmed.at(-1) ? '' : ' ';
  }

  private flush(): void {
    if (this.holder) this.push(this.level ? 'heading' : 'paragraph', this.text, this.holder);
    this.gap = '';
  }

  private push(kind: Block['kind'], text: string, element: Element): HtmlBlock {
    const { tag, level, marks, linkChars, prefix, indent } = this;
    const block = { kind, text, element, tag, level, marks, linkChars, prefix, indent };
    this.blocks.push(block);
    this.prefix = indent;
    this.text = '';
    this.marks = [];
    this.linkChars = 0;
    this.holder = undefined;
    return block;
  }

  private code(pre: Element): void {
    const text = textWithin(pre).replace(/\r\n?/g, '\n').replace(/^\n+/, '').trimEnd();
    if (text) this.push('code', text, pre).language = languageOf(pre);
  }

  private table(element: Element): boolean {
    const table = readTable(element);
    if (!table?.text) return false;
    for (const child of childElements(element)) if (child.tag === 'caption') this.visit(child);
    for (const link of findAll(element, ({ tag }) => tag === 'a')) this.linkChars += textWithin(link).trim().length;
    this.marks = table.marks;
    this.push('table', table.text, element).rows = table.rows;
    return true;
  }
}

export function toBlocks(root: Element): HtmlBlock[] {
  const writer = new BlockWriter();
  writer.block(root);
  root.to = writer.blocks.length;
  return writer.blocks;
}
