// Measures of a page's shape, taken once, from which the signals of its blocks are read.
import type { HtmlBlock } from './blocks.js';
import { bitsOf, NAME_GROUPS, nameReader, PHRASES } from './names.js';
import { childElements, closest, type Element, type Tree } from './tree.js';

interface Range {
  from: number;
  to: number;
}

/** A value of each block, which can be summed over any range of blocks at once. */
class Tally {
  private readonly sums: Float64Array;

  constructor(count: number, value: (index: number) => number) {
    this.sums = new Float64Array(count + 1);
    for (let index = 0; index < count; index++) this.sums[index + 1] = (this.sums[index] as number) + value(index);
  }

  between(from: number, to: number): number {
    const last = this.sums.length - 1;
    return (this.sums[Math.min(to, last)] as number) - (this.sums[Math.min(Math.max(from, 0), last)] as number);
  }

  within({ from, to }: Range): number {
    return this.between(from, to);
  }
}

/** What an element takes over from its ancestors. */
interface Ancestry {
  /** For each group of names, the share of the page's text that lies outside the nearest element so named. */
  named: number[];
  /** The groups that name the element, or an ancestor that holds less than half of the page. */
  names: number;
  /** The groups that name it or any ancestor. */
  allNames: number;
  /** The nearest element that is one of several alike, and how many those are. */
  card: Element | undefined;
  cards: number;
}

/** Parts of a page that are about the site, not the page. */
export const FURNITURE = bitsOf('navigation', 'footer', 'menuName', 'footerName', 'overlay');
const SIDE_MATTER = FURNITURE | bitsOf('aside', 'comments', 'related');
/** Tags and roles, which are to be believed whatever their size. A class on a large element, such as `has-sidebar`, is not. */
const LANDMARKS = bitsOf('navigation', 'footer', 'aside');
const PHRASE_PATTERNS = Object.values(PHRASES);
const PHRASE_CHARS = 240;

export const phraseBit = (name: keyof typeof PHRASES): number => 1 << Object.keys(PHRASES).indexOf(name);

export const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export const shapeOf = ({ tag, attributes }: Element): string =>
  `${tag}.${/^\s*([^\s\d]*)/.exec(attributes.class ?? '')?.[1]}`;

function phrasesIn({ text }: HtmlBlock): number {
  const start = text.slice(0, PHRASE_CHARS).toLowerCase();
  return PHRASE_PATTERNS.reduce((bits, pattern, index) => (pattern.test(start) ? bits | (1 << index) : bits), 0);
}

export class Outline {
  readonly root: Element;
  /** For each block, the set of `PHRASES` that it matches. */
  readonly phrases: number[];
  readonly chars: Tally;
  readonly linkChars: Tally;
  /** Characters of running text. */
  readonly prose: Tally;
  readonly prices: Tally;
  readonly dates: Tally;
  readonly headings: Tally;
  readonly total: number;
  /** The element whose own paragraphs hold the most running text. */
  readonly core: Element;
  /** The parent of the largest row of cards with pictures. */
  readonly grid: Element | undefined;
  /** The index of the block that is most like the page's title, or -1. */
  readonly headline: number;
  private readonly ancestries = new Map<Element, Ancestry>();
  private readonly shapeCounts = new Map<Element, Map<string, number>>();
  private readonly namesOf = nameReader();

  constructor(
    readonly tree: Tree,
    readonly blocks: readonly HtmlBlock[],
  ) {
    const tally = (value: (block: HtmlBlock, index: number) => number): Tally =>
      new Tally(blocks.length, (index) => value(blocks[index] as HtmlBlock, index));
    this.root = tree.root;
    this.chars = tally(({ text }) => text.length);
    this.total = Math.max(1, this.chars.within(this.root));
    this.linkChars = tally(({ linkChars }) => linkChars);
    this.phrases = blocks.map((block) => (this.isNamed(block, bitsOf('navigation')) ? 0 : phrasesIn(block)));
    this.prose = tally((block) => this.proseIn(block));
    const [price, date] = [phraseBit('price'), phraseBit('date')];
    this.prices = tally((_, index) => Math.sign((this.phrases[index] as number) & price));
    this.dates = tally(({ text }, index) => (text.length < 80 ? Math.sign((this.phrases[index] as number) & date) : 0));
    this.headings = tally(({ kind }) => Number(kind === 'heading'));
    this.core = this.findCore();
    this.grid = this.findGrid();
    this.headline = this.findHeadline();
  }

  isNamed({ element }: HtmlBlock, names: number): boolean {
    return (this.ancestryOf(element).names & names) !== 0;
  }

  says(index: number, phrases: number): boolean {
    return ((this.phrases[index] as number) & phrases) !== 0;
  }

  ancestryOf(element: Element): Ancestry {
    let ancestry = this.ancestries.get(element);
    if (!ancestry) {
      ancestry = element.parent
        ? this.inherit(element, this.ancestryOf(element.parent))
        : { named: NAME_GROUPS.map(() => 0), names: 0, allNames: 0, card: undefined, cards: 0 };
      this.ancestries.set(element, ancestry);
    }
    return ancestry;
  }

  /** The smallest element around a block with at least so many blocks and characters. */
  around({ element }: HtmlBlock, blocks: number, chars = 0): Element {
    return closest(element, (box) => box.to - box.from >= blocks && this.chars.within(box) >= chars) ?? this.root;
  }

  private inherit(element: Element, inherited: Ancestry): Ancestry {
    const own = this.namesOf(element);
    const alike = element.to - element.from > 1 ? this.siblingsLike(element) : 0;
    if (own === 0 && alike < 3) return inherited;
    const share = this.chars.within(element) / this.total;
    const named = own === 0 ? inherited.named : inherited.named.slice();
    for (let group = 0; own >>> group; group++) if ((own >>> group) & 1) named[group] = 1.01 - share;
    const names = inherited.names | (share < 0.5 ? own : own & LANDMARKS);
    const allNames = inherited.allNames | own;
    return {
      named,
      names,
      allNames,
      card: alike < 3 ? inherited.card : element,
      cards: alike < 3 ? inherited.cards : alike,
    };
  }

  private siblingsLike(element: Element): number {
    const parent = element.parent as Element;
    if (parent.children.length < 3) return 0;
    let counts = this.shapeCounts.get(parent);
    if (!counts) {
      counts = new Map();
      for (const child of childElements(parent))
        if (child.to - child.from > 1) counts.set(shapeOf(child), (counts.get(shapeOf(child)) ?? 0) + 1);
      this.shapeCounts.set(parent, counts);
    }
    return counts.get(shapeOf(element)) ?? 0;
  }

  private proseIn(block: HtmlBlock): number {
    const chars = block.text.length - block.linkChars;
    if (chars < 50 || block.kind === 'heading') return 0;
    return this.isNamed(block, SIDE_MATTER) ? chars / 5 : chars;
  }

  private findCore(): Element {
    const scores = new Map<Element, number>();
    for (const [index, block] of this.blocks.entries()) {
      let credit = this.prose.between(index, index + 1);
      let box: Element | undefined = credit > 0 ? this.around(block, 2) : undefined;
      for (let level = 0; box && level < 3; level++, credit /= 2) {
        scores.set(box, (scores.get(box) ?? 0) + credit);
        const size: number = box.to - box.from;
        box = closest(box, ({ from, to }) => to - from > size);
      }
    }
    return [...scores].reduce((best, entry) => (entry[1] > best[1] ? entry : best), [this.root, 0])[0];
  }

  private findGrid(): Element | undefined {
    const sizes = new Map<Element | undefined, number>([[undefined, 0]]);
    for (const block of this.blocks) {
      const { card, cards } = this.ancestryOf(block.element);
      if (card?.images && !this.isNamed(block, FURNITURE))
        sizes.set(card.parent, (sizes.get(card.parent) ?? 0) + block.text.length * Math.min(cards, 8));
    }
    return [...sizes].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
  }

  private findHeadline(): number {
    const title = new Set(wordsOf(this.tree.meta.get('og:title') ?? this.tree.title));
    let [best, bestScore] = [-1, 0.45];
    for (const [index, block] of this.blocks.entries()) {
      if (!block.level || block.level > 3) continue;
      const words = wordsOf(block.text);
      const likeness = (2 * words.filter((word) => title.has(word)).length) / (title.size + words.length + 1);
      const score = likeness + (block.level === 1 ? 0.5 : 0) - (this.isNamed(block, FURNITURE) ? 0.4 : 0);
      if (score > bestScore) [best, bestScore] = [index, score];
    }
    return best;
  }
}
