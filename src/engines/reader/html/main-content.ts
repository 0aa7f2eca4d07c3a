// Chooses a page's main content, in passes. A small trained model judges each block; the passes after it keep the result whole.
import type { HtmlBlock } from './blocks.js';
import trained from './model.json' with { type: 'json' };
import { bitsOf } from './names.js';
import { Judge } from './network.js';
import { FURNITURE, type Outline, phraseBit, shapeOf } from './outline.js';
import { Signals } from './signals.js';
import { closest, commonAncestor, type Element } from './tree.js';

const MENU = bitsOf('navigation');
const BESIDE = FURNITURE | bitsOf('aside', 'sidebarName', 'related', 'promotion', 'sharing', 'comments', 'trail');
const CONTENT = bitsOf('main', 'article');
const BOXES = new Set(['div', 'section', 'aside', 'figure', 'form', 'header', 'footer']);
const NOTICES = phraseBit('legal') | phraseBit('appeal') | phraseBit('action') | phraseBit('credit');
const KIN_WEIGHT = 0.3;
/** A page is an article if this share of what is kept is paragraphs of its core, with no more headings than this among them. */
const ARTICLE = { share: 0.6, headings: 0.3, cutWithin: 0.55, cutBeyond: 0.85 };
/** In blocks. */
const NEAR = 3;
const GRID_CUT = 0.1;
const MIN_COPY_CHARS = 60;
/** Of different `class` attributes. Pages from a publishing system have many times more. */
const MAX_PLAIN_CLASS_LISTS = 30;
const THIN = { chars: 200, share: 0.1 };

/** The links of menus are never content, and not worth the time. @public for scripts/ */
export const isCandidate = (outline: Outline, block: HtmlBlock): boolean =>
  block.linkChars === 0 || !outline.isNamed(block, MENU);

/** @public for scripts/ */
export function judgeBlocks(outline: Outline, judge: Judge): number[] {
  const signals = new Signals(outline);
  return outline.blocks.map((block, index) => {
    if (!isCandidate(outline, block)) return 0;
    signals.read(index, judge.note);
    return judge.chance();
  });
}

/** Blocks that are built alike, such as the posts of a thread, draw towards a common chance. */
function evenOutKin(outline: Outline, chances: readonly number[]): number[] {
  const families = new Map<string, { likely: number; chars: number }>();
  const kin = outline.blocks.map((block, index) => {
    const box = outline.around(block, 2);
    const key = `${shapeOf(box)} ${box.depth} ${block.tag} ${block.element.attributes.class}`;
    const family = families.get(key) ?? { likely: 0, chars: 0 };
    family.likely += block.text.length * (chances[index] as number);
    family.chars += block.text.length;
    families.set(key, family);
    return family;
  });
  return kin.map(
    ({ likely, chars }, index) => (1 - KIN_WEIGHT) * (chances[index] as number) + (KIN_WEIGHT * likely) / chars,
  );
}

/** Keeps blocks down to the chance at which the expected harm of stray text and of lost text are in balance. */
function keepLikely({ blocks }: Outline, chances: readonly number[]): boolean[] {
  const ranked = blocks.map(({ text }, index) => ({ chars: text.length, chance: chances[index] as number }));
  ranked.sort((a, b) => b.chance - a.chance);
  const expected = ranked.reduce((sum, { chars, chance }) => sum + chars * chance, 0);
  let [found, kept, bestFit, cut] = [0, 0, 0, 1];
  for (const { chars, chance } of ranked) {
    found += chars * chance;
    kept += chars;
    const fit = (2 * found) / (kept + expected);
    if (fit > bestFit) [bestFit, cut] = [fit, chance];
  }
  return chances.map((chance) => chance >= cut);
}

const charsOf = (blocks: readonly HtmlBlock[]): number => blocks.reduce((sum, { text }) => sum + text.length, 0);

/** Around an article, what the model is unsure of is a caption, a byline or a teaser. */
function stayWithArticle(outline: Outline, chances: readonly number[], kept: boolean[]): void {
  const { blocks, core, headings } = outline;
  // The core may be one of many sections alike, as in a manual.
  if (outline.ancestryOf(core).card) return;
  const isInCore = (index: number): boolean => index >= core.from && index < core.to;
  const paragraphs = blocks.filter(({ tag }, index) => kept[index] && tag === 'p' && isInCore(index));
  const share = charsOf(paragraphs) / charsOf(blocks.filter((_, index) => kept[index]));
  if (share < ARTICLE.share || headings.within(core) > ARTICLE.headings * (core.to - core.from)) return;
  for (const [index, chance] of chances.entries())
    kept[index] &&= chance >= (isInCore(index) ? ARTICLE.cutWithin : ARTICLE.cutBeyond);
}

/** A row of cards with more text than all that was kept is what the page is for, though cards are teasers on most pages. */
function keepGrid(outline: Outline, chances: readonly number[], kept: boolean[]): void {
  const { blocks, grid } = outline;
  if (!grid || outline.chars.within(grid) < charsOf(blocks.filter((_, index) => kept[index]))) return;
  for (let index = grid.from; index < grid.to; index++)
    kept[index] ||= (chances[index] as number) > GRID_CUT && !outline.isNamed(blocks[index] as HtmlBlock, BESIDE);
}

/** Pages hold a second copy of a section for small screens or an endless carousel. The same words under another heading stay. */
function dropCopies({ blocks }: Outline, kept: boolean[]): void {
  const seen = new Set<string>();
  let heading = '';
  for (const [index, { kind, text, indent }] of blocks.entries()) {
    if (kind === 'heading') heading = text;
    if (!kept[index] || kind !== 'paragraph' || text.length < MIN_COPY_CHARS || indent?.includes('>')) continue;
    kept[index] = !seen.has(heading + text);
    seen.add(heading + text);
  }
}

const isMostlyLink = ({ text, linkChars }: HtmlBlock): boolean => linkChars > text.length / 2;

/** Whether a block is written straight into `flow`, with no box of its own such as a caption or an advertisement has. */
const runsIn = ({ element }: HtmlBlock, flow: Element): boolean =>
  closest(element, (box) => box === flow || BOXES.has(box.tag)) === flow;

/** Whether a block that lies between the kept ones at `start` and `end` is part of the same text. */
function fillsHole(outline: Outline, index: number, start: number, end: number): boolean {
  const { blocks } = outline;
  const [before, block, after] = [blocks[start] as HtmlBlock, blocks[index] as HtmlBlock, blocks[end]];
  if (outline.isNamed(block, BESIDE)) return false;
  if (block.kind === 'code') return after !== undefined || index - start <= NEAR;
  if (block.kind === 'table') return index - start <= NEAR && !isMostlyLink(block);
  if (block.kind === 'heading')
    return after !== undefined && index === end - 1 && end - start <= NEAR && !isMostlyLink(block);
  // A quotation stays whole, with the name under it.
  const quotation = closest(block.element, ({ tag }) => tag === 'blockquote');
  if (quotation && (quotation.from <= start || end < quotation.to)) return true;
  const flow = outline.around(before, 2);
  if (block.indent && before.text.endsWith(':')) return runsIn(block, flow);
  const isEnclosed = end < flow.to || Boolean(block.indent);
  return isEnclosed && block.linkChars === 0 && !outline.says(index, NOTICES) && runsIn(block, flow);
}

/** What stands in the midst of kept text stays, however little it looks like prose: code, tables, headings, items and short lines. */
function mendHoles(outline: Outline, kept: boolean[]): void {
  const indexes = kept.flatMap((isKept, index) => (isKept ? index : []));
  for (const [at, start] of indexes.entries()) {
    const end = indexes[at + 1] ?? kept.length;
    for (let index = start + 1; index < end; index++) kept[index] = fillsHole(outline, index, start, end);
  }
}

/** A header, a line of links above the headline, or a legal line at the very end. */
function framesPage(outline: Outline, block: HtmlBlock, index: number): boolean {
  if (index < outline.headline) return isMostlyLink(block) || outline.isNamed(block, bitsOf('header'));
  return index === outline.blocks.length - 1 && index > 0 && /^(?:©|copyright)/i.test(block.text);
}

/** A page with little markup means what its tags say: all is content that is not marked as something else. */
function trustPlainMarkup(outline: Outline, kept: boolean[]): void {
  const { blocks } = outline;
  const namedAs = (block: HtmlBlock, names: number): boolean =>
    (outline.ancestryOf(block.element).allNames & names) !== 0;
  const hasLandmark = blocks.some((block) => namedAs(block, CONTENT));
  const holders = blocks.flatMap((block, index) =>
    kept[index] && !outline.isNamed(block, BESIDE) ? outline.around(block, 2) : [],
  );
  const holder: Element = holders.length > 0 ? holders.reduce(commonAncestor) : outline.root;
  for (const [index, block] of blocks.entries()) {
    const isInside = hasLandmark ? namedAs(block, CONTENT) : index >= holder.from && index < holder.to;
    if (outline.isNamed(block, BESIDE & ~bitsOf('comments'))) kept[index] = false;
    else if (index === outline.headline) kept[index] = true;
    else if (!(hasLandmark && isInside) && framesPage(outline, block, index)) kept[index] = false;
    else if (isInside && !outline.isNamed(block, BESIDE))
      kept[index] ||= hasLandmark || !isMostlyLink(block) || block.kind !== 'paragraph';
  }
}

/** A line or two out of a large page is a failure to find its content. All the text is then better than that. */
function unlessThin(outline: Outline, main: HtmlBlock[]): MainContent {
  const body = outline.blocks.filter((block) => !outline.isNamed(block, FURNITURE));
  const chars = charsOf(main);
  if (chars > THIN.chars || chars > charsOf(body) * THIN.share) return { main, notes: [] };
  const whole = body.length > 0 ? body : [...outline.blocks];
  return {
    main: whole,
    notes: whole.length > 0 ? ["No main content stood out, so this is the page's full text."] : [],
  };
}

/** An article's headline is its title and no part of its text, but it still opens the Markdown. */
function addHeadline({ blocks, headline, tree }: Outline, kept: boolean[]): void {
  const block = blocks[headline];
  const isText = kept[headline] && tree.meta.get('og:type') !== 'article';
  if (!block || isText || !kept.includes(true, headline + 1)) return;
  block.isTitle = true;
  kept[headline] = true;
}

export interface MainContent {
  main: HtmlBlock[];
  notes: string[];
}

const judge = new Judge(trained);

export function mainContent(outline: Outline, chances = judgeBlocks(outline, judge)): MainContent {
  const evened = evenOutKin(outline, chances);
  const kept = keepLikely(outline, evened);
  stayWithArticle(outline, evened, kept);
  keepGrid(outline, evened, kept);
  mendHoles(outline, kept);
  if (outline.tree.classLists.size <= MAX_PLAIN_CLASS_LISTS) trustPlainMarkup(outline, kept);
  else dropCopies(outline, kept);
  addHeadline(outline, kept);
  return unlessThin(
    outline,
    outline.blocks.filter((_, index) => kept[index]),
  );
}
