import type { Mark, Obstacle, ScrollPosition } from '../page-types.js';
import { FIELD_ROLES, isInvalid, labelsOf, roleOf } from './names.js';
import { layerOf, pointOn } from './pointer.js';
import { elementOf, idOf } from './registry.js';
import { closest, deepQuery, elementAt } from './tree.js';
import { isVisible, scrollsInside } from './visibility.js';

const page = (): Element => document.scrollingElement ?? document.documentElement;

const isArea = (element: Element): boolean =>
  element !== page() && element !== document.documentElement && scrollsInside(element, getComputedStyle(element));

const largestArea = (root: ParentNode): Element | undefined =>
  deepQuery('*', root)
    .filter((element) => isArea(element) && isVisible(element))
    .sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight)[0];

/** What a person would scroll: an open dialog, else the page, else its largest panel. */
function mainArea(): Element {
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  const layer = middle && layerOf(middle);
  const inLayer = layer && (closest(middle, isArea) ?? largestArea(layer));
  if (inLayer) return inLayer;
  return page().scrollHeight > page().clientHeight + 4 ? page() : (largestArea(document) ?? page());
}

const positionOf = (area: Element): Pick<ScrollPosition, 'at' | 'max'> => ({
  at: Math.round(area.scrollTop),
  max: area.scrollHeight - area.clientHeight,
});

export const scrollPosition = (id: number | null): Pick<ScrollPosition, 'at' | 'max'> =>
  positionOf(elementOf(id ?? 0) ?? page());

export function scroll(id: number | null, direction: string | null, amount: number | null): Obstacle | ScrollPosition {
  const element = id === null ? undefined : elementOf(id);
  if (id !== null && !element) return { problem: 'gone' };
  if (element && !element.checkVisibility()) return { problem: 'hidden' };
  const area = element ? (closest(element, isArea) ?? page()) : mainArea();
  const before = area.scrollTop + scrollY;
  if (element && direction === null && amount === null && area !== element)
    element.scrollIntoView({ block: 'center', behavior: 'instant' });
  else {
    const step =
      direction === 'top' || direction === 'bottom' ? area.scrollHeight : (amount ?? area.clientHeight * 0.85);
    if (area !== page()) area.scrollIntoView({ block: 'nearest', behavior: 'instant' });
    area.scrollBy({ top: direction === 'up' || direction === 'top' ? -step : step, behavior: 'instant' });
  }
  return {
    ...positionOf(area),
    hasMoved: area.scrollTop + scrollY !== before,
    area: area === page() ? undefined : idOf(area),
  };
}

function purposeOf(element: HTMLElement): Mark['purpose'] {
  const role = roleOf(element) ?? '';
  const { type, form } = element as HTMLInputElement;
  if (isInvalid(element)) return 'error';
  if (form && (type === 'submit' || type === 'image')) return 'submits the form';
  if (FIELD_ROLES.has(role) && (element.isContentEditable || 'value' in element)) return 'type here';
  return role === 'link' ? 'link' : 'click';
}

export function marks(ids: number[]): { marks: Mark[]; covered: number } {
  const found: Mark[] = [];
  let covered = 0;
  for (const id of ids) {
    const element = elementOf(id);
    const point = element && pointOn(element);
    if (!element || !point) continue;
    if ('cover' in point) covered += Number(point.cover !== null);
    else {
      const { x, y, width, height } = (
        element.offsetWidth > 4 ? element : (labelsOf(element)[0] ?? element)
      ).getBoundingClientRect();
      found.push({ id, x, y, width, height, purpose: purposeOf(element) });
    }
  }
  return { marks: found, covered };
}

const COLORS: Record<Mark['purpose'], string> = {
  'submits the form': '#15803d',
  'type here': '#1d4ed8',
  link: '#7e22ce',
  error: '#dc2626',
  click: '#c2410c',
};

let overlay: HTMLElement | undefined;

/** Replaces the boxes on the page. An empty list removes them. */
export function drawMarks(drawn: (Mark & { label: string })[]): void {
  overlay?.remove();
  if (drawn.length === 0) return;
  overlay = document.createElement('div');
  overlay.style.cssText = 'all:initial;position:fixed;inset:0;pointer-events:none';
  const root = overlay.attachShadow({ mode: 'closed' });
  for (const { x, y, width, height, purpose, label } of drawn) {
    const frame = root.appendChild(document.createElement('div'));
    frame.style.cssText = `position:fixed;left:${x}px;top:${y}px;width:${width}px;height:${height}px;outline:2px solid ${COLORS[purpose]}`;
    const tag = frame.appendChild(document.createElement('span'));
    tag.style.cssText = `position:absolute;left:-2px;top:${y < 14 ? 0 : -14}px;padding:0 2px;
      font:bold 12px/14px sans-serif;color:#fff;background:${COLORS[purpose]}`;
    tag.textContent = label;
  }
  // A popover is drawn above modal dialogs, which no z-index is.
  overlay.popover = 'manual';
  document.documentElement.appendChild(overlay).showPopover();
}
