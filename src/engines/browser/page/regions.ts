import type { Region } from '../page-types.js';

const CHROME_ROLES = new Set(['nav', 'navigation', 'aside', 'complementary', 'banner', 'menubar']);

function isOverlay(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.position !== 'fixed' || element === document.body) return false;
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const [x, y] = [innerWidth / 2, innerHeight / 2];
  return left < x && right > x && top < y && bottom > y && Number(style.zIndex) > 0 && !element.querySelector('main');
}

/** The region of a block that lies in `outer`. `role` is its stated role, else its tag. */
export function regionOf(element: Element, role: string, style: CSSStyleDeclaration, outer: Region): Region {
  if (outer === 'dialog' || role === 'dialog' || role === 'alertdialog') return 'dialog';
  if (role === 'main' || (role === 'article' && outer === 'body')) return 'main';
  if (role === 'contentinfo' || role === 'footer') return outer === 'main' ? 'body' : 'footer';
  if (outer === 'footer') return outer;
  if (CHROME_ROLES.has(role) || (role === 'header' && outer !== 'main')) return 'chrome';
  return isOverlay(element, style) ? 'dialog' : outer;
}
