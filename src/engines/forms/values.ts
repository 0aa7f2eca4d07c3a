// What a given value means for a field.
import { clip } from '../../core/content.js';
import { fold } from '../browser/same-text.js';
import { wordsOf } from '../memory/vocabulary.js';
import { readDate } from '../values/dates.js';
import type { Choice } from './page-types.js';

const MAX_LISTED_OPTIONS = 12;

export const quote = (text: string, max = 80): string => JSON.stringify(clip(text, max));

export const textsOf = (value: unknown): string[] =>
  [value].flat().flatMap((item) => (item === null || item === '' ? [] : String(item)));

export const fitsAField = (value: unknown): boolean =>
  [value].flat().every((item) => typeof item !== 'object' || item === null);

export function switchOf(value: unknown): boolean | undefined {
  if (/^(?:true|yes|on|checked|1)$/i.test(String(value).trim())) return true;
  return value === null || /^(?:false|no|off|unchecked|0|)$/i.test(String(value).trim()) ? false : undefined;
}

/** The options that a text names: by its words, by its value, and last as the start or a whole-word part of one. */
export function findChoices(options: readonly Choice[], wanted: string, { isExact = false } = {}): Choice[] {
  const asked = ` ${wordsOf(wanted).join(' ')} `;
  const wordsIn = ({ text }: Choice): string => ` ${wordsOf(text).join(' ')} `;
  // "1" is no way to say "1-10" or "1.5".
  const isLoose = !isExact && /\p{L}{2}/u.test(wanted);
  const tests: ((option: Choice) => boolean)[] = [
    ({ text }) => text === wanted,
    ({ text }) => fold(text) === fold(wanted),
    ({ value }) => value !== '' && fold(value) === fold(wanted),
    ({ text }) => /^\d+$/.test(text) && /^\d+$/.test(wanted) && Number(text) === Number(wanted),
    ({ text }) => /^(?:true|false)$/.test(wanted) && /^(?:yes|no)$/i.test(text) && switchOf(text) === switchOf(wanted),
    // What follows must be an aside, as in "Pro (9 a month)" or "Paris, France": "Guinea" is not "Guinea-Bissau".
    ({ text }) =>
      isLoose &&
      fold(text).startsWith(fold(wanted)) &&
      /^(?:\s*[(,:[]|\s+[-–—|·]\s)/.test(fold(text).slice(fold(wanted).length)),
    (option) => isLoose && fold(option.text).includes(`(${fold(wanted)})`),
    (option) =>
      isLoose && wordsIn(option).startsWith(asked) && sharesRest(options, option, asked.trim().split(' ').length),
    (option) => isLoose && wordsIn(option) === asked && !/[+#]/.test(wanted + option.text),
  ];
  for (const test of tests) {
    const found = options.filter(test);
    if (found.length > 0) return found;
  }
  return [];
}

/** Whether the words after the first `count` end every option, as "plan" does in "Free plan" and "Pro plan". */
function sharesRest(options: readonly Choice[], option: Choice, count: number): boolean {
  const rest = wordsOf(option.text).slice(count).join(' ');
  return rest !== '' && options.length > 1 && options.every(({ text }) => wordsOf(text).join(' ').endsWith(rest));
}

export function listChoices(options: readonly Choice[], max = MAX_LISTED_OPTIONS): string {
  const texts = options.filter(({ isDisabled, text }) => !isDisabled && text !== '').map(({ text }) => clip(text, 60));
  return texts.slice(0, max).join(' | ') + (texts.length > max ? ` | … ${texts.length - max} more` : '');
}

/** Why no single option can be taken, with the likeliest ones first. */
export function choiceProblem(
  options: readonly Choice[],
  found: readonly Choice[],
  wanted: string,
): string | undefined {
  if (
    found.length === 1 ||
    (found.length > 1 && found.every(({ text, value }) => text === found[0]?.text && value === found[0]?.value))
  )
    return found[0]?.isDisabled ? `the option ${quote(wanted)} is disabled` : undefined;
  if (found.length > 1) {
    const told = found.map((option) => ({
      ...option,
      text: [option.value && `${quote(option.value)} for`, option.text, option.group && `under ${option.group}`]
        .filter(Boolean)
        .join(' '),
    }));
    return `${quote(wanted)} fits several options: ${listChoices(told)}`;
  }
  const start = fold(wanted).slice(0, 3);
  const isNear = ({ text }: Choice): number => Number(fold(text).includes(start));
  const offered = listChoices(
    options.length > MAX_LISTED_OPTIONS ? options.toSorted((a, b) => isNear(b) - isNear(a)) : options,
  );
  return offered ? `no option ${quote(wanted)} among: ${offered}` : `it offers no option for ${quote(wanted)}`;
}

/** Throws `Unreadable` for a date whose day and month could be swapped. */
export function isoOf(text: string): { day: string; time: string } {
  const iso = readDate(text);
  return { day: iso.slice(0, 10), time: iso.slice(11, 16) };
}

/** An ISO date in the order that a hint such as "DD/MM/YYYY" asks for. Any other text stays as it is. */
export function inHintedFormat(text: string, hint: string): string {
  const [, year = '', month = '', day = ''] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? [];
  // Each language has its own letters for day and year, and nearly all have M for the month.
  const [format = ''] = /(?<!\p{L})(?:(\p{L})\1{1,3})([./ -])(\p{L})\3\2(\p{L})\4{1,3}(?!\p{L})/iu.exec(hint) ?? [];
  const written = format.replace(/\p{L}+/gu, (part) => (part.length === 4 ? year : /[mм]/i.test(part) ? month : day));
  const digitsOf = (date: string): string => (date.match(/\d+/g) ?? []).sort().join();
  return year && digitsOf(written) === digitsOf(text) ? written : text;
}

/** Whether a picker's text can be that day and time, in any order that it may write them. */
export function showsDate(text: string, { day, time }: { day: string; time: string }): boolean {
  const [year = 0, month = 0, date = 0] = day.split('-').map(Number);
  const numbers = (text.replace(/\d{1,2}:\d\d(?::\d\d)?/, '').match(/\d+/g) ?? []).map(Number);
  const hasDay =
    numbers.includes(date) &&
    (numbers.includes(year) || numbers.includes(year % 100)) &&
    (numbers.includes(month) || /\p{L}{3}/u.test(text));
  const [hour = 0, minute] = time.split(':').map(Number);
  const [, shownHour, shownMinute] = /(\d{1,2}):(\d\d)/.exec(text) ?? [];
  return hasDay && (time === '' || (Number(shownHour) % 12 === hour % 12 && Number(shownMinute) === minute));
}
