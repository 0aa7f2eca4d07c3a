import { shared } from './registry.js';

export const FRAME_TAGS = ['iframe', 'frame', 'object', 'embed'];

export const shadowOf = (element: Element): ShadowRoot | undefined =>
  element.shadowRoot ?? shared.closedRoots.get(element);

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
