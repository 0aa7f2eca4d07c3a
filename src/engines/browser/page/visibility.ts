import { closest, eachChild, parentOf } from './tree.js';

export const UNRENDERED = new Set([
  'script',
  'style',
  'noscript',
  'template',
  'head',
  'title',
  'meta',
  'link',
  'datalist',
]);

export const squeeze = (text: string): string => text.replace(/[\s\u200b]+/g, ' ').trim();

const MAX_FADE_MS = 3000;

function isFadingIn({ effect, playState }: Animation): boolean {
  const ending = (effect as KeyframeEffect | null)?.getKeyframes().at(-1)?.opacity;
  return playState === 'running' && Number(ending) > 0 && Number(effect?.getComputedTiming().endTime) <= MAX_FADE_MS;
}

const FLATTENED = /^matrix\((?:0, 0,|[^,]+, [^,]+, 0, 0,)/;

/** Whether an element that is displayed hides all it holds: transparent, clipped to nothing or moved off the page. */
export function conceals(element: Element, style: CSSStyleDeclaration, display = style.display): boolean {
  const hasBox = display !== 'inline' && display !== 'contents';
  if (style.opacity === '0' && !element.getAnimations().some(isFadingIn)) return true;
  const isErased = (hasBox && FLATTENED.test(style.transform)) || style.filter.includes('opacity(0)');
  if (isErased && !element.getAnimations().some(({ playState }) => playState === 'running')) return true;
  const { position } = style;
  const isPlaced = position === 'absolute' || position === 'fixed';
  const clips = hasBox && style.overflowY !== 'visible';
  if (!clips && (position === 'static' || (position === 'relative' && !/^-\d{4}/.test(style.left)))) return false;
  if (element === document.body || element === document.documentElement) return false;
  const box = element.getBoundingClientRect();
  if (clips && (box.width <= 1 || box.height <= 1)) return !holdsEscapingBox(element, position);
  if (isPlaced && (/^rect\((?:[01]px,? ?){4}\)$/.test(style.clip) || /^inset\((?:50|100)%\)$/.test(style.clipPath)))
    return true;
  if (box.width === 0 && box.height === 0) return box.left + scrollX < -999 || box.top + scrollY < -999;
  if (position === 'fixed') return box.right < 0 || box.bottom < 0 || box.left > innerWidth;
  const isBeforePage = (box.right + scrollX < 0 && document.dir !== 'rtl') || box.bottom + scrollY < 0;
  return (
    (isBeforePage && !closest(parentOf(element), isScrolled)) ||
    (isPlaced && box.left > innerWidth + 8000 && !closest(parentOf(element), isWide))
  );
}

const isScrolled = (element: Element): boolean =>
  element !== document.scrollingElement && (element.scrollTop > 0 || element.scrollLeft !== 0);

export const scrollsInside = (element: Element, style: CSSStyleDeclaration): boolean =>
  /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 4 && element.clientHeight > 20;

const isWide = (element: Element): boolean => /auto|scroll/.test(getComputedStyle(element).overflowX);

/** Clipping does not reach a fixed child, such as a dialog in an empty wrapper. */
function holdsEscapingBox(element: Element, position: string): boolean {
  return [...element.children].slice(0, 10).some((child) => {
    const own = getComputedStyle(child).position;
    return own === 'fixed' || (own === 'absolute' && position === 'static');
  });
}

const CLEAR = 'rgba(0, 0, 0, 0)';

const parsedColors = new Map<string, number[]>();

function channels(color: string): number[] {
  const known = parsedColors.get(color) ?? (color.startsWith('rgb') ? (color.match(/[\d.]+/g) ?? []).map(Number) : []);
  if (parsedColors.size < 1000) parsedColors.set(color, known);
  return known;
}

/** Kept until the running walk ends. */
const backdrops = new Map<Element, string | undefined>();

/** The nearest background colour, if it is solid. */
function backdropOf(element: Element | null, style?: CSSStyleDeclaration): string | undefined {
  if (!element)
    return getComputedStyle(document.documentElement).colorScheme.includes('dark') ? undefined : 'rgb(255, 255, 255)';
  if (backdrops.has(element)) return backdrops.get(element);
  if (backdrops.size === 0) queueMicrotask(() => backdrops.clear());
  const color = (style ?? getComputedStyle(element)).backgroundColor;
  const found = color === CLEAR ? backdropOf(parentOf(element)) : color.startsWith('rgb(') ? color : undefined;
  backdrops.set(element, found);
  return found;
}

/** Whether a picture or a placed layer may lie between the text and the colour of its ancestors. */
function mayLieOnLayer(element: Element): boolean {
  const box = element.getBoundingClientRect();
  const overlaps = (other: Element): boolean => {
    const { left, right, top, bottom } = other.getBoundingClientRect();
    return left < box.right && right > box.left && top < box.bottom && bottom > box.top;
  };
  const paints = (style: CSSStyleDeclaration): boolean =>
    style.backgroundImage !== 'none' || style.backgroundColor !== CLEAR;
  const isLayer = (other: Element): boolean =>
    overlaps(other) &&
    (paints(getComputedStyle(other)) || other.matches('img,video,canvas,svg,:has(img,video,canvas,svg)'));
  for (let inner: Element | null = element; inner; inner = parentOf(inner)) {
    const style = getComputedStyle(inner);
    if (style.backgroundImage !== 'none') return true;
    if (style.position === 'absolute' || style.position === 'fixed') return !style.backgroundColor.startsWith('rgb(');
    if (paints(getComputedStyle(inner, '::before')) || paints(getComputedStyle(inner, '::after'))) return true;
    if (paints(style)) return false;
    const siblings = [inner.previousElementSibling, inner.nextElementSibling, inner.parentElement?.firstElementChild];
    if (siblings.some((other) => other && other !== inner && isLayer(other))) return true;
  }
  return false;
}

/** Whether the element's own text cannot be read: invisible, tiny, pushed aside or the colour of its background. */
export function hidesOwnText(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.visibility !== 'visible' || Number.parseFloat(style.fontSize) < 2) return true;
  if (Number.parseFloat(style.textIndent) < -900) return true;
  const { color } = style;
  if (color.endsWith(', 0)') && color.startsWith('rgba'))
    return !closest(element, (each) => getComputedStyle(each).backgroundClip === 'text');
  const ink = channels(color);
  const backdrop = backdropOf(element, style);
  if (!backdrop || ink.length === 0 || element instanceof SVGElement) return false;
  const isAlike = channels(backdrop).every((value, index) => Math.abs(value - (ink[index] ?? 0)) < 6);
  return isAlike && style.textShadow === 'none' && !mayLieOnLayer(element);
}

/** Whether the element is laid out at all. The content of a closed `details` is not. */
export function isDisplayed(element: Element, style: CSSStyleDeclaration): boolean {
  return style.display === 'contents' || element.checkVisibility();
}

/** Whether a person could see the element, if they scrolled to it. */
export function isVisible(element: Element): boolean {
  const style = getComputedStyle(element);
  if (!isDisplayed(element, style) || style.visibility !== 'visible') return false;
  return !closest(element, (each) => conceals(each, getComputedStyle(each)));
}

/** Whether the element shows none of its text nodes, though it is displayed itself. */
export const foldsText = (element: Element, style: CSSStyleDeclaration): boolean =>
  element instanceof HTMLDetailsElement ? !element.open : style.contentVisibility === 'hidden';

const VALUE_HOLDERS = new Set(['select', 'textarea', 'input']);

/** The text that a person sees in an element, with the descriptions of its pictures. */
export function visibleText(root: Element, maxChars = 400): string {
  let text = '';
  const visit = (element: Element): void => {
    if (text.length > maxChars * 4 || UNRENDERED.has(element.localName)) return;
    const style = getComputedStyle(element);
    if (
      element !== root &&
      (VALUE_HOLDERS.has(element.localName) || !isDisplayed(element, style) || conceals(element, style))
    )
      return;
    const gap = style.display === 'inline' && element.localName !== 'br' ? '' : ' ';
    text += element instanceof HTMLImageElement ? ` ${element.alt} ` : gap;
    let isHidden: boolean | undefined;
    eachChild(element, (child) => {
      if (child instanceof Element) visit(child);
      else if (child instanceof Text) {
        if (child.data.trim()) isHidden ??= hidesOwnText(element, style);
        if (!isHidden) text += child.data.replace(/\s+/g, ' ');
      }
    });
    text += gap;
  };
  visit(root);
  return squeeze(text);
}
