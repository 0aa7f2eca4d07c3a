// What Node and the forms page script say to each other. An `id` names an element within one document.
import type { Obstacle } from '../browser/page-types.js';

/** How a field is set. `direct` has a value but no caret, as a native date or slider. */
export type FieldKind =
  'text' | 'direct' | 'calendar' | 'select' | 'radios' | 'checkboxes' | 'checkbox' | 'combobox' | 'slider' | 'file';

export interface Choice {
  /** For an option of a native select, its index. */
  id: number;
  text: string;
  value: string;
  /** The `name` of a box in a group. */
  name?: string;
  /** The label of its `optgroup`. */
  group?: string;
  isChosen: boolean;
  isDisabled: boolean;
}

export interface PageField {
  id: number;
  /** Other elements by whose ref the field may be named. */
  parts: number[];
  form: number;
  kind: FieldKind;
  /** What to call it, such as `email` or `richtext`. */
  type: string;
  label: string;
  name: string;
  htmlId: string;
  placeholder: string;
  /** The legend or heading that it stands under. */
  section: string;
  /** Unmarked words above it or at the start of its row, if they are neither its label nor its section. */
  group: string;
  /** It is a further box for the value that the field before it starts. */
  continues: boolean;
  maxLength?: number;
  autocomplete: string;
  isRequired: boolean;
  isDisabled: boolean;
  isReadOnly: boolean;
  isSecret: boolean;
  /** Its value came from memory. */
  isConcealed: boolean;
  isMultiple: boolean;
  /** A text field that may offer suggestions, though it does not say so in ARIA. */
  maySuggest: boolean;
  /** A list whose options are always on show. */
  isInline: boolean;
  /** The text, or the text of each choice made. Empty for an empty field. */
  values: string[];
  /** It shows a value while the hidden input behind it has none. */
  isHollow: boolean;
  /** It has no name, in a form that is sent by its fields' names. */
  isLeftOut: boolean;
  options?: Choice[];
  /** What the page says is wrong with it. */
  error?: string;
  /** Why the browser would not submit it. */
  violation?: string;
  /** Grows whenever someone works in the field. */
  edits: number;
}

export interface PageButton {
  id: number;
  text: string;
  /** It submits a `<form>` by itself. */
  isNative: boolean;
  isDisabled: boolean;
}

export interface PageForm {
  id: number;
  name: string;
  isNative: boolean;
  /** A search box, or a form in the page's header or footer. */
  isIncidental: boolean;
  buttons: PageButton[];
}

export interface PageMessage {
  text: string;
  /** `alert` is a message that its markup calls neither good nor bad. */
  tone: 'error' | 'alert' | 'success';
}

interface PageForms {
  url: string;
  forms: PageForm[];
  fields: PageField[];
  messages: PageMessage[];
}

export interface Popup {
  options: Choice[];
  isOpen: boolean;
  isMultiple: boolean;
  /** The input that filters the options. */
  search?: number;
  /** What the widget shows as chosen. */
  values: string[];
}

export interface FormsPageApi {
  read(): PageForms;
  /** The field that an element which is none stands for. */
  fieldWithin(id: number): number | undefined;
  /** Scrolls to a control and focuses it, unless it is gone, disabled or under another layer. */
  reach(id: number): Obstacle | { isReached: true };
  /** Replaces the text of an input by the browser's own editing command, so that its `input` event is a trusted one. */
  paste(id: number, text: string): Obstacle | object;
  blur(): void;
  /** The events of a click, for parts of a widget. Their effect is always read back. */
  press(id: number): void;
  /** False, with nothing changed, if the select no longer has these options. */
  selectOptions(id: number, options: Choice[]): boolean;
  /** Notes which lists and calendars are showing already, so that a widget's own can be told from them. */
  noteLists(): void;
  popup(id: number): Popup;
  /** Clicks through a date picker. `time` is HH:MM or empty. */
  pickDate(id: number, day: string, time: string): Promise<'picked' | 'unavailable' | 'no-calendar'>;
  sliderValue(id: number): number;
  /** Keeps the value of a field, or the choice in a group, out of snapshots, or shows it again. */
  conceal(ids: number[], isConcealed: boolean): void;
}
