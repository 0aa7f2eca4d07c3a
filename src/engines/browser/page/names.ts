import { shared } from './registry.js';
import { closest } from './tree.js';
import { isVisible, squeeze, visibleText } from './visibility.js';

const CONTROL_ROLES = new Set(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox textbox searchbox slider spinbutton treeitem'.split(
    ' ',
  ),
);

const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
  file: 'file',
};

export const FIELD_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'spinbutton', 'slider', 'file', 'listbox']);

export const isEditingHost = (element: Element): boolean =>
  (element as HTMLElement).isContentEditable === true &&
  !element.parentElement?.isContentEditable &&
  element !== document.documentElement;

/** The role of an element that is a control by its tag or its `role`. */
export function roleOf(element: Element, stated = element.getAttribute('role')): string | undefined {
  if (stated && CONTROL_ROLES.has(stated)) return stated;
  switch (element.localName) {
    case 'a':
      return element.hasAttribute('href') ? 'link' : undefined;
    case 'button':
    case 'summary':
      return 'button';
    case 'input':
      return INPUT_ROLES[(element as HTMLInputElement).type] ?? 'textbox';
    case 'select':
      return (element as HTMLSelectElement).multiple ? 'listbox' : 'combobox';
    case 'textarea':
      return 'textbox';
    case 'body':
      return document.designMode === 'on' || isEditingHost(element) ? 'textbox' : undefined;
    default:
      return element.hasAttribute('contenteditable') && isEditingHost(element) ? 'textbox' : undefined;
  }
}

export const labelsOf = (element: Element): HTMLLabelElement[] => [...((element as HTMLInputElement).labels ?? [])];

function labelledBy(element: Element): string {
  const root = element.getRootNode() as Document | ShadowRoot;
  const labels = (element.getAttribute('aria-labelledby')?.split(/\s+/) ?? []).map((id) => root.getElementById(id));
  return squeeze(
    labels.map((label) => (label && label !== element ? visibleText(label) || label.textContent : '')).join(' '),
  );
}

/** The words just before a field that has no label, or just after a box that has none. */
function neighbouringText(element: Element, isAfter: boolean): string {
  let inner: Element | null = element;
  for (let depth = 0; inner && depth < 3; depth++, inner = inner.parentElement) {
    const step = (node: Node): Node | null => (isAfter ? node.nextSibling : node.previousSibling);
    for (let node = step(inner); node; node = step(node)) {
      if (node instanceof Element && node.matches('input,select,textarea,button,:has(input,select,textarea,button)'))
        return '';
      const text =
        node instanceof Element ? isVisible(node) && visibleText(node) : node instanceof Text && squeeze(node.data);
      if (text) return text.length <= 60 ? text : '';
    }
  }
  return '';
}

const ICON_CLASS =
  /(?:^|\s)(?:icon|fa|bi|mdi|lucide|glyphicon|btn(?=-close))-(?!solid|regular|only|button|lg|sm|fw)([a-z][a-z-]+)/;

/** The name that an icon set gives the picture, such as `trash`. */
const iconOf = (element: Element): string | undefined =>
  [element, ...element.querySelectorAll('svg,i,span')]
    .map((each) => ICON_CLASS.exec(each.getAttribute('class') ?? '')?.[1])
    .find(Boolean);

/** What a control with no words may be called: an icon's label, text for screen readers, or a word of its markup. */
function lastResort(element: Element): string {
  const labelled = element.querySelector('[aria-label],[title]');
  const forScreenReaders = squeeze(element.querySelector('style,script') ? '' : (element.textContent ?? ''));
  return (
    labelled?.getAttribute('aria-label') ||
    labelled?.getAttribute('title') ||
    (forScreenReaders.length <= 40 ? forScreenReaders : '') ||
    element.getAttribute('name') ||
    iconOf(element) ||
    element.id
  );
}

/** The name by which a person knows a control. */
export function nameOf(element: Element, role = roleOf(element)): string {
  const attribute = (name: string): string => squeeze(element.getAttribute(name) ?? '');
  const stated = (element.hasAttribute('aria-labelledby') && labelledBy(element)) || attribute('aria-label');
  if (element instanceof HTMLInputElement && role === 'button')
    return (
      stated ||
      squeeze(element.value) ||
      attribute('alt') ||
      attribute('title') ||
      (element.type === 'reset' ? 'Reset' : 'Submit')
    );
  const isField = element instanceof HTMLInputElement || FIELD_ROLES.has(role ?? '');
  if (!isField) {
    const shown = visibleText(element);
    // People name a link by the words they see, which a label may leave out.
    if (stated)
      return shown.length > 2 && !stated.toLowerCase().includes(shown.toLowerCase()) ? `${shown} (${stated})` : stated;
    if (shown) return shown;
  }
  const label =
    stated || squeeze([...new Set(labelsOf(element).map((each) => visibleText(each) || each.textContent))].join(' '));
  if (!isField) return label || attribute('title') || lastResort(element);
  return (
    label ||
    attribute('placeholder') ||
    attribute('aria-placeholder') ||
    attribute('title') ||
    neighbouringText(element, role === 'checkbox' || role === 'radio') ||
    attribute('name') ||
    element.id
  );
}

const SECRET_NAME = /^(?:(?:card|cc)[-_]?(?:number|num|no)|(?:card[-_]?)?(?:cvv|cvc|csc)2?)$/i;

/** Whether the field's value must never be shown. A password stays one when the page unmasks it. */
export function isSecretField(element: Element): boolean {
  if (!(element instanceof HTMLInputElement)) return false;
  const isMasked = /disc|circle|square/.test(getComputedStyle(element).getPropertyValue('-webkit-text-security'));
  const isNamedSo =
    /password|cc-number|cc-csc|one-time-code/.test(element.autocomplete) || SECRET_NAME.test(element.name);
  if (isMasked || isNamedSo || element.type === 'password') shared.secretFields.add(element);
  return shared.secretFields.has(element);
}

export const optionText = (option: HTMLOptionElement): string => squeeze(option.label || option.text);

/** What a field holds now, read in the way of its kind. */
export function liveValue(element: Element): string {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map(optionText).join(', ');
  if (element instanceof HTMLInputElement && element.type === 'file')
    return [...(element.files ?? [])].map(({ name }) => name).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return element.value;
  // biome-ignore lint/performance/useDomNodeTextContent: only innerText keeps an editor's line breaks
  if ((element as HTMLElement).isContentEditable) return (element as HTMLElement).innerText.trim();
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? visibleText(element);
}

export const isDisabled = (element: Element): boolean =>
  element.matches(':disabled') || closest(element, (each) => each.getAttribute('aria-disabled') === 'true') !== null;

export const isReadOnly = (element: Element): boolean =>
  (element as HTMLInputElement).readOnly === true || element.getAttribute('aria-readonly') === 'true';

export const isChecked = (element: Element): boolean =>
  element instanceof HTMLInputElement ? element.checked : element.getAttribute('aria-checked') === 'true';

export const isInvalid = (element: Element): boolean => element.matches('[aria-invalid=true],:user-invalid');

const PLAIN_TYPES = /^(?:text|search|number|range|file|checkbox|radio|button|submit|reset|image|email|tel|url)$/;

const LINK_STATES = '[aria-current],[aria-expanded],[aria-selected],[aria-pressed],[aria-disabled],.active,.selected';

export function stateOf(element: Element, role: string): string {
  if (role === 'link' && !element.matches(LINK_STATES)) return '';
  const has = (name: string): boolean => element.getAttribute(name) === 'true';
  const expanded =
    element.localName === 'summary'
      ? String(element.parentElement?.hasAttribute('open'))
      : element.getAttribute('aria-expanded');
  const input = element instanceof HTMLInputElement ? element : undefined;
  return [
    input && !PLAIN_TYPES.test(input.type) && input.type,
    input?.value && isSecretField(input) && 'filled',
    input?.indeterminate || element.getAttribute('aria-checked') === 'mixed'
      ? 'mixed'
      : isChecked(element) && 'checked',
    // Many pages mark a chosen tab or chip by its class alone.
    element.matches('[aria-selected=true],.selected:not([aria-selected])') && 'selected',
    element.matches(
      '[aria-current]:not([aria-current=false],[aria-current=""]),.active:not(input,[aria-selected],[aria-pressed])',
    ) && 'current',
    has('aria-pressed') && 'pressed',
    expanded === 'true' ? 'expanded' : expanded === 'false' && 'collapsed',
    (element.matches(':disabled') || has('aria-disabled')) && 'disabled',
    isReadOnly(element) && 'readonly',
    ((element as HTMLInputElement).required || has('aria-required')) && 'required',
    isInvalid(element) && 'invalid',
  ]
    .filter(Boolean)
    .join(' ');
}

/** A styled checkbox, slider or file field is often hidden itself, and is used through its label. */
export function isUsableThoughHidden(element: Element): boolean {
  if (!(element instanceof HTMLInputElement || element instanceof HTMLSelectElement)) return false;
  if (element instanceof HTMLInputElement && !/^(?:checkbox|radio|file|range)$/.test(element.type)) return false;
  const { width, height } = element.getBoundingClientRect();
  const liesOverItsLook = width > 4 && height > 4 && element.checkVisibility({ visibilityProperty: true });
  return liesOverItsLook || (element instanceof HTMLInputElement && labelsOf(element).some(isVisible));
}
