// Chooses a page's main content, in passes. A small trained model judges each block; the passes after it keep the result whole.
import type { HtmlBlock } from './blocks.js';
import trained from './model.json' with { type: 'json' };
import { bitsOf } from './names.js';
import { Judge } from './network.js';
import { FURNITURE, type Outline, shapeOf } from './outline.js';
import { Signals } from './signals.js';
import { commonAncestor, type Element } from './tree.js';

const MENU = bitsOf('navigation');
const BESIDE = FURNITURE | bitsOf('aside', 'sidebarName', 'related', 'promotion', 'sharing', 'comments', 'trail');
const CONTENT = bitsOf('main', 'article');
const KIN_WEIGHT = 0.3;
/** Where the model is this sure of a whole page, what it is unsure of is a caption or a teaser. */
const SURE = { fit: 0.88, cut: 0.62 };
const THIN = { chars: 200, share: 0.1 };

/** The links of menus are never content, and not worth the time. */
export const isCandidate = (outline: Outline, block: HtmlBlock): boolean =>
  block.linkChars === 0 || !outline.isNamed(block, MENU);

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
  return chances.map((chance) => chance >= (bestFit > SURE.fit ? SURE.cut : cut));
}

const isMostlyLink = ({ text, linkChars }: HtmlBlock): boolean => linkChars > text.length / 2;

/** Code, tables, list items and headings in the midst of kept text stay, however little they look like prose. */
function mendHoles(outline: Outline, kept: boolean[]): void {
  const { blocks } = outline;
  for (let index = blocks.length - 2; index >= 0; index--) {
    const block = blocks[index] as HtmlBlock;
    if (kept[index] || isMostlyLink(block) || outline.isNamed(block, BESIDE)) continue;
    const followsKept = kept.slice(Math.max(0, index - 3), index).includes(true);
    if (block.level) kept[index] = followsKept && kept[index + 1] === true;
    else if (block.kind !== 'paragraph') kept[index] = followsKept;
    else if (block.indent) kept[index] = kept[index - 1] === true && kept[index + 1] === true;
  }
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
    else if (!isInside && outline.isNamed(block, bitsOf('header'))) kept[index] = false;
    else if (isInside && !outline.isNamed(block, BESIDE))
      kept[index] ||= hasLandmark || !isMostlyLink(block) || block.kind !== 'paragraph';
  }
}

const charsOf = (blocks: readonly HtmlBlock[]): number => blocks.reduce((sum, { text }) => sum + text.length, 0);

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
function addHeadline({ blocks, headline }: Outline, kept: boolean[]): void {
  const block = blocks[headline];
  if (!block || kept[headline] || !kept.includes(true, headline)) return;
  block.isTitle = true;
  kept[headline] = true;
}

export interface MainContent {
  main: HtmlBlock[];
  notes: string[];
}

const judge = new Judge(trained);

export function mainContent(outline: Outline, chances = judgeBlocks(outline, judge)): MainContent {
  const kept = keepLikely(outline, evenOutKin(outline, chances));
  mendHoles(outline, kept);
  if (outline.tree.hasPlainMarkup) trustPlainMarkup(outline, kept);
  addHeadline(outline, kept);
  return unlessThin(
    outline,
    outline.blocks.filter((_, index) => kept[index]),
  );
}
