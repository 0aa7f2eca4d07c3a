import type { Aim, Box, Obstacle, Point } from '../page-types.js';
import { isDisabled, labelsOf, nameOf, optionText, roleOf } from './names.js';
import { elementOf, idOf } from './registry.js';
import { noteClicked } from './traces.js';
import { closest, deepQuery, elementAt, isWithin, parentOf } from './tree.js';
import { isVisible, visibleText } from './visibility.js';
import { nextFrame } from './watch.js';

/** Fractions of a box to try, the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.05, 0.1],
  [0.95, 0.9],
] as const;
const MAX_MOVING_FRAMES = 40;

function boxesOf(element: Element): DOMRect[] {
  const own = [...element.getClientRects()].filter(({ width, height }) => width >= 1 && height >= 1);
  return own.length > 0 ? own.slice(0, 4) : [...element.children].slice(0, 4).flatMap(boxesOf);
}

/** Whether a click on `hit` is a click on `target`, and not on another control inside it. */
function reaches(hit: Element | null, target: Element): boolean {
  const owner = closest(hit, (each) => each === target || /^(?:link|button|checkbox|radio)$/.test(roleOf(each) ?? ''));
  if (owner === target) return true;
  if (owner && isWithin(owner, target)) return owner.textContent?.trim() === target.textContent?.trim();
  return !owner && labelsOf(target).some((label) => isWithin(hit, label));
}

/** A point of the viewport at which the element takes a click, else what lies there. */
export function pointOn(target: Element): Point | { cover: Element | null } {
  let cover: Element | null = null;
  for (const box of [target, ...labelsOf(target)].flatMap(boxesOf)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width < 1 || height < 1) continue;
    for (const [across, down] of SPOTS) {
      const point = { x: left + width * across, y: top + height * down };
      const hit = elementAt(point.x, point.y);
      if (reaches(hit, target)) return point;
      cover ??= hit;
    }
  }
  return { cover };
}

export const layerOf = (element: Element): Element | null =>
  closest(
    element,
    (each) => each.matches('dialog,[role=dialog]') || /fixed|sticky/.test(getComputedStyle(each).position),
  );

function describe(element: Element): string {
  const text = visibleText(element, 80);
  const tag = `<${element.localName}${element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : ''}>`;
  return text ? `${tag} ${JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text)}` : tag;
}

export function coveredBy(hit: Element): Obstacle {
  const layer = layerOf(hit) ?? hit;
  const controls = deepQuery('button,a[href],[role=button],input[type=button],input[type=submit]', layer)
    .filter(isVisible)
    .sort((a, b) => Number(a.localName === 'a') - Number(b.localName === 'a'))
    .slice(0, 4)
    .map((control) => ({ id: idOf(control), role: roleOf(control), text: nameOf(control) }));
  return { problem: 'covered', cover: { description: describe(layer), controls } };
}

async function stopMoving(target: Element): Promise<void> {
  const moves = (element: Element): boolean => element.getAnimations().some(({ playState }) => playState === 'running');
  if (!closest(target, moves)) return;
  for (let frames = 0, last = ''; frames < MAX_MOVING_FRAMES; frames++) {
    const now = JSON.stringify(target.getBoundingClientRect());
    if (now === last) return;
    last = now;
    await nextFrame();
  }
}

export async function aim(id: number, purpose: 'click' | 'hover'): Promise<Aim> {
  const element = elementOf(id);
  if (!element) return { problem: 'gone' };
  if (purpose === 'click' && isDisabled(element)) return { problem: 'disabled' };
  const target = (element.matches('h1,h2,h3,h4,h5,h6') && element.querySelector('a[href]:only-child')) || element;
  const shown = [target, ...labelsOf(target)].find(
    (each) => boxesOf(each).length > 0 && each.checkVisibility({ visibilityProperty: true }),
  );
  if (!shown) return { problem: 'hidden' };
  await stopMoving(shown);
  const options = element instanceof HTMLSelectElement ? [...element.options].map(optionText) : undefined;
  let found = pointOn(target);
  // In a frame, a point inside the viewport may still be outside the window.
  if ('x' in found && window === top) return { ...found, hasScrolled: false, options };
  for (const block of ['center', 'start', 'end'] as const) {
    shown.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
    found = pointOn(target);
    if ('x' in found) return { ...found, hasScrolled: true, options };
  }
  const { cover } = found as { cover: Element | null };
  const isAround = cover !== null && isWithin(parentOf(target), cover);
  if (!cover || (isAround && !isVisible(shown))) return { problem: 'hidden' };
  const modal = document.querySelector('dialog:modal');
  const isInert = getComputedStyle(shown).pointerEvents === 'none' || shown.closest('[inert]') !== null;
  return isAround && isInert && !modal ? { problem: 'disabled' } : coveredBy(modal ?? cover);
}

export function throughFrame(id: number, inner: Point, mustReach: boolean): Obstacle | Point {
  const frame = elementOf(id);
  if (!frame) return { problem: 'gone' };
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = box.width / frame.offsetWidth;
  const x = box.left + (frame.clientLeft + Number.parseFloat(style.paddingLeft) + inner.x) * scale;
  const y = box.top + (frame.clientTop + Number.parseFloat(style.paddingTop) + inner.y) * scale;
  const hit = mustReach ? elementAt(x, y) : frame;
  if (hit === frame) return { x, y };
  return hit ? coveredBy(hit) : { problem: 'hidden' };
}

export function box(id: number): Obstacle | Box {
  const element = elementOf(id);
  if (!element) return { problem: 'gone' };
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  return width >= 1 && height >= 1 ? { x, y, width, height } : { problem: 'hidden' };
}

let guard: { target: Element | undefined; verdict: 'hit' | 'missed' | 'unseen' } | undefined;

/** The page may move between aiming and pressing. The press decides, and a miss never reaches the page's handlers. */
function judge(event: MouseEvent): void {
  if (!guard || !event.isTrusted) return;
  if (guard.verdict === 'unseen') {
    const hit = elementAt(event.clientX, event.clientY);
    guard.verdict = guard.target && (reaches(hit, guard.target) || isWithin(hit, guard.target)) ? 'hit' : 'missed';
  }
  if (guard.verdict !== 'missed') return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

export function guardClick(id: number): void {
  guard = { target: elementOf(id), verdict: 'unseen' };
  if (guard.target) noteClicked(guard.target);
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'] as const)
    addEventListener(type, judge, true);
}

export function endGuard(): 'hit' | 'missed' | 'unseen' {
  const verdict = guard?.verdict ?? 'unseen';
  guard = undefined;
  return verdict;
}
