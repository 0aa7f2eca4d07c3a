interface Shared {
  ids: WeakMap<Element, number>;
  elements: WeakRef<Element>[];
  closedRoots: WeakMap<Element, ShadowRoot>;
  listening: WeakSet<Element>;
  secretFields: WeakSet<Element>;
  /** Controls whose state would give away a saved fact. */
  concealed: WeakSet<Element>;
  bundles: Record<string, object>;
}

const world = globalThis as { toolrig?: Shared };

world.toolrig ??= {
  ids: new WeakMap(),
  elements: [],
  closedRoots: new WeakMap(),
  listening: new WeakSet(),
  secretFields: new WeakSet(),
  concealed: new WeakSet(),
  bundles: {},
};

/** Kept on the isolated world's global object, so that every bundle that imports this module sees the same. */
export const shared: Shared = world.toolrig;

/** The element's number in this document. Node turns it into a ref with `frame.refOf`. */
export function idOf(element: Element): number {
  let id = shared.ids.get(element);
  if (id === undefined) {
    id = shared.elements.push(new WeakRef(element));
    shared.ids.set(element, id);
  }
  return id;
}

/** Undefined once the element has left the document. */
export function elementOf(id: number): HTMLElement | undefined {
  const element = shared.elements[id - 1]?.deref();
  return element?.isConnected ? (element as HTMLElement) : undefined;
}

/** Offers functions to `frame.call`. `name` is that of the bundle's `NAME.entry.ts`. */
export function expose<Api extends object>(name: string, api: Api): void {
  shared.bundles[name] ??= api;
}
