import type { Knowledge } from '../../engines/forms/facts.js';
import { type Field, type Form, placeOf, refOfButton } from '../../engines/forms/reading.js';
import { submitButtons } from '../../engines/forms/submit.js';
import { listChoices, quote } from '../../engines/forms/values.js';

interface LineOptions {
  knowledge?: Knowledge;
  /** Lists every option. */
  isWhole?: boolean;
}

const MAX_OTHER_BUTTONS = 4;
const MAX_VALUE_CHARS = 200;
/** The default of `min_confidence`. */
const SURE = 0.55;

function shownValue({ kind, values, isSecret, isConcealed }: Field): string {
  if (values.length === 0) return '';
  if (kind === 'checkbox') return 'checked';
  return isSecret || isConcealed ? 'filled' : `= ${quote(values.join(', '), MAX_VALUE_CHARS)}`;
}

/** `e4 select "Country" = "France" required options: France | Japan` */
export function fieldLine(field: Field, { knowledge, isWhole }: LineOptions = {}): string {
  const { ref, type, label, kind, options } = field;
  const suggestion = knowledge?.suggestions.get(field);
  const offered =
    // Among the others, the redacted option would show itself.
    !field.isConcealed &&
    options &&
    listChoices(
      options.filter(({ value }) => value !== '' || kind === 'radios' || kind === 'checkboxes'),
      isWhole ? Number.POSITIVE_INFINITY : undefined,
    );
  const parts = [
    `${ref} ${type} ${quote(label)}`,
    shownValue(field),
    field.isRequired && 'required',
    field.isMultiple && kind !== 'checkboxes' && 'multiple',
    field.isDisabled && 'disabled',
    field.isReadOnly && kind === 'text' && 'readonly',
    suggestion && `${suggestion.confidence >= SURE ? 'memory' : 'perhaps'}: {{fact:${suggestion.fact.key}}}`,
    offered && `options: ${offered}`,
    field.error && `error: ${field.error}`,
  ];
  return parts.filter(Boolean).join(' ');
}

/** For a field that is about to be filled by its label, which needs a ref only if that label is not its own. */
export function briefLine(field: Field, { fields }: Form): string {
  const line = fieldLine(field);
  const isUnique = field.label !== '' && fields.every((other) => other === field || other.label !== field.label);
  return isUnique ? line.replace(/^e\d+ (?:text |select |radios )?/, '') : line;
}

export function buttonLines(form: Form): string[] {
  const submits = submitButtons(form);
  const others = form.buttons.filter((button) => !submits.includes(button));
  const buttons = [...submits, ...others.slice(0, MAX_OTHER_BUTTONS)].map(
    (button) =>
      `${refOfButton(button)} ${submits.includes(button) ? 'submit' : 'button'} ${quote(button.text)}${button.isDisabled ? ' disabled' : ''}`,
  );
  const more = others.length - MAX_OTHER_BUTTONS;
  return more > 0 ? [...buttons, `and ${more} more buttons`] : buttons;
}

export function formLines(form: Form, options: LineOptions = {}): string[] {
  const places = form.fields.map(placeOf);
  const fields = form.fields.flatMap((field, index) => {
    const place = places[index] ?? '';
    const isNewPlace = place !== field.label && place !== '' && place !== places[index - 1];
    return [...(isNewPlace ? [`${quote(place)}:`] : []), fieldLine(field, options)];
  });
  return [
    `${form.ref} form${form.name ? ` ${quote(form.name)}` : ''}`,
    ...fields,
    ...buttonLines(form),
    ...(options.knowledge?.errors.map((text) => `past error: ${text}`) ?? []),
  ];
}
