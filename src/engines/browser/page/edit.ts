import type { Field, Obstacle } from '../page-types.js';
import { isDisabled, isReadOnly, isSecretField, isUsableThoughHidden, liveValue, nameOf, optionText } from './names.js';
import { coveredBy, layerOf, pointOn } from './pointer.js';
import { elementOf } from './registry.js';
import { deepQuery, focusedElement, isWithin } from './tree.js';
import { squeeze } from './visibility.js';

const FIELDS = 'input:not([type=hidden]),textarea,select,[contenteditable]:not([contenteditable=false])';

/** The element itself, or the one field that a label or a widget stands for. */
export function fieldOf(id: number): HTMLElement | undefined {
  const element = elementOf(id);
  if (!element || element.matches(FIELDS) || element.isContentEditable) return element;
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  const inner = deepQuery(FIELDS, element);
  return inner.length === 1 ? inner[0] : element;
}

function entryOf(field: HTMLElement): Field['entry'] | undefined {
  if (field instanceof HTMLSelectElement) return 'select';
  if (!(field instanceof HTMLInputElement))
    return field instanceof HTMLTextAreaElement || field.isContentEditable ? 'keys' : undefined;
  if (field.type === 'file') return 'file';
  if (/^(?:date|time|datetime-local|month|week|color|range)$/.test(field.type)) return 'direct';
  return /^(?:checkbox|radio|button|submit|reset|image)$/.test(field.type) ? undefined : 'keys';
}

const signatureOf = (field: Element): string => `${field.localName} ${field.getAttribute('name')} ${nameOf(field)}`;

let lastEntered: { id: number; signature: string } | undefined;

/** What a field holds, or the field that the page has drawn in its place. Null if there is neither. */
export function fieldValue(id: number): string | null {
  const isLike = (other: Element): boolean => lastEntered?.id === id && signatureOf(other) === lastEntered.signature;
  const own = fieldOf(id);
  const [field, rival] = own ? [own] : deepQuery(FIELDS).filter(isLike);
  return field && !rival ? liveValue(field) : null;
}

export function enterField(id: number): Obstacle | Field {
  const field = fieldOf(id);
  if (!field) return { problem: 'gone' };
  const entry = entryOf(field);
  if (!entry) return { problem: 'not-editable' };
  if (isDisabled(field)) return { problem: 'disabled' };
  if (isReadOnly(field)) return { problem: 'readonly' };
  const type = field.isContentEditable ? 'richtext' : (field as HTMLInputElement).type;
  const found = { entry, type, isSecret: isSecretField(field), value: liveValue(field) };
  lastEntered = { id, signature: signatureOf(field) };
  if (entry === 'file') return found;
  if (!field.checkVisibility({ visibilityProperty: true }) && !isUsableThoughHidden(field))
    return { problem: 'hidden' };
  if (!('x' in pointOn(field))) field.scrollIntoView({ block: 'center', behavior: 'instant' });
  const point = pointOn(field);
  // A widget's own placeholder may lie over its input. Only another layer is in the way.
  const layer = 'cover' in point && point.cover && layerOf(point.cover);
  if (layer && !isWithin(field, layer)) return coveredBy(layer);
  field.focus({ preventScroll: true });
  if (!isWithin(focusedElement(), field) && !isWithin(field, focusedElement() ?? field)) return { problem: 'hidden' };
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else if (entry === 'keys') getSelection()?.selectAllChildren(field);
  return focusedElement() === document.body && field !== document.body ? { problem: 'hidden' } : found;
}

function announce(field: HTMLElement): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** A framework's wrapper around `value` lives in the page's world, so from here this is the native setter. */
export function setValue(id: number, value: string): boolean {
  const field = fieldOf(id) as HTMLInputElement | undefined;
  if (!field) return false;
  const before = field.value;
  field.value = value;
  const isTaken =
    field.value.toLowerCase() === value.toLowerCase() || (field.type === 'datetime-local' && field.value !== '');
  if (isTaken) announce(field);
  else field.value = before;
  return isTaken;
}

export function choose(id: number, wanted: string): { chosen: string } | { options: string[] } {
  const select = fieldOf(id) as HTMLSelectElement;
  const options = [...select.options].filter((option) => !option.matches(':disabled'));
  const listed = (option: HTMLOptionElement): string =>
    option.parentElement instanceof HTMLOptGroupElement
      ? `${option.parentElement.label}: ${optionText(option)}`
      : optionText(option);
  const find = (text: string): HTMLOptionElement | undefined => {
    const tests: ((option: HTMLOptionElement) => boolean)[] = [
      (option) => optionText(option) === squeeze(text),
      (option) =>
        [optionText(option), listed(option)].some((each) => each.toLowerCase() === squeeze(text).toLowerCase()),
      (option) => option.value === text,
    ];
    const [first, ...others] = tests.map((test) => options.filter(test)).find(({ length }) => length > 0) ?? [];
    return first && others.every((other) => other.value === first.value || listed(other) === listed(first))
      ? first
      : undefined;
  };
  const whole = find(wanted);
  const picked = whole || !select.multiple ? [whole] : wanted.split(',').map(find);
  if (picked.includes(undefined)) return { options: options.map(listed) };
  if (select.multiple) for (const option of select.options) option.selected = picked.includes(option);
  else select.selectedIndex = whole?.index ?? -1;
  const chosen = liveValue(select);
  announce(select);
  return { chosen };
}
