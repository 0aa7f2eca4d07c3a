// Takes out of a page's tree what a person cannot see.
import { textWithin } from './tables.js';
import { type Element, removeAll, type Tree } from './tree.js';
import { Visibility } from './visibility.js';

const MIN_VEILED_CHARS = 2000;
const MAX_VEILS = 3;

const charsIn = (node: Element | string): number =>
  typeof node === 'string' ? node.trim().length : node.children.reduce((sum, child) => sum + charsIn(child), 0);

/**
 * Takes hidden elements out of the tree. One that holds most of a scripted page, or all of any, stays, and is returned:
 * it is the page itself, which its scripts reveal.
 */
export function removeHidden(tree: Tree, linkedStyles: readonly string[]): Element | undefined {
  const visibility = new Visibility(tree, linkedStyles);
  // Selectors count hidden siblings too, so nothing is taken out until all is judged.
  const hidden = new Set<Element>();
  const judge = ({ children }: Element, found: { element: Element; chars: number }[] = []): typeof found => {
    for (const element of children) {
      if (typeof element === 'string' || element.children.length === 0) continue;
      if (visibility.isHidden(element)) {
        hidden.add(element);
        found.push({ element, chars: charsIn(element) });
      } else judge(element, found);
    }
    return found;
  };

  let layer = judge(tree.root);
  tree.hiddenText = layer.map(({ element }) => textWithin(element)).join('\n');
  let veiled: Element | undefined;
  // A veil may lie under another.
  for (let veils = 0, shown = 0, scope = tree.root; veils < MAX_VEILS; veils++) {
    const [largest] = layer.sort((a, b) => b.chars - a.chars);
    if (!largest || largest.chars < MIN_VEILED_CHARS) break;
    shown += layer.reduce((left, { chars }) => left - chars, charsIn(scope));
    if (shown > (tree.hasScripts ? largest.chars : 0)) break;
    scope = largest.element;
    veiled ??= scope;
    hidden.delete(scope);
    visibility.reveal(scope);
    layer = judge(scope);
  }
  removeAll(hidden);
  return veiled;
}

/** What a page offers in place of scripts is its text only if it has little other. */
export function settleNoscript(root: Element, fallbacks: readonly Element[]): void {
  const offered = fallbacks.reduce((sum, element) => sum + charsIn(element), 0);
  if (offered > 300 && offered * 2 > charsIn(root)) return;
  for (const element of fallbacks) element.children = [];
}
