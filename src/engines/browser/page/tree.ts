import { shared } from './registry.js';

const shadowOf = (element: Element): ShadowRoot | undefined => element.shadowRoot ?? shared.closedRoots.get(element);

// A form's fields shadow its properties, so `<input name="childNodes">` would derail a walk.
const childNodesOf = Object.getOwnPropertyDescriptor(Node.prototype, 'childNodes')?.get as () => NodeListOf<Node>;

/** Visits the children as they are rendered: a shadow root's in place of the host's, and what a slot is given. */
export function eachChild(element: Element, visit: (child: Node) => void): void {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
  if (assigned?.length) {
    for (const node of assigned) visit(node);
    return;
  }
  const first =
    element instanceof HTMLFormElement ? childNodesOf.call(element)[0] : (shadowOf(element) ?? element).firstChild;
  for (let child: Node | null | undefined = first; child; child = child.nextSibling) visit(child);
}

/** The parent as rendered, across slots and shadow roots. */
export function parentOf(node: Element | Text): Element | null {
  const { parentNode } = node;
  if (parentNode instanceof ShadowRoot) return parentNode.host;
  const closed = node.parentElement && shared.closedRoots.get(node.parentElement);
  const slot = closed
    ? [...closed.querySelectorAll('slot')].find((each) => each.assignedNodes().includes(node))
    : node.assignedSlot;
  return slot ?? node.parentElement;
}

export function closest(start: Element | null, matches: (element: Element) => boolean): Element | null {
  let element = start;
  while (element && !matches(element)) element = parentOf(element);
  return element;
}

export const isWithin = (inner: Element | null, outer: Element): boolean =>
  closest(inner, (element) => element === outer) !== null;

/** Every match in document order, also inside open and closed shadow roots. */
export function deepQuery(selector: string, root: ParentNode = document, found: HTMLElement[] = []): HTMLElement[] {
  const own = root instanceof Element && shadowOf(root);
  if (own) deepQuery(selector, own, found);
  for (const element of root.querySelectorAll<HTMLElement>('*')) {
    if (element.matches(selector)) found.push(element);
    const shadow = shadowOf(element);
    if (shadow) deepQuery(selector, shadow, found);
  }
  return found;
}

function descend(pick: (root: Document | ShadowRoot) => Element | null): Element | null {
  let element = pick(document);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow ? pick(shadow) : null;
    if (!inner || inner.getRootNode() !== shadow) return inner ?? element;
    element = inner;
  }
}

export const elementAt = (x: number, y: number): Element | null => descend((root) => root.elementFromPoint(x, y));

export const focusedElement = (): Element | null => descend((root) => root.activeElement);

const HOST_TAGS = /^(?:article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const checkedHosts = new WeakMap<Element, number>();

function showsOwnChildren(element: Element): boolean {
  const child = element.firstElementChild;
  // A child that no slot takes has no style at all.
  if (child) return child.checkVisibility() || getComputedStyle(child).display !== '';
  if (!element.textContent?.trim()) return false;
  const range = document.createRange();
  range.selectNodeContents(element);
  return range.getClientRects().length > 0;
}

/** Custom elements, and others that show no children of their own. Each is offered again when its size changes. */
export function possibleHosts(root: ParentNode = document, found: Element[] = []): Element[] {
  for (const element of root.querySelectorAll<HTMLElement>('*')) {
    const shadow = shadowOf(element);
    if (shadow) {
      possibleHosts(shadow, found);
      continue;
    }
    const tag = element.localName;
    const isCustom = typeof tag === 'string' && tag.includes('-');
    if (!isCustom && !HOST_TAGS.test(tag)) continue;
    if (!element.checkVisibility() && !isCustom) continue;
    if (!isCustom && showsOwnChildren(element)) continue;
    const size = element.offsetHeight * 10_000 + element.offsetWidth + (element.matches(':defined') ? 0.5 : 0);
    if (checkedHosts.get(element) !== size) found.push(element);
    checkedHosts.set(element, size);
  }
  return found;
}

export function adopt(...nodes: unknown[]): void {
  for (const node of nodes as Node[]) {
    if (node?.ownerDocument !== document) continue;
    if (node instanceof Element) shared.listening.add(node);
    // The browser's own roots, as inside a video, belong to tags that cannot be hosts.
    for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
      const tag = root.host.localName;
      if (!root.host.shadowRoot && (tag.includes('-') || HOST_TAGS.test(tag))) shared.closedRoots.set(root.host, root);
    }
  }
}
