// What a field is called.
import { labelsOf, nameOf } from '../../browser/page/names.js';
import { squeeze, visibleText } from '../../browser/page/visibility.js';
import type { FieldKind } from '../page-types.js';
import { type Captions, hasWords, wordsBefore } from './captions.js';
import { TOOLBAR } from './owners.js';
import { FIELD, NATIVE } from './selectors.js';
import { frameOf, wrappersOf } from './widgets.js';

const hasOwnLabel = (element: Element): boolean =>
  labelsOf(element).some((label) => hasWords(label.textContent ?? '')) ||
  element.matches('[aria-label],[aria-labelledby]');

/** The words that stand before a group of controls, or before the box of a widget. */
export function textBefore(box: Element): string {
  if (!box.matches(NATIVE)) {
    const name = nameOf(box, 'textbox');
    return name === box.id ? '' : name;
  }
  const before = box.previousSibling?.textContent?.trim() ? box.previousSibling : box.previousElementSibling;
  if (before && !(before instanceof Element && before.matches(FIELD)))
    return squeeze(before.textContent ?? '').slice(0, 80);
  return before || !box.parentElement ? '' : textBefore(box.parentElement);
}

const labelFor = (box: Element | undefined, root: Document | ShadowRoot): Element | null =>
  box?.id ? root.querySelector(`label[for="${CSS.escape(box.id)}"]`) : null;

/** What the page calls the custom element that wraps a field. A `label` names it only if it wraps no other. */
function labelOfHost(root: ShadowRoot): string {
  const { host } = root;
  const pointing = labelFor(host, host.getRootNode() as Document | ShadowRoot);
  const label = root.querySelectorAll(FIELD).length === 1 && (pointing || host.closest('label'));
  return host.getAttribute('label') ?? host.getAttribute('aria-label') ?? (label ? visibleText(label) : '');
}

export function labelOf(element: HTMLElement, kind: FieldKind, sent: Element | undefined, captions: Captions): string {
  if (sent instanceof HTMLSelectElement && hasOwnLabel(sent)) return nameOf(sent);
  const role =
    kind === 'checkbox' && element instanceof HTMLInputElement
      ? 'checkbox'
      : kind === 'checkbox'
        ? 'switch'
        : 'textbox';
  // A switch's own text is its state or its knob.
  if (hasOwnLabel(element) && !(sent instanceof HTMLSelectElement))
    return nameOf(element, role === 'switch' ? 'textbox' : role);
  const root = element.getRootNode() as Document | ShadowRoot;
  // A label cannot label a hidden input, a custom element or an editor, though pages point it at them.
  const boxes = [element, sent, ...wrappersOf(element)];
  const pointing = boxes.map((box) => labelFor(box, root)).find(Boolean);
  const stated = (pointing && visibleText(pointing)) || (root instanceof ShadowRoot && labelOfHost(root));
  if (stated) return stated;
  // An editor's label stands above its toolbar.
  const toolbar =
    element.isContentEditable && boxes.map((box) => box?.previousElementSibling).find((each) => each?.matches(TOOLBAR));
  if (toolbar) return textBefore(toolbar) || nameOf(element, role);
  const frame = sent instanceof HTMLSelectElement ? sent : frameOf(element);
  return (kind === 'combobox' && frame !== element && textBefore(frame)) || captionOf(element, role, captions);
}

export function titleOf(box: Element | null): string {
  const legend = box?.querySelector(':scope > legend');
  return (legend && squeeze(legend.textContent ?? '')) || (box && hasOwnLabel(box) ? nameOf(box, 'textbox') : '');
}

/** For a control with no label. The name that a snapshot gives it holds unless the layout says otherwise. */
function captionOf(control: Element, role: string, captions: Captions): string {
  const name = nameOf(control, role);
  if (!control.matches(NATIVE) || control.matches('[placeholder],[title]')) return name;
  const isBox = role !== 'textbox';
  const isNameless = name === control.getAttribute('name') || name === control.id || !hasWords(name);
  const { row, column } = captions.inTable(control);
  if (column && !hasWords(control.closest('td,th')?.textContent ?? '') && role === 'radio') return column;
  if (column && role !== 'radio') return `${row} ${column}`;
  return (
    captions.onUnusualSide(control, isBox, isNameless) ||
    (isNameless && role !== 'radio' && (row || wordsBefore(control))) ||
    name
  );
}

/** The words of one radio or box of a group. */
export function optionLabelOf(member: Element, captions: Captions): string {
  if (!(member instanceof HTMLInputElement)) return nameOf(member, 'button');
  if (hasOwnLabel(member)) return nameOf(member, 'radio');
  // In "Size: S ( ) M ( )" the first caption also holds the question.
  return captionOf(member, 'radio', captions).replace(/^[^:]+: /, '');
}
