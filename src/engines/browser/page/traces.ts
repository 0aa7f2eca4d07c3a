// What an action does that leaves no text behind.
import type { Watched } from '../page-types.js';
import { nameOf } from './names.js';
import { isVisible, visibleText } from './visibility.js';

const MESSAGES = '[role=alert],[role=status],[aria-live],[class*=toast],[class*=snackbar]';
const MAX_KEPT = 5;
const MAX_RECORDS = 50;
const MAX_TEXT_CHARS = 200;
const POINTER_CLASSES = /focus|hover|ripple|touch|press/i;

const messages = new Map<Element, string>();
const texts = new Map<Element, string>();
let objections: string[] = [];
let triesToSend = false;
let clicked: { element: Element; classes: string } | undefined;

const classesOf = ({ classList }: Element): string =>
  [...classList]
    .filter((name) => !POINTER_CLASSES.test(name))
    .sort()
    .join();

function keep(kept: Map<Element, string>, element: Element | null | undefined): void {
  const text = element && kept.size < MAX_KEPT && isVisible(element) && visibleText(element, MAX_TEXT_CHARS);
  if (element && text) kept.set(element, text);
}

export function noteTexts(records: MutationRecord[]): void {
  for (const { target, addedNodes } of records.slice(0, MAX_RECORDS)) {
    for (const node of [target, ...addedNodes]) {
      const element = node instanceof Element ? node : node.parentElement;
      const message = element?.closest(MESSAGES);
      if (message) keep(messages, message);
      else if (node !== target && (element?.textContent?.length ?? 0) <= MAX_TEXT_CHARS) keep(texts, element);
    }
  }
}

export function noteClicked(element: Element): void {
  clicked = { element, classes: classesOf(element) };
}

/** A script that checks a field raises `invalid` too, so it counts only after an attempt to send. */
function noteSending(event: Event): void {
  const target = event.target as HTMLInputElement;
  if (event.type === 'click')
    triesToSend ||= /^(?:submit|image)$/.test(target.closest?.<HTMLButtonElement>('button,input')?.type ?? '');
  else if (event.type === 'submit') [triesToSend, objections] = [false, []];
  else if (triesToSend && objections.length < MAX_KEPT)
    objections.push(`${nameOf(target)}: ${target.validationMessage}`);
}

export function beginTraces(): void {
  takeTraces();
  // Enter in a field clicks its form's button.
  for (const type of ['click', 'submit', 'invalid']) addEventListener(type, noteSending, true);
}

export function takeTraces(): Watched {
  const gone = (kept: Map<Element, string>, isGone: (now: string, then: string) => boolean): string[] => [
    ...new Set(
      [...kept].flatMap(([element, then]) =>
        isGone(element.isConnected && isVisible(element) ? visibleText(element, MAX_TEXT_CHARS) : '', then) ? then : [],
      ),
    ),
  ];
  const watched = {
    passingMessages: gone(messages, (now) => now === ''),
    passingTexts: gone(texts, (now, then) => now !== then),
    objections,
    isRestyled: clicked !== undefined && classesOf(clicked.element) !== clicked.classes,
  };
  messages.clear();
  texts.clear();
  [objections, triesToSend, clicked] = [[], false, undefined];
  return watched;
}
