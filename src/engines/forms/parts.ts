// One value for several boxes: a date in three selects, a telephone number in three inputs, a code with a box for each digit.
import { wordsOf } from '../memory/vocabulary.js';
import { readDate } from '../values/dates.js';
import type { Entry } from './filling.js';
import { EXACT, rankOf, SYNONYM } from './match.js';
import type { Choice } from './page-types.js';
import type { Field } from './reading.js';

const MAX_PARTS = 12;

const UNITS = {
  day: /^(?:d|dd|day|tag|tt|jour|jj|dia|giorno|dag|день|日)$/,
  month: /^(?:m|mm|month|monat|mois|mes|mese|maand|месяц|月)$/,
  year: /^(?:y|yy|yyyy|year|jahr|jjjj|annee|aaaa|ano|anno|jaar|год|年)$/,
};

type Unit = keyof typeof UNITS;

function dayIn(text: string): Record<Unit, number> | undefined {
  try {
    const [year = 0, month = 0, day = 0] = readDate(text).slice(0, 10).split('-').map(Number);
    return { year, month, day };
  } catch {
    return undefined;
  }
}

function dateIn(text: string): Partial<Record<Unit, number>> | undefined {
  const [, year, month] = /^(\d{4})-(\d\d)$/.exec(text) ?? [];
  const [, cardMonth, cardYear] = /^(\d\d?) ?\/ ?(\d{4})$/.exec(text) ?? [];
  if (year ?? cardYear) return { year: Number(year ?? cardYear), month: Number(month ?? cardMonth) };
  // Digits alone would be read as a Unix time.
  return /^\d+$/.test(text) ? undefined : dayIn(text);
}

/** By its words, never by its value: some pages count months from 0. */
const numberOf = ({ text }: Choice): number | undefined =>
  /^\d+/.test(text) ? Number.parseInt(text, 10) : dayIn(`15 ${text} 2000`)?.month;

function unitOf({ label, placeholder, name, htmlId, autocomplete, continues, options = [] }: Field): Unit | undefined {
  // A further box has the label of the first.
  const words = wordsOf(`${continues ? '' : label} ${placeholder} ${name} ${htmlId} ${autocomplete}`);
  const named = (Object.keys(UNITS) as Unit[]).filter((unit) => words.some((word) => UNITS[unit].test(word)));
  if (named.length === 1) return named[0];
  const last = options.reduce((most, option) => Math.max(most, numberOf(option) ?? 0), 0);
  if (last === 0) return undefined;
  return last > 1000 ? 'year' : last <= 12 ? 'month' : last >= 28 && last <= 31 ? 'day' : undefined;
}

function dateParts(date: Partial<Record<Unit, number>>, boxes: readonly Field[]): string[] | undefined {
  const units = boxes.map(unitOf);
  if (units.toSorted().join() !== Object.keys(date).sort().join()) return undefined;
  return boxes.map(({ options, maxLength }, index) => {
    const number = date[units[index] as Unit] as number;
    const option =
      options?.find((each) => numberOf(each) === number) ?? options?.find((each) => numberOf(each) === number % 100);
    return option?.text ?? String(maxLength === 2 ? number % 100 : number).padStart(2, '0');
  });
}

/** Undefined unless the value fills the boxes exactly. */
export function partsOf(value: unknown, boxes: readonly Field[]): string[] | undefined {
  const text = typeof value === 'object' ? '' : String(value).trim();
  const date = dateIn(text);
  // A date is never cut by length, which would put its parts in the wrong boxes.
  if (date) return dateParts(date, boxes);
  const chars = [...text.replace(/[\s()./-]/g, '')];
  const lengths = boxes.map(({ maxLength = Number.NaN }) => maxLength);
  if (lengths.reduce((sum, length) => sum + length) !== chars.length || boxes.some(unitOf)) return undefined;
  return lengths.map((length) => chars.splice(0, length).join(''));
}

interface Run {
  boxes: Field[];
  /** A field that stands for all of them when keys are matched. */
  title: Field;
}

export function runsIn(fields: readonly Field[]): Run[] {
  const runs: Run[] = [];
  let chain: Run | undefined;
  let group: Run | undefined;
  for (const field of fields) {
    if (field.continues) chain?.boxes.push(field);
    else {
      chain = { boxes: [field], title: field };
      runs.push(chain);
    }
    const label = field.group || field.section;
    if (group?.title.label === label && group.title.formRef === field.formRef) group.boxes.push(field);
    else {
      const unnamed = { refs: [], name: '', htmlId: '', placeholder: '', autocomplete: '', group: '' };
      group = { boxes: [field], title: { ...field, ...unnamed, label, section: field.group && field.section } };
      runs.push(group);
    }
  }
  const takesText = ({ kind }: Field): boolean => kind === 'text' || kind === 'select';
  return runs.filter(({ boxes }) => boxes.length > 1 && boxes.length <= MAX_PARTS && boxes.every(takesText));
}

/** Replaces each entry that names several boxes, and has a value for them all, by one entry for each box. */
export function withParts(entries: readonly Entry[], fields: readonly Field[]): Entry[] {
  const runs = runsIn(fields);
  return entries.flatMap((entry): Entry | Entry[] => {
    const { key, value } = entry;
    const named = runs.filter(
      ({ title, boxes }) => rankOf(key, title) >= SYNONYM || rankOf(key, boxes[0] as Field) >= EXACT,
    );
    const { boxes } = named[0] ?? {};
    const parts = boxes && partsOf(value, boxes);
    if (!parts) return entry;
    const hasRival =
      named.some((run) => run.boxes[0] !== boxes[0]) ||
      fields.some((field) => !boxes.includes(field) && rankOf(key, field) >= EXACT);
    if (hasRival) return entry;
    return boxes.map(({ ref }, index) => ({ ...entry, key: ref, value: parts[index], partOf: key }));
  });
}
