// A page's tables and its rows of repeated cards, as rows under named columns.
import { collapseSpaces } from '../../../core/content.js';
import type { Document } from '../document.js';
import { webAddress } from '../markdown.js';
import { bitsOf } from './names.js';
import { FURNITURE, type Outline, shapeOf } from './outline.js';
import { isAnchor } from './page.js';
import { textWithin } from './tables.js';
import { BLOCK_TAGS } from './tags.js';
import { childElements, type Element, findAll } from './tree.js';

const MIN_CARDS = 2;
const MAX_FIELDS = 12;
/** Runs of these are prose or a table, not a list of things. */
const NEVER_CARDS = /^(?:p|h\d|td|th|tr|tbody|table|pre|dt|dd|span|b|i|em|strong|code|label|button)$/;
const NO_LISTS = FURNITURE | bitsOf('trail', 'sharing');

export interface Records {
  /** The caption, or the heading above. */
  title: string;
  columns: string[];
  rows: string[][];
  /** The blocks that it covers. */
  from: number;
  to: number;
}

function titleAbove({ blocks }: Outline, index: number): string {
  for (let at = index - 1; at >= 0; at--)
    if (blocks[at]?.level || (at === index - 1 && blocks[at]?.tag === 'caption')) return blocks[at]?.text ?? '';
  return '';
}

/** Gives every column a name of its own. */
function distinct(names: readonly string[]): string[] {
  return names.map((name, index) =>
    name && names.indexOf(name) === index ? name : `${name || 'column'} ${index + 1}`,
  );
}

export function tablesOf(outline: Outline): Records[] {
  return outline.blocks.flatMap(({ rows: [header, ...rows] = [], isHidden }, index) =>
    header && !isHidden
      ? { title: titleAbove(outline, index), columns: distinct(header), rows, from: index, to: index + 1 }
      : [],
  );
}

function fieldName({ tag, attributes }: Element): string | undefined {
  if (/^h\d$/.test(tag)) return 'title';
  return (
    attributes.itemprop ??
    /([a-z]{3,})(?:\s|$)/i.exec(attributes.class ?? '')?.[1] ??
    (tag === 'time' ? 'date' : undefined)
  );
}

/** A card's pieces of text, each named as its markup names it. */
function fieldsOf(card: Element, base: URL): Map<string, string> {
  const fields = new Map<string, string>();
  const visit = (element: Element, inherited: string): void => {
    const name = inherited === 'title' || element === card ? inherited : (fieldName(element) ?? inherited);
    const isRunningText = element.children.some((child) => typeof child === 'string' && /[\p{L}\p{N}]/u.test(child));
    if (!isRunningText || childElements(element).some(({ tag }) => BLOCK_TAGS.has(tag))) {
      for (const child of element.children) typeof child === 'string' ? add(name, child) : visit(child, name);
    } else add(name, textWithin(element));
  };
  const add = (name: string, text: string): void => {
    if (text.trim()) fields.set(name, collapseSpaces(`${fields.get(name) ?? ''} ${text}`));
  };
  visit(card, 'text');
  const anchors = isAnchor(card) ? [card] : findAll(card, isAnchor);
  const url = anchors.map(({ attributes }) => webAddress(attributes.href ?? '', base)).find(Boolean);
  return url ? fields.set('url', url) : fields;
}

function recordsOf(cards: readonly Element[], outline: Outline, base: URL): Records {
  const all = cards.map((card) => fieldsOf(card, base));
  const names = [...new Set(all.flatMap((fields) => [...fields.keys()]))].filter((name) => name !== 'url');
  const [own, rest] = [names.slice(0, MAX_FIELDS), new Set(names.slice(MAX_FIELDS))];
  for (const fields of rest.size > 0 ? all : [])
    fields.set('other text', [...fields].flatMap(([name, text]) => (rest.has(name) ? text : [])).join(' '));
  const columns = [...own, ...['other text', 'url'].filter((name) => all.some((fields) => fields.has(name)))];
  const [from, to] = [cards[0]?.from ?? 0, cards.at(-1)?.to ?? 0];
  return {
    title: titleAbove(outline, from),
    columns,
    rows: all.map((fields) => columns.map((name) => fields.get(name) ?? '')),
    from,
    to,
  };
}

/** Cards alike in tag and class, whether siblings or set out in the rows of a grid. */
function runsIn(parent: Element): Element[][] {
  const runs = new Map<string, Element[]>();
  for (const child of childElements(parent)) {
    if (child.to === child.from || NEVER_CARDS.test(child.tag)) continue;
    const run = runs.get(shapeOf(child)) ?? [];
    runs.set(shapeOf(child), run);
    run.push(child);
  }
  return [...runs.values()].filter((run) => run.length >= MIN_CARDS);
}

const blocksIn = ({ from, to }: Element): number => to - from;

/** Whether like elements are the things of a list, rather than the sections or rows that hold them. */
function areCards(run: readonly Element[]): boolean {
  const sizes = run.map(blocksIn).sort((a, b) => a - b);
  const median = sizes[(sizes.length - 1) >> 1] as number;
  const isNamed = run[0]?.attributes.class !== undefined || run[0]?.tag === 'li' || run[0]?.tag === 'article';
  const isInline = run[0]?.tag === 'a' && run[0].from === run[1]?.from;
  return !isInline && median <= 25 && (sizes.at(-1) as number) <= 2 * median + 3 && (run.length > 2 || isNamed);
}

/** The cards of rows that hold nothing but cards of one shape. */
function throughRows(run: Element[]): Element[] {
  const inner = run.flatMap((row) => childElements(row).filter((child) => blocksIn(child) > 0));
  const isGrid =
    inner.length > run.length &&
    inner.every(
      (card) => blocksIn(card) > 1 && card.attributes.class && shapeOf(card) === shapeOf(inner[0] as Element),
    );
  return isGrid ? inner : run;
}

/** The lists of the main content, else all outside menus and footers; the one with the most text first. */
export function listsOf(outline: Outline, { base, main }: Document): Records[] {
  const lists: Records[] = [];
  const visit = (element: Element): void => {
    if (outline.ancestryOf(element).names & NO_LISTS || element.tag === 'nav') return;
    const runs = runsIn(element).map(throughRows).filter(areCards);
    for (const run of runs) lists.push(recordsOf(run, outline, base));
    const taken = new Set(runs.flat());
    for (const child of childElements(element)) if (!taken.has(child) && blocksIn(child) > 1) visit(child);
  };
  visit(outline.root);
  const weight = (list: Records): number => outline.chars.within(list) * Math.min(list.rows.length, 5);
  const inMain = new Set(main);
  const central = lists.filter(({ from, to }) => outline.blocks.slice(from, to).some((block) => inMain.has(block)));
  return (central.length > 0 ? central : lists).sort((a, b) => weight(b) - weight(a));
}
