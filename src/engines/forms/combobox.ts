// Chooses in a select that the page draws itself, by opening it, searching it and clicking an option.
import { act } from '../browser/action.js';
import { click, fill, press, unlessObstacle } from '../browser/input.js';
import type { Choice, Popup } from './page-types.js';
import { type Field, FORMS } from './reading.js';
import { choiceProblem, findChoices, quote } from './values.js';

export interface Picked {
  /** What the widget shows now that it has taken the choice. */
  shown?: string[];
  problem?: string;
  /** No option fits, and the text was left in the input. */
  isFreeText?: boolean;
}

/** Some widgets show several choices as one text. */
const piecesOf = (values: readonly string[]): string[] => values.flatMap((value) => [value, ...value.split(', ')]);

const asChoices = (texts: readonly string[]): Choice[] =>
  texts.map((text, id) => ({ id, text, value: '', isChosen: true, isDisabled: false }));

export class Combobox {
  private popup: Popup = { options: [], isOpen: false, isMultiple: false, values: [] };

  constructor(private readonly field: Field) {}

  async set(wanted: readonly string[], isList: boolean): Promise<Picked> {
    const { field } = this;
    await field.frame.call(FORMS, 'noteLists');
    await this.open();
    const isMultiple = isList || field.isMultiple || this.popup.isMultiple;
    if (isMultiple || wanted.length === 0) await this.removeOthers(wanted);
    const taken: string[] = [];
    let failure: Picked | undefined;
    for (const text of wanted) {
      const kept = isMultiple && findChoices(asChoices(piecesOf(this.popup.values)), text, { isExact: true })[0]?.text;
      const picked = kept || (await this.pick(text, isMultiple));
      if (typeof picked === 'string') taken.push(picked);
      else failure ??= picked;
    }
    await this.close(failure?.isFreeText);
    return failure ?? this.verdict(taken, isMultiple);
  }

  /** Does one thing to the widget, waits for what follows and looks at it again. */
  private async step(input: () => Promise<unknown>): Promise<void> {
    const { frame, id } = this.field;
    await act(frame.tab, input);
    if (!frame.isGone) this.popup = await frame.call(FORMS, 'popup', id);
  }

  private async open(): Promise<void> {
    const { frame, id, kind } = this.field;
    await this.step(async () => unlessObstacle(await frame.call(FORMS, 'reach', id), this.field));
    if (!this.popup.isOpen && kind === 'combobox') await this.step(() => frame.call(FORMS, 'press', id));
    if (!this.popup.isOpen && this.popup.search === undefined) await this.step(() => click(this.field));
  }

  private async removeOthers(wanted: readonly string[]): Promise<void> {
    const { frame } = this.field;
    const isOther = (options: readonly Choice[], option: Choice): boolean =>
      !wanted.some((text) => findChoices(options, text).includes(option));
    const others = (): string[] => {
      const shown = asChoices(this.popup.values);
      return shown.filter((option) => isOther(shown, option)).map(({ text }) => text);
    };
    for (let left = this.popup.options.length; left > 0; left--) {
      const { options, values } = this.popup;
      const chosen = options.find((option) => piecesOf(values).includes(option.text) && isOther(options, option));
      if (!chosen) break;
      await this.step(() => frame.call(FORMS, 'press', chosen.id));
      if (!this.popup.isOpen) await this.open();
      if (this.popup.values.join() === values.join()) break;
    }
    // Lists that leave out what is chosen give it up, last first, to Backspace.
    for (
      let left = this.popup.values.length;
      left > 0 && others().length > 0 && this.popup.search !== undefined;
      left--
    )
      await this.search('');
  }

  private search(text: string): Promise<void> {
    return this.step(() => fill({ frame: this.field.frame, id: this.popup.search ?? this.field.id }, text));
  }

  /** Resolves to the text of the option that was clicked, or to why none was. */
  private async pick(text: string, isMultiple: boolean): Promise<string | Picked> {
    const { frame, options: behind = [] } = this.field;
    if (!this.popup.isOpen && isMultiple) await this.open();
    // The hidden select knows the text for a value such as "GB".
    const wanted = findChoices(behind, text, { isExact: true })[0]?.text ?? text;
    const offered = this.popup.options;
    const isSearched = findChoices(offered, wanted, { isExact: true }).length === 0 && this.popup.search !== undefined;
    if (isSearched) await this.search(wanted);
    const { options } = this.popup;
    const found = findChoices(options, wanted);
    const problem = choiceProblem(options.some(({ isDisabled }) => !isDisabled) ? options : offered, found, wanted);
    const [option] = found;
    if (problem || !option) return { problem, isFreeText: isSearched && found.length === 0 && !isMultiple };
    await this.step(() => frame.call(FORMS, 'press', option.id));
    const isIgnored = (): boolean => !isMultiple && isSearched && this.popup.options.some(({ id }) => id === option.id);
    if (isIgnored()) await this.step(() => click({ frame, id: option.id }));
    return isIgnored() ? { problem: `it did not take the option ${quote(option.text)}` } : option.text;
  }

  private async close(keepsText = false): Promise<void> {
    const { frame } = this.field;
    const blur = (): Promise<void> => this.step(() => frame.call(FORMS, 'blur'));
    // Escape empties some inputs, and with no list open it would close the dialog around the form.
    if (keepsText) await blur();
    if (this.popup.isOpen && !this.field.isInline) await this.step(() => press(frame.tab, 'Escape'));
    if (!keepsText) await blur();
  }

  private verdict(taken: readonly string[], isMultiple: boolean): Picked {
    const shown = this.popup.values;
    const text = shown.join(', ');
    const isSame = taken.every((each) => piecesOf(shown).includes(each)) && text.length === taken.join(', ').length;
    // An option may say more than the closed widget does, or less. Then the change itself is the proof.
    const [option = ''] = taken;
    const hasChanged = text !== '' && text !== this.field.values.join(', ');
    const isAlike =
      !isMultiple && hasChanged && (option.includes(text) || (shown.length === 1 && text.includes(option)));
    if (isSame || isAlike || (!isMultiple && shown.join(' ') === option)) return { shown };
    return { problem: text ? `it shows ${quote(text)}` : 'it stays empty' };
  }
}
