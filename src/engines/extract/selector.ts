import { compile, type Options } from 'css-select';
import { isTraversal, parse, type Selector, SelectorType } from 'css-what';
import nthCheck from 'nth-check';
import { memoized } from '../../core/memoized.js';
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

const places = new WeakMap<PageElement, { amongAll: number; amongType: number }>();

/** css-select counts an element's siblings anew for each, which for the rows of a long table takes quadratic time. */
function placeOf(element: PageElement): { amongAll: number; amongType: number } {
  const known = places.get(element);
  if (known) return known;
  const counts = new Map<string, number>();
  for (const [amongAll, sibling] of (element.parent?.children ?? [element]).filter(isElement).entries()) {
    const amongType = counts.get(sibling.name) ?? 0;
    counts.set(sibling.name, amongType + 1);
    places.set(sibling, { amongAll, amongType });
  }
  return placeOf(element);
}

const formulaOf = memoized(nthCheck);

const pseudos: Options<PageNode, PageElement>['pseudos'] = {
  'nth-child': (element, formula) => formulaOf(formula ?? '')(placeOf(element).amongAll),
  'nth-of-type': (element, formula) => formulaOf(formula ?? '')(placeOf(element).amongType),
};

const isScope = (part: Selector): boolean => part.type === SelectorType.Pseudo && part.name === 'scope';

type Matcher = (element: PageElement) => boolean;

/** Whether an element comes after a sibling that matches `parts`. */
function afterSibling(parts: Selector[], record: PageElement | undefined): Matcher {
  const isAfter = (element: PageElement, first: PageElement | undefined): boolean =>
    first?.parent === element.parent && placeOf(first).amongAll < placeOf(element).amongAll;
  if (parts.every(isScope)) return (element) => isAfter(element, record);
  const matches = matcherOf(parts, record);
  const firsts = new WeakMap<PageNode, PageElement | undefined>();
  return (element) => {
    const { parent } = element;
    if (!parent) return false;
    if (!firsts.has(parent)) firsts.set(parent, parent.children.filter(isElement).find(matches));
    return isAfter(element, firsts.get(parent));
  };
}

/** css-select goes through all earlier siblings for each `~`, so that step is made a pseudo-class of ours. */
function matcherOf(given: readonly Selector[], record: PageElement | undefined): Matcher {
  // The library changes what it is given.
  const parts = structuredClone(given) as Selector[];
  const at = parts.findLastIndex(({ type }) => type === SelectorType.Sibling);
  if (at < 0) return compile([parts], { pseudos }, record && [record]);
  const options = {
    pseudos: { ...pseudos, preceded: afterSibling(parts.slice(0, at), record) },
    relativeSelector: false,
  };
  return compile(
    [[{ type: SelectorType.Pseudo, name: 'preceded', data: null }, ...parts.slice(at + 1)]],
    options,
    record && [record],
  );
}

/** Whether what it matches can depend on the record from which it is asked. */
const dependsOnStart = (part: Selector): boolean =>
  isTraversal(part) || isScope(part) || (part.type === SelectorType.Pseudo && Array.isArray(part.data));

/** How many of the elements after a record a selector can reach, as `+ dd` reaches one. */
function siblingsReached(parts: readonly Selector[]): number {
  const steps = parts.filter(isTraversal).map(({ type }) => type);
  const first = parts.find((part) => !isScope(part));
  if (first?.type !== SelectorType.Adjacent && first?.type !== SelectorType.Sibling) return 0;
  return steps.includes(SelectorType.Sibling) ? Number.POSITIVE_INFINITY : steps.length;
}

/** Finds what a selector matches from a record or, failing that, the record itself. Throws if the selector is not valid. */
export function compileSearch(selector: string): Search {
  const choices = parse(selector);
  // Only the library's own pseudo-classes check their formulas before they are used.
  compile(selector);
  const hasSiblingStep = choices.flat().some(({ type }) => type === SelectorType.Sibling);
  const matcherFrom = (record?: PageElement): Matcher => {
    if (!hasSiblingStep) return compile(selector, { pseudos }, record && [record]);
    const matchers = choices.map((parts) => matcherOf(parts, record));
    return (element) => matchers.some((matches) => matches(element));
  };
  const anywhere = matcherFrom();
  const standsAlone = !choices.flat().some(dependsOnStart);
  const reach = Math.max(...choices.map(siblingsReached));
  return (within, visit) => {
    const isRecord = isElement(within);
    const matches = isRecord && !standsAlone ? matcherFrom(within) : anywhere;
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
    if (!hasMatched && isRecord && (anywhere(within) || matches(within))) visit(within);
  };
}
