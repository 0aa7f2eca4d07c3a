// For each kind of field: how it is given a value, and how to tell that it holds it.
import { basename } from 'node:path';
import { messageOf, ToolError } from '../../core/errors.js';
import { attachFiles, click, fill, press, typeKeys, unlessObstacle } from '../browser/input.js';
import { compareText } from '../browser/same-text.js';
import { Combobox, type Picked } from './combobox.js';
import type { Target } from './match.js';
import type { Choice, FieldKind } from './page-types.js';
import { type Field, FORMS } from './reading.js';
import { choiceProblem, findChoices, inHintedFormat, isoOf, quote, showsDate, switchOf, textsOf } from './values.js';

/** Why a field cannot take a value as it is now. */
export interface Refusal {
  problem: string;
  /** The page may still be preparing the field. */
  isEarly?: boolean;
}

export interface Plan {
  /** Undefined while the field does not hold the value. */
  holds: 'same' | 'reformatted' | undefined;
  /** It waits for the page by itself, and so runs outside `act`. Only its result says what the field should hold. */
  isWidget?: boolean;
  /** Its first try is one message to the page, so the next need not wait for the answer. */
  isOneMessage?: boolean;
  apply(isRetry: boolean): Promise<Picked | undefined>;
}

type Planner = (field: Field, value: unknown, option?: Choice) => Plan | Refusal;

const SELECT_ALL = process.platform === 'darwin' ? 'Meta+a' : 'Control+a';
const MAX_SLIDER_STEPS = 1000;
const SLIDER_KEYS = [
  ['PageUp', 'PageDown'],
  ['ArrowRight', 'ArrowLeft'],
] as const;

const sameIf = (isSame: boolean): Plan['holds'] => (isSame ? 'same' : undefined);

const textOf = (value: unknown): string => textsOf(value).join(', ');

async function reach(field: Field, id = field.id): Promise<void> {
  unlessObstacle(await field.frame.call(FORMS, 'reach', id), { frame: field.frame, id });
}

const takesPaste = ({ type }: Field, text: string): boolean => text !== '' && type !== 'richtext';

/** First as a paste, which takes one round trip. Editors, and masks that refused the paste, get real keys. */
async function enterText(field: Field, text: string, isRetry: boolean): Promise<undefined> {
  const { frame, id } = field;
  if (!isRetry && takesPaste(field, text))
    return void unlessObstacle(await frame.call(FORMS, 'paste', id, text), field);
  unlessObstacle(await frame.page('enterField', id), field);
  if (isRetry) await press(frame.tab, SELECT_ALL);
  if (isRetry || (text === '' && field.values.length > 0)) await press(frame.tab, 'Backspace');
  await typeKeys(frame.tab, text);
}

const planText: Planner = (field, value) => {
  const text = inHintedFormat(textOf(value), `${field.placeholder} ${field.label}`);
  if (field.maySuggest && text !== '') return planCombobox(field, text);
  return {
    holds: compareText(text, field.values[0] ?? '', field.isSecret ? 'password' : field.type),
    isOneMessage: takesPaste(field, text),
    apply: (isRetry) => enterText(field, text, isRetry),
  };
};

function unreadableDate(error: unknown): Refusal {
  return {
    problem: /ambiguous/.test(messageOf(error))
      ? 'day and month could be swapped: write YYYY-MM-DD'
      : 'that is no date: write YYYY-MM-DD',
  };
}

const planDirect: Planner = (field, value) => {
  let text = textOf(value);
  try {
    if (text !== '' && field.type === 'date') text = isoOf(text).day;
    else if (field.type === 'time' && /[ap]\.?m|^\d:/i.test(text)) text = isoOf(`2000-01-01 ${text}`).time || text;
    else if (field.type === 'datetime-local' && text !== '' && !/^[\d-]{10}T[\d:.]+$/.test(text))
      text = `${isoOf(text).day}T${isoOf(text).time || '00:00'}`;
  } catch (error) {
    return unreadableDate(error);
  }
  const plain = (each: string): string => each.toLowerCase().replace(/(\d\d:\d\d):00$/, '$1');
  return {
    holds: sameIf(plain(field.values[0] ?? '') === plain(text)),
    apply: () => fill(field, text).then(() => undefined),
  };
};

const planCalendar: Planner = (field, value) => {
  const text = textOf(value);
  let date: ReturnType<typeof isoOf>;
  try {
    date = isoOf(text);
  } catch (error) {
    return field.isReadOnly && text !== '' ? unreadableDate(error) : planText(field, value);
  }
  return {
    holds: sameIf(showsDate(field.values[0] ?? '', date)),
    async apply(isRetry) {
      await field.frame.call(FORMS, 'noteLists');
      await reach(field);
      const outcome = await field.frame.call(FORMS, 'pickDate', field.id, date.day, date.time);
      if (outcome === 'unavailable') return { problem: `its calendar does not offer ${quote(date.day)}` };
      return outcome === 'picked' ? undefined : enterText(field, inHintedFormat(text, field.placeholder), isRetry);
    },
  };
};

/** The options that a value names. A lone text with commas is a list only if no option is called so. */
function chosenFor(field: Field, value: unknown): Choice[] | Refusal {
  const options = field.options ?? [];
  let texts = textsOf(value);
  if (field.isMultiple && typeof value === 'string' && findChoices(options, value).length === 0)
    texts = textsOf(value.split(/\s*,\s*/));
  if (texts.length > 1 && !field.isMultiple) return { problem: 'it takes one option, not a list' };
  const chosen: Choice[] = [];
  for (const text of texts) {
    const found = findChoices(options, text);
    const problem = choiceProblem(options, found, text);
    if (problem) return { problem, isEarly: options.filter((option) => option.value !== '').length <= 1 };
    chosen.push(found[0] as Choice);
  }
  return chosen;
}

const planSelect: Planner = (field, value) => {
  const options = field.options ?? [];
  const isEmptied = textsOf(value).length === 0 && !field.isMultiple;
  const chosen = isEmptied ? options.filter((option) => option.value === '').slice(0, 1) : chosenFor(field, value);
  if ('problem' in chosen) return chosen;
  if (isEmptied && chosen.length === 0) return { problem: 'it has no empty option' };
  return {
    holds: sameIf(options.every((option) => option.isChosen === chosen.includes(option))),
    async apply() {
      await reach(field);
      await field.frame.call(FORMS, 'selectOptions', field.id, chosen);
    },
  };
};

async function toggle(field: Field, id: number): Promise<undefined> {
  await click({ frame: field.frame, id }).catch(async (error) => {
    if (!(error instanceof ToolError) || error.code !== 'not_actionable') throw error;
    // Hidden under its own drawing, and not under another layer: `reach` would throw.
    await reach(field, id);
    await field.frame.call(FORMS, 'press', id);
  });
}

function planSwitch(field: Field, value: unknown, { id, isChosen }: Pick<Choice, 'id' | 'isChosen'>): Plan | Refusal {
  const isOn = switchOf(value) ?? (textOf(value).toLowerCase() === field.label.toLowerCase() || undefined);
  if (isOn === undefined) return { problem: 'it takes true or false' };
  if (!isOn && isChosen && field.kind === 'radios') return { problem: 'a radio is turned off by choosing another' };
  return { holds: sameIf(isOn === isChosen), apply: () => toggle(field, id) };
}

const planGroup: Planner = (field, value, option) => {
  if (option)
    return option.isDisabled ? { problem: 'it is disabled', isEarly: true } : planSwitch(field, value, option);
  const chosen = chosenFor(field, value);
  if ('problem' in chosen) return chosen;
  const wrong = (field.options ?? []).filter((each) => each.isChosen !== chosen.includes(each));
  return {
    holds: sameIf(wrong.length === 0),
    async apply() {
      // Those to clear go first, for groups that allow only so many.
      const toClear = field.kind === 'radios' ? [] : wrong.filter(({ isChosen }) => isChosen);
      for (const { id } of [...toClear, ...wrong.filter(({ isChosen }) => !isChosen)]) await toggle(field, id);
    },
  };
};

const planCombobox: Planner = (field, value) => ({
  holds: undefined,
  isWidget: true,
  apply: (isRetry) =>
    new Combobox(field).set(textsOf(value), Array.isArray(value) || (isRetry && field.values.length > 1)),
});

const planSlider: Planner = (field, value) => {
  const wanted = Number(textOf(value) || Number.NaN);
  if (Number.isNaN(wanted)) return { problem: 'it takes a number' };
  return {
    holds: sameIf(Number(field.values[0]) === wanted),
    async apply() {
      await reach(field);
      let now = Number(field.values[0]);
      // Long strides until the value is reached or passed, then short ones.
      for (const [up, down] of SLIDER_KEYS) {
        const direction = Math.sign(wanted - now);
        let before = Number.NaN;
        for (let steps = 0; steps < MAX_SLIDER_STEPS && now !== before && (wanted - now) * direction > 0; steps++) {
          await press(field.frame.tab, direction > 0 ? up : down);
          [before, now] = [now, await field.frame.call(FORMS, 'sliderValue', field.id)];
        }
      }
    },
  };
};

const planFile: Planner = (field, value) => {
  const paths = textsOf(value);
  if (paths.length > 1 && !field.isMultiple) return { problem: 'it takes one file' };
  return {
    holds: sameIf(paths.map((path) => basename(path)).join('/') === field.values.join('/')),
    apply: () => attachFiles(field, paths).then(() => undefined),
  };
};

const PLANNERS: Record<FieldKind, Planner> = {
  text: planText,
  direct: planDirect,
  calendar: planCalendar,
  select: planSelect,
  radios: planGroup,
  checkboxes: planGroup,
  checkbox: (field, value) => planSwitch(field, value, { id: field.id, isChosen: field.values.length > 0 }),
  combobox: planCombobox,
  slider: planSlider,
  file: planFile,
};

export function planFor({ field, option }: Target, value: unknown): Plan | Refusal {
  if (field.isDisabled) return { problem: 'it is disabled', isEarly: true };
  const plan = PLANNERS[field.kind](field, value, option);
  const isLocked = field.isReadOnly && field.kind !== 'calendar' && field.kind !== 'combobox';
  return isLocked && !('holds' in plan && plan.holds) ? { problem: 'it is read-only' } : plan;
}
