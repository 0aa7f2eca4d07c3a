// Closed shadow roots and click listeners are visible to the debugger alone. This says where it should look, and takes what it finds.
import { shared } from './registry.js';
import { Runs } from './runs.js';
import { shadowOf } from './tree.js';

const HOST_TAGS = /^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const range = new Range();
const checkedHosts = new WeakMap<Element, number>();

function showsOwnChildren(element: Element): boolean {
  const child = element.firstElementChild;
  // A child that no slot takes has no style at all.
  if (child) return child.checkVisibility() || getComputedStyle(child).display !== '';
  if (!element.textContent?.trim()) return false;
  range.selectNodeContents(element);
  return range.getClientRects().length > 0;
}

/** A custom element, or another that shows no children of its own. It is offered again when its size changes. */
function isNewCandidate(element: HTMLElement): boolean {
  const tag = element.localName;
  const isCustom = typeof tag === 'string' && tag.includes('-');
  if (!isCustom && (!HOST_TAGS.test(tag) || !element.checkVisibility() || showsOwnChildren(element))) return false;
  const size = element.offsetHeight * 10_000 + element.offsetWidth + (element.matches(':defined') ? 0.5 : 0);
  const isNew = checkedHosts.get(element) !== size;
  checkedHosts.set(element, size);
  return isNew;
}

// A form's fields shadow its properties.
const firstChildOf = Object.getOwnPropertyDescriptor(Element.prototype, 'firstElementChild')
  ?.get as () => Element | null;
const nextOf = Object.getOwnPropertyDescriptor(Element.prototype, 'nextElementSibling')?.get as () => Element | null;

export function possibleHosts(isBrief: boolean): Element[] {
  const found: Element[] = [];
  const firstChildren = [document.firstElementChild];
  for (const first of firstChildren) {
    const runs = new Runs();
    for (let element = first; element; element = nextOf.call(element)) {
      if (isBrief && runs.isFar(element)) continue;
      const shadow = shadowOf(element);
      if (!shadow && isNewCandidate(element as HTMLElement)) found.push(element);
      for (const child of [shadow?.firstElementChild, firstChildOf.call(element)]) if (child) firstChildren.push(child);
    }
  }
  return found;
}

/** Returns whether a closed root was new, which may hold further hosts. */
export function adopt(...nodes: unknown[]): boolean {
  let hasNewRoot = false;
  for (const node of nodes as Node[]) {
    if (node?.ownerDocument !== document) continue;
    if (node instanceof Element) shared.listening.add(node);
    // The browser's own roots, as inside a video, belong to tags that cannot be hosts.
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      const tag = root.host.localName;
      if (shadowOf(root.host) || !(tag.includes('-') || HOST_TAGS.test(tag))) continue;
      shared.closedRoots.set(root.host, root);
      hasNewRoot = true;
    }
  }
  return hasNewRoot;
}
