import { idOf } from './registry.js';
import { closest } from './tree.js';
import { isVisible, squeeze, UNRENDERED } from './visibility.js';

const MAX_PLACES = 3;

/** Where a phrase lies hidden, as in a closed menu or a section that fades in: the nearest elements that take up room. */
export function hiddenMatches(phrase: string): number[] {
  const places = new Set<Element>();
  const texts = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  while (places.size < MAX_PLACES && texts.nextNode()) {
    const { data, parentElement: parent } = texts.currentNode as Text;
    if (!parent || UNRENDERED.has(parent.localName) || !squeeze(data).toLowerCase().includes(phrase)) continue;
    const place = !isVisible(parent) && closest(parent, (each) => each.checkVisibility({ visibilityProperty: true }));
    if (place && place !== document.body) places.add(place);
  }
  return [...places].map(idOf);
}
