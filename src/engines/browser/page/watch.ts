import { TIMER_EVENTS, type Watched } from '../page-types.js';
import { beginTraces, noteTexts, takeTraces } from './traces.js';
import { focusedElement } from './tree.js';

const MAX_FRAME_MS = 60;
const MAX_ANIMATION_MS = 1000;
const THIN_PAGE_CHARS = 400;
const REVEALING = /opacity|visibility|transform|translate|height|width|top|left|right|bottom/i;

let changes = 0;
let isDownloading = false;
let earlierAnimations = new Set<Animation>();

const observer = new MutationObserver((records) => {
  changes += records.length;
  noteTexts(records);
});

const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true };

(globalThis as { navigation?: EventTarget }).navigation?.addEventListener('navigate', (event) => {
  isDownloading ||= typeof (event as { downloadRequest?: string | null }).downloadRequest === 'string';
});

/** Where scripts are off, as in a sandboxed frame, our timers never fire either. */
const isFrozen = (): boolean => matchMedia('(scripting: none)').matches;

/** Resolves after the next frame and the tasks queued by then. A frame that is off screen draws none. */
export function nextFrame(): Promise<void> {
  if (isFrozen()) return Promise.resolve();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, MAX_FRAME_MS);
    requestAnimationFrame(() => {
      clearTimeout(timer);
      setTimeout(resolve);
    });
  });
}

export function beginWatch(): void {
  isDownloading = false;
  beginTraces();
  earlierAnimations = new Set(document.getAnimations());
  observer.observe(document, WATCHED);
  dispatchEvent(new Event(TIMER_EVENTS.begin));
}

export function endWatch(): Watched {
  observer.disconnect();
  dispatchEvent(new Event(TIMER_EVENTS.end));
  return takeTraces();
}

/** A short animation that may bring text into view or take it away. */
function isRevealing(animation: Animation): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  if (earlierAnimations.has(animation) || animation.playState !== 'running' || !effect) return false;
  // A script that starts an animation may well wait for its end. A style sheet's is of interest only on text, or on a bar that fills.
  const isStyled = animation instanceof CSSTransition || animation instanceof CSSAnimation;
  const fills = animation instanceof CSSTransition && animation.transitionProperty === 'width';
  if (isStyled && !fills && !effect.target?.textContent?.trim()) return false;
  const isShort = Number(effect.getComputedTiming().endTime) <= MAX_ANIMATION_MS;
  return (
    isShort &&
    !effect.pseudoElement &&
    effect.getKeyframes().some((keyframe) => Object.keys(keyframe).some((key) => REVEALING.test(key)))
  );
}

/** A page that already has its content is not kept waiting for the timers of its ads and trackers. */
function looksUnfinished(): boolean {
  const main = document.querySelector<HTMLElement>('main,[role=main]') ?? document.body;
  if (!main || document.querySelector('[aria-busy=true]')?.checkVisibility()) return true;
  const texts = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  let chars = 0;
  while (chars < THIN_PAGE_CHARS * 5 && texts.nextNode()) {
    const text = (texts.currentNode as Text).data.trim();
    const parent = text === '' ? null : texts.currentNode.parentElement;
    if (!parent?.checkVisibility() || parent.closest('nav,footer')) continue;
    if (/^(?:loading|please wait)\b.{0,20}$/i.test(text) && chars < THIN_PAGE_CHARS * 2) return true;
    chars += text.length;
  }
  return chars < THIN_PAGE_CHARS;
}

/** Whether tasks queue up, as when React renders a transition in slices. A background task runs only once none is left. */
function hasBacklog(): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, MAX_FRAME_MS, true);
    void scheduler.postTask(() => clearTimeout(timer), { priority: 'background' }).then(() => resolve(false));
  });
}

/** Whether a `meta` tag is about to send the browser elsewhere. */
function isForwarding(): boolean {
  const content = document.querySelector('meta[http-equiv=refresh i]:not(noscript *)')?.getAttribute('content');
  const target = /^\s*[01](?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content ?? '')?.[1];
  return target !== undefined && URL.parse(target, location.href)?.href !== location.href;
}

export async function busyWith(
  isLoading: boolean,
): Promise<{ work: 'timers' | 'changes' | null; isDownloading: boolean }> {
  if (isFrozen()) return { work: null, isDownloading };
  if (isLoading && isForwarding()) return nextFrame().then(() => ({ work: 'timers', isDownloading }));
  if (isLoading && (document.scripts.length === 0 || !looksUnfinished())) return { work: null, isDownloading };
  for (const root of [document, focusedElement()?.getRootNode()]) if (root) observer.observe(root, WATCHED);
  const hasTimers = (): boolean => !dispatchEvent(new Event(TIMER_EVENTS.ask, { cancelable: true }));
  const before = changes;
  const hadTimers = hasTimers();
  await nextFrame();
  const isBusy = hadTimers || (await hasBacklog()) || hasTimers() || document.getAnimations().some(isRevealing);
  if (isBusy) return { work: 'timers', isDownloading };
  return { work: changes > before ? 'changes' : null, isDownloading };
}
