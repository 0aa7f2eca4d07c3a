// Which form a field belongs to, with or without a <form>, and which buttons that form has.
import { isDisabled, nameOf } from '../../browser/page/names.js';
import { idOf } from '../../browser/page/registry.js';
import { closest, deepQuery, parentOf } from '../../browser/page/tree.js';
import { isVisible, squeeze } from '../../browser/page/visibility.js';
import type { PageButton, PageForm } from '../page-types.js';
import { GOES_ON, SENDS } from '../wording.js';
import { WIDGET } from './widgets.js';

const PRESSABLE =
  'button,input[type=submit],input[type=button],input[type=image],[role=button],a[class*=btn],a[class*=button]';
const BUTTON = `:is(${PRESSABLE}):not(${WIDGET},[role=checkbox],[role=switch],[role=radio])`;
export const TOOLBAR = '[role=toolbar],[class*=toolbar i]';
const BOUNDARY = 'body,dialog,header,nav,footer,aside,[role=dialog],[role=form],[role=search]';

interface Button extends PageButton {
  element: HTMLElement;
  form: Element | null;
}

const nativeFormOf = (element: Element): Element | null =>
  (element as HTMLInputElement).form ?? closest(element, (each) => each instanceof HTMLFormElement);

const isFormattingButton = (button: Element): boolean =>
  button instanceof HTMLButtonElement && button.closest(TOOLBAR) !== null && !button.textContent?.trim();

const looksLikeSubmit = ({ text, isNative }: Button): boolean => isNative || SENDS.test(text) || GOES_ON.test(text);

/** Made anew for each reading of the page. */
export class Owners {
  private readonly buttons: Button[];
  /** For a <form> its own buttons, and for any other element those within it that belong to no form. */
  private readonly buttonsIn = new Map<Element | null, Button[]>();
  private readonly holdingSubmit = new Set<Element>();
  private readonly found = new Set<Element>();

  constructor() {
    this.buttons = deepQuery(BUTTON)
      .filter((element) => isVisible(element) && !isFormattingButton(element))
      .map((element) => {
        const { type, form } = element as HTMLInputElement;
        const isNative = Boolean(form) && (type === 'submit' || type === 'image');
        return {
          element,
          form: nativeFormOf(element),
          id: idOf(element),
          text: nameOf(element, 'button'),
          isNative,
          isDisabled: isDisabled(element),
        };
      });
    for (const button of this.buttons) {
      const isLooseSubmit = !button.form && looksLikeSubmit(button);
      for (let outer = button.form ?? parentOf(button.element); outer; outer = button.form ? null : parentOf(outer)) {
        if (!this.buttonsIn.get(outer)?.push(button)) this.buttonsIn.set(outer, [button]);
        if (isLooseSubmit) this.holdingSubmit.add(outer);
      }
    }
  }

  /** Without a <form>, a field belongs to the smallest part of the page that also holds a button which sends. */
  ownerOf(field: Element): number {
    const owner =
      nativeFormOf(field) ??
      closest(field, (each) => this.holdingSubmit.has(each) || each.matches(BOUNDARY)) ??
      document.documentElement;
    this.found.add(owner);
    return idOf(owner);
  }

  /** The forms of all fields seen, and those with only a button, such as the last step of a wizard. */
  forms(): PageForm[] {
    const taken = new Set([...this.found].flatMap((owner) => this.buttonsOf(owner)));
    for (const button of this.buttons.filter(looksLikeSubmit)) {
      if (!taken.has(button)) this.ownerOf(button.element);
    }
    return [...this.found].map((owner) => ({
      id: idOf(owner),
      name: squeeze(owner.getAttribute('aria-label') ?? owner.getAttribute('name') ?? owner.getAttribute('id') ?? ''),
      isNative: owner instanceof HTMLFormElement,
      isIncidental: closest(owner, (each) => each.matches('header,nav,footer,search,[role=search]')) !== null,
      buttons: this.buttonsOf(owner).map(({ element, form, ...button }) => button),
    }));
  }

  private buttonsOf(owner: Element): Button[] {
    const own = this.buttonsIn.get(owner) ?? [];
    if (!(owner instanceof HTMLFormElement) || own.some(looksLikeSubmit)) return own;
    // As in a dialog, whose buttons stand below its form.
    const around = closest(owner, (each) => this.holdingSubmit.has(each) || each.matches(BOUNDARY));
    return [...own, ...(this.buttonsIn.get(around) ?? []).filter(looksLikeSubmit)];
  }
}
