import { deepQuery } from '../../browser/page/tree.js';
import { isVisible, visibleText } from '../../browser/page/visibility.js';
import type { PageMessage } from '../page-types.js';
import { wrappersOf } from './widgets.js';

const ERROR = '[class*=error i],[class*=invalid i],[class*=danger i],[id*=error i]';
const SUCCESS = '[class*=success i]';
const NO_MESSAGE =
  'html,body,input,select,textarea,button,a,fieldset,label:not(.error),:has(input:not([type=hidden]),select,textarea,[role=combobox])';
const MAX_MESSAGES = 30;

function messageIn(element: Element | null): string {
  const text = element && !element.matches(NO_MESSAGE) && isVisible(element) ? visibleText(element, 300) : '';
  return /\p{L}{2}/u.test(text) ? text : '';
}

/** What the page says against one field: the text that it points to, or an error beside it. */
export function errorOf(field: Element): string | undefined {
  const root = field.getRootNode() as Document | ShadowRoot;
  const isFlagged = field.getAttribute('aria-invalid') === 'true';
  const named = (attribute: string): Element[] =>
    (field.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []);
  const pointedTo = [...named('aria-errormessage'), ...named('aria-describedby')];
  const wrappers = wrappersOf(field).slice(0, 2);
  const beside = [
    ...wrappers.flatMap((box) => [...box.querySelectorAll(ERROR)]),
    (field.closest('label') ?? field).nextElementSibling,
  ];
  const candidates = [
    ...[...pointedTo, ...beside].filter((each) => each?.matches(ERROR)),
    ...(isFlagged ? pointedTo : []),
  ];
  // A lone "required" in red is a standing mark, not a complaint.
  const text = candidates.map(messageIn).find((each) => each !== '' && (isFlagged || !/^\W*required\W*$/i.test(each)));
  return text ?? (isFlagged ? 'marked invalid' : undefined);
}

export function pageMessages(): PageMessage[] {
  const messages: PageMessage[] = [];
  let outer: Element | undefined;
  for (const element of deepQuery(`${ERROR},${SUCCESS},[role=alert],[role=status]`)) {
    const text = outer?.contains(element) ? '' : messageIn(element);
    if (text === '') continue;
    outer = element;
    messages.push({ text, tone: element.matches(ERROR) ? 'error' : element.matches(SUCCESS) ? 'success' : 'alert' });
    if (messages.length === MAX_MESSAGES) break;
  }
  return messages;
}
