// Selects that a page draws itself: what they show, what stands behind them, and what they offer.
import { isDisabled, isReadOnly, optionText } from '../../browser/page/names.js';
import { idOf } from '../../browser/page/registry.js';
import { deepQuery, eachChild, focusedElement, parentOf } from '../../browser/page/tree.js';
import { conceals, isVisible, squeeze, visibleText } from '../../browser/page/visibility.js';
import type { Choice, Popup } from '../page-types.js';

export const WIDGET =
  '[role=combobox]:not(select),[aria-haspopup=listbox],input[aria-autocomplete=list],input[aria-autocomplete=both]';
const CONTROL = `input:not([type=hidden],[aria-hidden=true]),textarea:not([aria-hidden=true]),select,${WIDGET}`;
const TEXT_INPUT = 'input:not([type=hidden],[type=checkbox],[type=radio],[aria-hidden=true]),textarea';
const NOT_A_VALUE =
  'label,legend,button,style,svg,[role=listbox],[role=button][aria-label],[aria-live],[aria-hidden=true],[class*=placeholder i],[id*=placeholder i]';
const LIST_ITEM =
  '[role=option],[role=menuitem],li,[data-value],[class*=option i],[class*=item i],[class*=suggestion i],[class*=autocomplete i] > div';
const MAX_WRAPPERS = 4;

/** The ancestors that hold this field and no other, innermost first. */
export function wrappersOf(field: Element): Element[] {
  const wrappers: Element[] = [];
  for (
    let outer = parentOf(field);
    outer && wrappers.length < MAX_WRAPPERS && !outer.matches('form,body');
    outer = parentOf(outer)
  ) {
    const isOther = (other: Element): boolean => !field.contains(other) && !other.contains(field) && isVisible(other);
    // Trying the first alone spares each row of a long table a search of all the others.
    const first = outer.querySelector(CONTROL);
    if ((first && isOther(first)) || [...outer.querySelectorAll(CONTROL)].some(isOther)) break;
    wrappers.push(outer);
  }
  return wrappers;
}

const isBacking = (element: Element): boolean =>
  element.matches('input[type=hidden],input[aria-hidden=true][name],input[aria-hidden=true][class*=native i]') ||
  (element instanceof HTMLSelectElement && !isVisible(element));

/** The hidden input or select whose value a form sends for a widget. */
export function backingOf(widget: Element): HTMLInputElement | HTMLSelectElement | undefined {
  for (const box of [widget, ...wrappersOf(widget)]) {
    const afterList = box.nextElementSibling?.matches('ul,[role=listbox]')
      ? box.nextElementSibling.nextElementSibling
      : null;
    const before = box.previousElementSibling instanceof HTMLSelectElement ? box.previousElementSibling : null;
    const found = [...box.querySelectorAll('input,select'), before, box.nextElementSibling, afterList].find(
      (each) => each && isBacking(each),
    );
    if (found) return found as HTMLInputElement | HTMLSelectElement;
  }
  return undefined;
}

function piecesOfText(root: Element, pieces: string[] = []): string[] {
  eachChild(root, (child) => {
    const text = child instanceof Text ? squeeze(child.data) : '';
    if (/[\p{L}\p{N}]/u.test(text)) pieces.push(text);
    if (
      child instanceof Element &&
      !child.matches(NOT_A_VALUE) &&
      child.checkVisibility() &&
      !conceals(child, getComputedStyle(child))
    )
      piecesOfText(child, pieces);
  });
  return pieces;
}

const hasBorder = (element: Element): boolean => Number.parseFloat(getComputedStyle(element).borderBottomWidth) > 0;

/** What a person sees as the control: an input with no border of its own sits in a box with the chosen values. */
export function frameOf(widget: Element): Element {
  if (!(widget instanceof HTMLInputElement) || hasBorder(widget)) return widget;
  const unlabelled = wrappersOf(widget)
    .slice(0, 3)
    .filter((box) => !box.matches('label,:has(label)'));
  return unlabelled.find(hasBorder) ?? unlabelled.at(-1) ?? widget;
}

export const innerInput = (widget: Element): HTMLInputElement | null =>
  widget instanceof HTMLInputElement ? widget : widget.querySelector(TEXT_INPUT);

export const chosenIn = (select: HTMLSelectElement): string[] =>
  [...select.selectedOptions].filter((option) => option.value !== '').map(optionText);

export function widgetValues(widget: Element): string[] {
  if (widget.matches('[role=listbox]'))
    return deepQuery('[aria-selected=true]', widget).map((option) => choiceOf(option).text);
  const backing = backingOf(widget);
  if (backing instanceof HTMLSelectElement) return chosenIn(backing);
  const typed = innerInput(widget)?.value;
  if (typed) return [typed];
  return backing?.value === '' || widget.hasAttribute('data-placeholder') ? [] : piecesOfText(frameOf(widget));
}

function choiceOf(option: Element): Choice {
  return {
    id: idOf(option),
    text: visibleText(option) || squeeze(option.getAttribute('aria-label') ?? option.textContent ?? ''),
    value: option.getAttribute('data-value') ?? option.getAttribute('value') ?? '',
    isChosen: option.getAttribute('aria-selected') === 'true',
    isDisabled: isDisabled(option),
  };
}

// A list may still be fading in, so opacity is no test here.
const isShowing = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;

let showingBefore = new WeakSet<Element>();

export function noteLists(): void {
  showingBefore = new WeakSet(deepQuery(LIST_ITEM).filter(isShowing));
}

function listsOf(widget: Element): Element[] {
  const root = widget.getRootNode() as Document | ShadowRoot;
  const ids = [widget, innerInput(widget)].flatMap((each) =>
    `${each?.getAttribute('aria-controls')} ${each?.getAttribute('aria-owns')}`.split(' '),
  );
  return [widget, ...ids.flatMap((id) => root.getElementById(id) ?? [])].filter((list) =>
    list.matches('[role=listbox],:has([role=option])'),
  );
}

/** The options of the list that the widget names, else those that have appeared since `noteLists`. */
function optionsOf(widget: Element, lists: readonly Element[]): Element[] {
  if (lists.length > 0)
    return [...new Set(lists.flatMap((list) => deepQuery('[role=option]', list)))].filter(isShowing);
  const frame = frameOf(widget);
  const fresh = deepQuery(LIST_ITEM).filter(
    (item) => !showingBefore.has(item) && isShowing(item) && !frame.contains(item),
  );
  const stated = fresh.filter((item) => item.matches('[role=option]'));
  return stated.length > 0 ? stated : fresh.filter((item) => !item.querySelector(LIST_ITEM));
}

function searchOf(widget: Element, list: Element | null | undefined): Element | undefined {
  const focused = focusedElement();
  const inPopup = [list?.parentElement, list?.parentElement?.parentElement]
    .filter((box) => box && box !== document.body && !box.contains(widget))
    .map((box) => box?.querySelector(TEXT_INPUT));
  const candidates = [
    innerInput(widget),
    focused?.matches('[role=searchbox],[type=search]') ? focused : null,
    ...inPopup,
  ];
  return candidates.find((input) => input && isShowing(input) && !isReadOnly(input)) ?? undefined;
}

export function popupOf(widget: Element): Popup {
  const lists = listsOf(widget);
  const options = optionsOf(widget, lists);
  const list = lists[0] ?? options[0]?.parentElement;
  const search = searchOf(widget, list);
  return {
    options: options.map(choiceOf),
    isOpen: options.length > 0 || widget.getAttribute('aria-expanded') === 'true',
    isMultiple: list?.getAttribute('aria-multiselectable') === 'true',
    search: search && idOf(search),
    values: widgetValues(widget),
  };
}

export function announce(field: Element, types = ['input', 'change']): void {
  for (const type of types) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
}

export function press(element: HTMLElement): void {
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  const init = {
    bubbles: true,
    cancelable: true,
    composed: true,
    view: window,
    detail: 1,
    clientX: x + width / 2,
    clientY: y + height / 2,
  };
  for (const type of [
    'pointermove',
    'mousemove',
    'mouseover',
    'pointerdown',
    'mousedown',
    'pointerup',
    'mouseup',
    'click',
  ]) {
    const isPointer = type.startsWith('pointer');
    element.dispatchEvent(
      isPointer
        ? new PointerEvent(type, { ...init, pointerType: 'mouse', isPrimary: true })
        : new MouseEvent(type, init),
    );
  }
}
