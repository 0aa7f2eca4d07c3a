import { compile } from 'css-select';
import { isTraversal, parse, type Selector, SelectorType } from 'css-what';
import type { PageElement, PageNode } from './parse-page.js';

/** Visits what a selector matches, in the order of the page, until `visit` returns true. */
export type Search = (within: PageNode, visit: (match: PageElement) => boolean) => void;

const isElement = (node: PageNode): node is PageElement => 'attribs' in node;

/** The node after this one in the page, unless that lies outside `root`. */
function following(node: PageNode, root: PageNode): PageNode | null {
  if ('children' in node && node.children[0]) return node.children[0];
  let at = node;
  while (at !== root && !at.next) at = at.parent as PageNode;
  return at === root ? null : at.next;
}

/** How many of the elements after a record a selector can reach, as `+ dd` reaches one. */
function siblingsReached(parts: readonly Selector[]): number {
  const steps = parts.filter(isTraversal).map(({ type }) => type);
  const [first] = parts.filter((part) => part.type !== SelectorType.Pseudo || part.name !== 'scope');
  if (first?.type !== SelectorType.Adjacent && first?.type !== SelectorType.Sibling) return 0;
  return steps.includes(SelectorType.Sibling) ? Number.POSITIVE_INFINITY : steps.length;
}

/** Finds what a selector matches from a record or, failing that, the record itself. Throws if the selector is not valid. */
export function compileSearch(selector: string): Search {
  const choices = parse(selector);
  const anywhere = compile<PageNode, PageElement>(selector);
  // Without a combinator or a pseudo-class, it matches alike from wherever it is asked.
  const standsAlone = choices.flat().every((part) => !isTraversal(part) && part.type !== SelectorType.Pseudo);
  const reach = Math.max(...choices.map(siblingsReached));
  return (within, visit) => {
    const isRecord = isElement(within);
    const matches = isRecord && !standsAlone ? compile<PageNode, PageElement>(selector, {}, [within]) : anywhere;
    let hasMatched = false;
    let siblingsLeft = reach;
    for (let root: PageNode | null = within; root; root = siblingsLeft > 0 ? root.next : null) {
      if (root !== within && isElement(root)) siblingsLeft--;
      for (let node: PageNode | null = root; node; node = following(node, root)) {
        if (node === within || !isElement(node) || !matches(node)) continue;
        if (visit(node)) return;
        hasMatched = true;
      }
    }
    if (!hasMatched && isRecord && anywhere(within)) visit(within);
  };
}
