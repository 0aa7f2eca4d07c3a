import { TIMER_EVENTS } from '../page-types.js';
import { focusedElement } from './tree.js';
import { isVisible, visibleText } from './visibility.js';

const MAX_FRAME_MS = 60;
const MAX_ANIMATION_MS = 1000;
const THIN_PAGE_CHARS = 400;
const MESSAGES = '[role=alert],[role=status],[aria-live],[class*=toast],[class*=snackbar]';
const REVEALING = /opacity|visibility|transform|translate|height|width|top|left|right|bottom/i;

let changes = 0;
let isDownloading = false;
let earlierAnimations = new Set<Animation>();
const messages = new Map<Element, string>();

const observer = new MutationObserver((records) => {
  changes += records.length;
  for (const { target, addedNodes } of records.slice(0, 50)) {
    for (const node of [target, ...addedNodes]) {
      const message = (node instanceof Element ? node : node.parentElement)?.closest(MESSAGES);
      const text = message && messages.size < 5 && isVisible(message) && visibleText(message, 200);
      if (message && text) messages.set(message, text);
    }
  }
});

const WATCHED = { subtree: true, childList: true, characterData: true, attributes: true };

(globalThis as { navigation?: EventTarget }).navigation?.addEventListener('navigate', (event) => {
  isDownloading ||= typeof (event as { downloadRequest?: string | null }).downloadRequest === 'string';
});

/** Resolves after the next frame and the tasks queued by then. A frame that is off screen draws none. */
export function nextFrame(): Promise<void> {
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
  messages.clear();
  earlierAnimations = new Set(document.getAnimations());
  observer.observe(document, WATCHED);
  dispatchEvent(new Event(TIMER_EVENTS.begin));
}

export function endWatch(): string[] {
  observer.disconnect();
  dispatchEvent(new Event(TIMER_EVENTS.end));
  const gone = [...messages].filter(
    ([element]) => !element.isConnected || !isVisible(element) || !visibleText(element),
  );
  messages.clear();
  return gone.map(([, text]) => text);
}

/** A short animation that may bring text into view or take it away. */
function isRevealing(animation: Animation): boolean {
  const effect = animation.effect as KeyframeEffect | null;
  if (earlierAnimations.has(animation) || animation.playState !== 'running' || !effect?.target?.textContent?.trim())
    return false;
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
    if (text === '' || !texts.currentNode.parentElement?.checkVisibility()) continue;
    if (/^(?:loading|please wait)\b.{0,20}$/i.test(text) && chars < THIN_PAGE_CHARS * 2) return true;
    chars += text.length;
  }
  return chars < THIN_PAGE_CHARS;
}

export async function busyWith(
  isLoading: boolean,
): Promise<{ work: 'timers' | 'changes' | null; isDownloading: boolean }> {
  if (isLoading && (document.scripts.length === 0 || !looksUnfinished())) return { work: null, isDownloading };
  for (const root of [document, focusedElement()?.getRootNode()]) if (root) observer.observe(root, WATCHED);
  const hasTimers = (): boolean => !dispatchEvent(new Event(TIMER_EVENTS.ask, { cancelable: true }));
  const before = changes;
  const hadTimers = hasTimers();
  await nextFrame();
  if (hadTimers || hasTimers() || document.getAnimations().some(isRevealing)) return { work: 'timers', isDownloading };
  return { work: changes > before ? 'changes' : null, isDownloading };
}
