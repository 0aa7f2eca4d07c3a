// What is known of each block before any is judged: its own text, the elements around it, its place, and the page.
import { STOP_WORDS } from '../../rank/stop-words.js';
import type { HtmlBlock } from './blocks.js';
import { bitsOf, NAME_GROUPS, PHRASES } from './names.js';
import { FURNITURE, type Outline, wordsOf } from './outline.js';
import { commonAncestor, type Element } from './tree.js';

/** Takes the signals of one block, in a fixed order. The model lists their names. */
type Note = (name: string, value: number | boolean) => void;

const SENTENCE_END = /[.!?。！？]["'”’)]?$/;
const SECOND_PERSON = new Set(['you', 'your', 'our', 'us']);
const PHRASE_NAMES = Object.keys(PHRASES);
const NAME_SIGNALS = NAME_GROUPS.map((name) => `named ${name}`);
const PHRASE_SIGNALS = PHRASE_NAMES.map((name) => `says ${name}`);
const HEADING_SIGNALS = PHRASE_NAMES.map((name) => `heading says ${name}`);

/** The sizes of surroundings that are looked at: the least blocks and characters of each. */
const SURROUNDINGS = [
  { name: 'parent', blocks: 2, chars: 0 },
  { name: 'group', blocks: 5, chars: 300 },
  { name: 'region', blocks: 12, chars: 1500 },
];
const BOX_SIGNALS = ['share', 'links', 'prose', 'block length', 'images', 'prices', 'headings', 'place', 'distance'];
const BOX_NAMES = SURROUNDINGS.map(({ name }) => BOX_SIGNALS.map((signal) => `${name} ${signal}`));

const ratio = (part: number, whole: number): number => (whole > 0 ? part / whole : 0);

function pageSignals(outline: Outline): [string, number][] {
  const { tree, root, core, blocks, total, prose, headline, grid } = outline;
  const inGrid = grid ? outline.chars.within(grid) : 0;
  const path = URL.parse(tree.meta.get('canonical') ?? tree.meta.get('og:url') ?? '')?.pathname ?? '/-';
  const declared = `${tree.meta.get('og:type')} ${tree.linkedData.join().match(/(?<="@type":\s?\[?")\w+/g)}`;
  const shareNamed = (names: number): number =>
    blocks.reduce(
      (sum, block) => sum + (outline.ancestryOf(block.element).named[31 - Math.clz32(names)] ? block.text.length : 0),
      0,
    ) / total;
  return [
    ['page is article', Number(/article|BlogPosting/i.test(declared) || tree.meta.has('article:published_time'))],
    ['page is product', Number(/product/i.test(declared))],
    ['page is discussion', Number(/Discussion|QAPage/.test(declared))],
    ['path of product', Number(/\/(?:products?|item|p|dp)\/[^/]/.test(path))],
    [
      'path of list',
      Number(
        /\/(?:collections?|categor|shop|tag|search|c\/)/.test(path) || /\/(?:news|blog|events|jobs)?\/?$/.test(path),
      ),
    ],
    ['path words', wordsOf(path.replace(/\/$/, '').split('/').at(-1) ?? '').length],
    ['price by headline', Math.min(2, outline.prices.between(headline - 3, headline + 12))],
    ['date by headline', Math.min(1, outline.dates.between(headline - 3, headline + 6))],
    ['grid share', inGrid / total],
    ['grid against prose', inGrid / (1 + prose.within(root) - (grid ? prose.within(grid) : 0))],
    ['page prose', prose.within(root) / total],
    ['page prices', outline.prices.within(root) / (blocks.length + 1)],
    ['page in main', shareNamed(bitsOf('main'))],
    ['page in posts', shareNamed(bitsOf('post'))],
    ['core prose', prose.within(core)],
    ['core share of prose', ratio(prose.within(core), prose.within(root))],
    ['core density', ratio(prose.within(core), outline.chars.within(core))],
    ['core headings', ratio(outline.headings.within(core), core.to - core.from)],
  ];
}

const openingOf = (words: readonly string[]): string => words.slice(0, 4).join(' ');

/** How the sentences begin that a page declares to search engines as its own. */
function declaredOpenings(declared: string): Set<string> {
  const sentences = declared
    .slice(0, 60_000)
    .split(/"|\\n|[.>] ?(?=[A-Z])/)
    .filter((part) => part.includes(' '));
  return new Set(sentences.map((sentence) => openingOf(wordsOf(sentence.slice(0, 80)))));
}

/** Reads signals from the blocks of one page. */
export class Signals {
  /** For each block, the elements around it, one for each of `SURROUNDINGS`. */
  private readonly surroundings: Element[][];
  /** For each block, the index of the last heading up to it, or -1. */
  private readonly headingAbove: number[] = [];
  private readonly page: [string, number][];
  private readonly repeats = new Map<string, { first: number; count: number }>();
  private readonly topic: Set<string>;
  private readonly declared: Set<string>;

  constructor(private readonly outline: Outline) {
    const { blocks, tree } = outline;
    this.page = pageSignals(outline);
    const description = tree.meta.get('description') ?? tree.meta.get('og:description') ?? '';
    this.topic = new Set(wordsOf(`${tree.title} ${description}`).filter((word) => word.length > 3));
    this.declared = declaredOpenings(`${description}"${tree.linkedData.join()}`);
    this.surroundings = blocks.map((block) =>
      SURROUNDINGS.map((size) => outline.around(block, size.blocks, size.chars)),
    );
    for (const [index, block] of blocks.entries()) {
      this.headingAbove.push(block.level ? index : (this.headingAbove.at(-1) ?? -1));
      if (outline.isNamed(block, FURNITURE)) continue;
      const seen = this.repeats.get(block.text);
      if (seen) seen.count++;
      else this.repeats.set(block.text, { first: index, count: 1 });
    }
  }

  read(index: number, note: Note): void {
    const block = this.outline.blocks[index] as HtmlBlock;
    this.ofText(block, index, note);
    this.ofMarkup(block, note);
    this.ofSurroundings(block, index, note);
    this.ofPlace(block, index, note);
    for (const [name, value] of this.page) note(name, value);
  }

  private ofText({ text, linkChars, marks }: HtmlBlock, index: number, note: Note): void {
    const start = text.slice(0, 160);
    const words = wordsOf(start);
    const shareMarked = (type: string): number =>
      marks.reduce((sum, mark) => sum + (mark.type === type ? mark.end - mark.start : 0), 0) / text.length;
    note('length', text.length);
    note('links', linkChars / text.length);
    note('strong', shareMarked('strong'));
    note('emphasis', shareMarked('emphasis'));
    note('links within page', marks[0]?.href?.startsWith('#') === true);
    note('ends sentence', SENTENCE_END.test(text.slice(-2)));
    note('ends cut short', text.endsWith('...') || text.endsWith('…') || text.endsWith(']'));
    note('capitals', (start.length - start.replace(/[A-Z]+/g, '').length) / start.length);
    note('digits', (start.length - start.replace(/\d+/g, '').length) / start.length);
    note('addresses reader', words.filter((word) => SECOND_PERSON.has(word)).length / (words.length + 2));
    note('small words', words.filter((word) => STOP_WORDS.has(word)).length / (words.length + 2));
    note('is headline', index === this.outline.headline);
    note('is short', text.length < 25);
    note('is long', text.length > 150);
    note('on topic', words.filter((word) => this.topic.has(word)).length / (words.length + 2));
    const repeat = this.repeats.get(text);
    note('declared', text.length > 12 && this.declared.has(openingOf(words)));
    note('copies', repeat?.count ?? 0);
    note('said before', (repeat?.first ?? index) < index);
    const phrases = this.outline.phrases[index] as number;
    for (let bit = 0; bit < PHRASE_SIGNALS.length; bit++) note(PHRASE_SIGNALS[bit] as string, (phrases >> bit) & 1);
  }

  private ofMarkup({ element, tag, level, kind, indent }: HtmlBlock, note: Note): void {
    const { named, card, cards } = this.outline.ancestryOf(element);
    const { grid } = this.outline;
    note('heading level', level ?? 0);
    note('paragraph', tag === 'p');
    note('in list', Boolean(indent));
    note('code or table', kind === 'code' || kind === 'table');
    for (let group = 0; group < named.length; group++) note(NAME_SIGNALS[group] as string, named[group] as number);
    note('in grid', grid !== undefined && commonAncestor(element, grid) === grid);
    note('cards alike', cards);
    note('card length', card ? this.outline.chars.within(card) : 0);
    note('card dates', card ? this.outline.dates.within(card) : 0);
    note('cards share', card?.parent ? this.outline.chars.within(card.parent) / this.outline.total : 0);
  }

  private ofSurroundings(block: HtmlBlock, index: number, note: Note): void {
    const { outline } = this;
    for (const [size, box] of (this.surroundings[index] as Element[]).entries()) {
      const chars = outline.chars.within(box);
      const count = box.to - box.from;
      const values = [
        chars / outline.total,
        ratio(outline.linkChars.within(box), chars),
        ratio(outline.prose.within(box), chars),
        chars / count,
        box.images / count,
        outline.prices.within(box) / count,
        outline.headings.within(box) / count,
        ratio(index - box.from, count - 1),
        block.element.depth - box.depth,
      ];
      for (let at = 0; at < values.length; at++) note(BOX_NAMES[size]?.[at] as string, values[at] as number);
    }
    note('prose just before', outline.prose.between(index - 3, index));
    note('prose just after', outline.prose.between(index + 1, index + 4));
    note('previous length', outline.chars.between(index - 1, index));
    note('next length', outline.chars.between(index + 1, index + 2));
    note(
      'next links',
      ratio(outline.linkChars.between(index + 1, index + 3), outline.chars.between(index + 1, index + 3)),
    );
  }

  private ofPlace({ element }: HtmlBlock, index: number, note: Note): void {
    const { chars, prose, core, root, headline, total, blocks, phrases } = this.outline;
    const shareWith = (other: Element | undefined): number =>
      other ? chars.within(commonAncestor(element, other)) / total : 1;
    const isInCore = index >= core.from && index < core.to;
    note('place', chars.between(0, index) / total);
    note('prose before', ratio(prose.between(0, index), prose.within(root)));
    note('blocks past headline', headline < 0 ? 0.5 : index - headline);
    note('prose past headline', prose.between(Math.min(Math.max(headline, 0), index), index));
    note('share with headline', shareWith(blocks[headline]?.element));
    note('blocks from core', isInCore ? 0 : index < core.from ? index - core.from : index - core.to + 1);
    note('levels from core', core.depth - commonAncestor(element, core).depth);
    note('in core', isInCore);
    note('past core', index >= core.to);
    note('before headline', index < headline);
    note('depth in core', isInCore ? element.depth - core.depth : -1);
    note('share with core', shareWith(core));
    const heading = this.headingAbove[index] as number;
    note('blocks past heading', index - heading);
    for (let bit = 0; bit < HEADING_SIGNALS.length; bit++)
      note(HEADING_SIGNALS[bit] as string, ((phrases[heading] ?? 0) >> bit) & 1);
  }
}
