import { collapseSpaces } from '../../../core/content.js';
import { Document, type Link } from '../document.js';
import { webAddress } from '../markdown.js';
import { toBlocks } from './blocks.js';
import { removeHidden, settleNoscript } from './hidden.js';
import { mainContent } from './main-content.js';
import { Outline } from './outline.js';
import { textWithin } from './tables.js';
import { BLOCK_TAGS } from './tags.js';
import { closest, type Element, findAll, parseTree, removeAll, type Tree } from './tree.js';

interface Styling {
  linkedStyles?: readonly string[];
  /** Set if `linkedStyles` lacks none of the page's sheets. */
  hasAllStyles?: boolean;
  /** Set for HTML from the browser, which has already left out what is hidden, and knows better. */
  isRendered?: boolean;
}

/** The visible text of a page and its shape. */
export function outlineOf(html: string, { linkedStyles = [], isRendered }: Styling = {}): Outline {
  const tree = parseTree(html);
  const veiled = isRendered ? undefined : removeHidden(tree, linkedStyles);
  removeAll(tree.opaque);
  settleNoscript(
    tree.root,
    findAll(tree.root, ({ tag }) => tag === 'noscript'),
  );
  const blocks = toBlocks(tree.root);
  if (veiled) for (const block of blocks.slice(veiled.from, veiled.to)) block.isHidden = true;
  return new Outline(tree, blocks);
}

function anchorText(anchor: Element): string {
  const { title, 'aria-label': label } = anchor.attributes;
  const image = findAll(anchor, ({ tag }) => tag === 'img')[0];
  return collapseSpaces(textWithin(anchor)) || collapseSpaces(label ?? title ?? image?.attributes.alt ?? '');
}

export const isAnchor = ({ tag, attributes }: Element): boolean => tag === 'a' && attributes.href !== undefined;

function linksOf({ root }: Tree, base: URL): Link[] {
  const contexts = new Map<Element, string>();
  return findAll(root, isAnchor).flatMap((anchor) => {
    const url = webAddress(anchor.attributes.href?.trim() ?? '', base);
    if (!url) return [];
    const holder = closest(anchor.parent, ({ tag }) => BLOCK_TAGS.has(tag) && tag !== 'td') ?? root;
    if (!contexts.has(holder))
      contexts.set(holder, holder.to - holder.from > 1 ? '' : collapseSpaces(textWithin(holder)));
    return {
      url,
      text: anchorText(anchor),
      context: contexts.get(holder) ?? '',
      isNext: anchor.attributes.rel === 'next',
    };
  });
}

export function readHtml(html: string, url: URL, styling?: Styling): Document {
  const outline = outlineOf(html, styling);
  const { tree, blocks } = outline;
  const base = URL.parse(tree.base ?? '', url.href) ?? url;
  const sheets = tree.sheets.flatMap((href) => webAddress(href, base) ?? []);
  return new Document({
    format: 'html',
    title: collapseSpaces(tree.title) || (blocks[outline.headline]?.text ?? ''),
    base,
    blocks,
    ...mainContent(outline),
    outline,
    unstyled: sheets.length > 0 && !styling?.hasAllStyles && !styling?.isRendered ? { html, sheets } : undefined,
    findLinks: () => linksOf(tree, base),
  });
}
