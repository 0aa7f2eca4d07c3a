import {
  isChecked,
  isDisabled,
  isEditingHost,
  isReadOnly,
  isSecretField,
  isUsableThoughHidden,
  labelsOf,
  liveValue,
  optionText,
  roleOf,
} from '../../browser/page/names.js';
import { idOf, shared } from '../../browser/page/registry.js';
import { closest, deepQuery, focusedElement, isWithin, parentOf } from '../../browser/page/tree.js';
import { isVisible, squeeze, visibleText } from '../../browser/page/visibility.js';
import { bare } from '../../browser/same-text.js';
import type { Choice, FieldKind, PageField } from '../page-types.js';
import { Captions, continues, wordsBefore } from './captions.js';
import { labelOf, optionLabelOf, textBefore, titleOf } from './labels.js';
import { errorOf } from './messages.js';
import type { Owners } from './owners.js';
import { CHECKBOX, FIELD, NATIVE, RADIO } from './selectors.js';
import { backingOf, chosenIn, WIDGET, widgetValues } from './widgets.js';

const HEADING = 'h2,h3,h4,h5,h6,[role=heading]';
const PICKER = /flatpickr|date-?picker|calendar/i;
const SUGGESTER = /auto-?(?:complete|suggest)|typeahead/i;

/** Marks a select made of plain elements, which only the model has recognised as one. */
const adopted = new Set<HTMLElement>();
const edits = new WeakMap<EventTarget, number>();

/** A script that sets a field does not focus it first. A person does, and so do the tools that act on a page. */
function countEdit({ currentTarget }: Event): void {
  if (currentTarget instanceof Element && isWithin(focusedElement(), currentTarget))
    edits.set(currentTarget, (edits.get(currentTarget) ?? 0) + 1);
}

function editsOf(element: Element): number {
  for (const type of element.matches(WIDGET) ? ['focusin', 'input'] : ['input', 'change'])
    element.addEventListener(type, countEdit);
  return edits.get(element) ?? 0;
}

function isUsable(element: HTMLElement): boolean {
  if (element.matches('[contenteditable]') && !isEditingHost(element)) return false;
  if (element.matches('[aria-hidden=true]:is([tabindex="-1"],textarea)') || element.closest('[inert]')) return false;
  const outer = element.parentElement?.closest(`${WIDGET},[role=listbox],[role=radio],[role=checkbox],[role=switch]`);
  if (outer || (element.matches('[role=listbox]') && !element.matches('[tabindex]:not([tabindex="-1"])'))) return false;
  if (isVisible(element)) return true;
  // Widgets hide the true input and draw their own. Only these kinds are taken so: a hidden text field is a trap for robots.
  const isDrawnOver = element.matches(`${WIDGET},[type=file],[type=range],[type=checkbox],[type=radio]`);
  const parent = parentOf(element);
  if (element.matches('[type=file]') || (isDrawnOver && element.checkVisibility()))
    return parent !== null && isVisible(parent);
  return isUsableThoughHidden(element) && parent !== null && isVisible(parent);
}

function kindOf(element: HTMLElement): [kind: FieldKind, type: string] {
  if (element instanceof HTMLSelectElement) return ['select', 'select'];
  if (element.matches(CHECKBOX)) return ['checkbox', 'checkbox'];
  if (element.isContentEditable) return ['text', 'richtext'];
  if (!(element instanceof HTMLInputElement)) {
    if (element.matches('[role=slider]')) return ['slider', 'slider'];
    return element instanceof HTMLTextAreaElement ? ['text', 'textarea'] : ['combobox', 'combobox'];
  }
  const { type } = element;
  if (type === 'file') return ['file', type];
  if (/^(?:date|time|datetime-local|month|week|color|range)$/.test(type)) return ['direct', type];
  if (
    PICKER.test(
      `${element.className} ${element.previousElementSibling?.matches('[type=hidden]') && element.previousElementSibling.className}`,
    ) ||
    PICKER.test(element.parentElement?.getAttribute('class') ?? '')
  )
    return ['calendar', 'date'];
  return element.matches(WIDGET) ? ['combobox', 'combobox'] : ['text', type];
}

/** The element whose name a form sends: for a picker that shows a second, friendlier input, the hidden one before it. */
function sentElementOf(element: HTMLElement, kind: FieldKind): HTMLInputElement | HTMLSelectElement | undefined {
  const before = element.previousElementSibling;
  if (kind === 'calendar')
    return before instanceof HTMLInputElement && PICKER.test(before.className) && before.type === 'hidden'
      ? before
      : undefined;
  if (kind === 'combobox') return backingOf(element);
  if (kind !== 'text' || (element.getAttribute('autocomplete') !== 'off' && !SUGGESTER.test(element.className)))
    return undefined;
  // Beside a field that is sent itself, a hidden input is its own only if it is named after it, as `city_id` is after `city`.
  const backing = backingOf(element);
  const [stem = ''] =
    element
      .getAttribute('name')
      ?.toLowerCase()
      .match(/[a-z]+/) ?? [];
  return `${backing?.name} ${backing?.id}`.toLowerCase().includes(stem) ? backing : undefined;
}

const withoutMarks = (label: string): string => squeeze(label.replace(/[*:：\s]+$|^\s*\*/g, ''));

function valuesOf(element: HTMLElement, kind: FieldKind): string[] {
  if (element instanceof HTMLSelectElement) return chosenIn(element);
  if (kind === 'checkbox') return isChecked(element) ? ['checked'] : [];
  if (kind === 'file') return [...((element as HTMLInputElement).files ?? [])].map(({ name }) => name);
  if (kind === 'combobox') return widgetValues(element);
  return [kind === 'slider' ? (element.getAttribute('aria-valuenow') ?? '') : liveValue(element)].filter(Boolean);
}

const optionsOf = (select: HTMLSelectElement): Choice[] =>
  [...select.options].map((option) => ({
    id: option.index,
    text: optionText(option),
    value: option.value,
    group: option.closest('optgroup')?.label,
    isChosen: option.selected,
    isDisabled: option.matches(':disabled'),
  }));

function violationOf(element: Element | undefined): string | undefined {
  const { form, willValidate, validationMessage } = (element ?? {}) as HTMLInputElement;
  return (form && !form.hasAttribute('novalidate') && willValidate && validationMessage) || undefined;
}

/** A form that the browser sends leaves out a control with no name, unless a hidden input stands in for it. */
function isLeftOut(element: Element, values: readonly string[]): boolean {
  const { form: owner, name, value } = element as HTMLInputElement;
  const form = owner ?? element.closest('form');
  if (!element.matches(NATIVE) || (name && owner) || !form?.matches('[action],[method=post i]')) return false;
  if (element.matches(CHECKBOX) && backingOf(element)) return false;
  const held = [value, ...values].map(bare);
  const hidden = form.querySelectorAll<HTMLInputElement>('input[type=hidden]');
  return form.querySelector('[name]') !== null && ![...hidden].some((input) => held.includes(bare(input.value)));
}

interface Place {
  form: number;
  section: string;
  captions: Captions;
}

function describeField(element: HTMLElement, { form, section, captions }: Place): PageField {
  const [kind, type] = kindOf(element);
  const sent = sentElementOf(element, kind);
  const select = [element, sent].find((each) => each instanceof HTMLSelectElement);
  const values = valuesOf(element, kind);
  const label = labelOf(element, kind, sent, captions);
  const group = withoutMarks(captions.inTable(element).row || captions.ofGroup(element));
  const { maxLength } = element as HTMLInputElement;
  const maySuggest =
    kind === 'text' &&
    (sent?.value === '' || SUGGESTER.test(`${element.className} ${element.parentElement?.className}`));
  return {
    id: idOf(element),
    parts: [sent, ...labelsOf(element), ...element.querySelectorAll('input,textarea')].flatMap((part) =>
      part ? idOf(part) : [],
    ),
    form,
    kind,
    type,
    label: withoutMarks(label),
    name: element.getAttribute('name') ?? sent?.name ?? '',
    htmlId: sent?.id || element.id,
    placeholder: element.getAttribute('placeholder') ?? element.dataset.placeholder ?? '',
    section,
    group: [section, ...values].includes(group) || withoutMarks(label).startsWith(group) ? '' : group,
    continues: false,
    maxLength: maxLength > 0 ? maxLength : undefined,
    autocomplete: element.getAttribute('autocomplete') ?? '',
    isRequired:
      [element, sent].some((each) => each?.matches('[required],[aria-required=true]')) || /\*[\s:]*$/.test(label),
    isDisabled: isDisabled(element),
    isReadOnly: isReadOnly(element),
    isSecret: !shared.concealed.has(element) && isSecretField(element),
    isConcealed: shared.concealed.has(element),
    isMultiple: [element, sent].some((each) => each?.matches('[multiple],[aria-multiselectable=true]')),
    maySuggest,
    isInline: element.matches('[role=listbox]'),
    values,
    isHollow: values.length > 0 && sent?.value === '',
    isLeftOut: sent === undefined && kind !== 'combobox' && kind !== 'calendar' && isLeftOut(element, values),
    options: select && optionsOf(select),
    error: errorOf(element),
    violation: violationOf(element) ?? violationOf(sent),
    edits: editsOf(element),
  };
}

const groupBoxOf = (element: Element): Element | null =>
  closest(element, (each) => each.matches('fieldset,[role=radiogroup],[role=group]'));

function describeGroup(members: HTMLElement[], place: Place): PageField {
  const first = members[0] as HTMLElement;
  const box = groupBoxOf(first);
  const isOwnBox = box && deepQuery(FIELD, box).every((each) => members.includes(each) || !isUsable(each));
  const common = closest(first, (each) => members.every((member) => isWithin(member, each)));
  const firstItem = closest(first, (each) => parentOf(each) === common) ?? first;
  const single = describeField(first, place);
  const options = members.map((member) => ({
    id: idOf(member),
    text: optionLabelOf(member, place.captions),
    value: member.getAttribute('value') ?? '',
    name: member.getAttribute('name') ?? undefined,
    isChosen: isChecked(member),
    isDisabled: isDisabled(member),
  }));
  const before = textBefore(firstItem);
  // Where each label stands before its radio, those words are the first option's.
  const question = before === options[0]?.text && common ? wordsBefore(common) : before;
  const label = (isOwnBox && titleOf(box)) || question || titleOf(box) || single.name;
  const kind = first.matches(RADIO) ? 'radios' : 'checkboxes';
  return {
    ...single,
    parts: [],
    kind,
    type: kind,
    label: withoutMarks(label.replace(`: ${options[0]?.text}`, '')),
    group: label.startsWith(single.group) ? '' : single.group,
    name: options.every(({ name }) => name === single.name) ? single.name : '',
    htmlId: isOwnBox ? box.id : '',
    isRequired: members.some((member) => member.matches('[required]')) || box?.ariaRequired === 'true',
    isDisabled: options.every((option) => option.isDisabled),
    isMultiple: kind === 'checkboxes',
    values: options.filter(({ isChosen }) => isChosen).map(({ text }) => text),
    options,
    violation: members.map(violationOf).find(Boolean),
    edits: members.reduce((sum, member) => sum + editsOf(member), 0),
  };
}

/** What the radios or checkboxes of one group have in common. */
function groupKeyOf(element: HTMLElement, form: number): unknown {
  const name = element.getAttribute('name');
  if (element.matches(RADIO)) return name ? `${form} radio ${name}` : (groupBoxOf(element) ?? parentOf(element));
  if (!element.matches(CHECKBOX)) return element;
  const box = groupBoxOf(element);
  if (box && deepQuery(NATIVE, box).every((each) => each.matches(CHECKBOX)) && !box.querySelector('[required]'))
    return box;
  return name ? `${form} checkbox ${name}` : element;
}

/** The one field that a wrapper or label holds. An element with none, and that is no button or link, is taken for a select. */
export function fieldWithin(element: HTMLElement): HTMLElement | undefined {
  const inner = deepQuery(FIELD, element).filter(isUsable);
  if (inner.length > 0 || roleOf(element) || element.matches(`form,${HEADING},h1`))
    return inner.length === 1 ? inner[0] : undefined;
  adopted.add(element);
  return element;
}

export function readFields(owners: Owners): PageField[] {
  const groups = new Map<unknown, { members: HTMLElement[]; form: number; section: string }>();
  let heading: HTMLElement | undefined;
  for (const element of [...deepQuery(`${FIELD},${HEADING}`), ...adopted]) {
    if (element.matches(HEADING)) {
      if (element.checkVisibility()) heading = element;
    } else if (isUsable(element)) {
      const form = owners.ownerOf(element);
      const key = groupKeyOf(element, form);
      // A heading that stands in some other part of the page says nothing of this field.
      const isUnder = heading && isWithin(element, parentOf(heading) ?? heading);
      const section = titleOf(groupBoxOf(element)) || (isUnder && heading ? visibleText(heading, 80) : '');
      groups.set(key, groups.get(key) ?? { members: [], form, section });
      groups.get(key)?.members.push(element);
    }
  }
  const captions = new Captions();
  let run: { head: PageField; last: HTMLElement; count: number } | undefined;
  return [...groups.values()].map(({ members, form, section }) => {
    const first = members[0] as HTMLElement;
    const place = { form, section, captions };
    const field =
      members.length > 1 || first.matches(RADIO) ? describeGroup(members, place) : describeField(first, place);
    if (!run || !continues(first, run.last)) {
      run = { head: field, last: first, count: 1 };
      return field;
    }
    run = { head: run.head, last: first, count: run.count + 1 };
    const label = field.placeholder ? field.label : `${run.head.label} (${run.count})`;
    return { ...field, label, group: run.head.group || (field.placeholder && field.group), continues: true };
  });
}
