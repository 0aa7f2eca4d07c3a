import { memoized } from '../../core/memoized.js';
import { Unreadable } from './unreadable.js';

const ISO = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?$/;
const TIME =
  /(?:T|\b)(\d{1,2}):(\d\d)(?::(\d\d)(\.\d+)?)?(?:\s*([ap])\.?m\b\.?)?(?:\s*(?:GMT|UTC)?([+-]\d\d):?(\d\d)?|\s*(Z|UTC?|GMT|[ECMP][SD]T)\b)?/i;
/** The zone names that RFC 2822 defines, in hours behind UTC. */
const ZONES: Record<string, number> = { EDT: 4, EST: 5, CDT: 5, CST: 6, MDT: 6, MST: 7, PDT: 7, PST: 8 };
const DEFAULT_LANGUAGES = ['en', 'ru', 'de', 'fr', 'es', 'it', 'pt'];
// A month has another form beside a day in many languages.
const MONTH_FORMS = [
  { month: 'long' },
  { month: 'long', day: 'numeric' },
  { month: 'short' },
  { month: 'short', day: 'numeric' },
] as const;

const monthNames = memoized((locale): Map<string, number> => {
  const names = new Map<string, number>(locale === 'en' ? [['sept', 9]] : []);
  for (const options of MONTH_FORMS) {
    const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: 'UTC' });
    for (let month = 1; month <= 12; month++) {
      const name =
        format.formatToParts(Date.UTC(2000, month - 1, 15)).find((part) => part.type === 'month')?.value ?? '';
      names.set(name.toLowerCase().replace('.', ''), month);
    }
  }
  return names;
});

function namedMonth(text: string, locale: string | undefined): number | undefined {
  // The last name wins: a weekday comes first, and some are spelled like a month.
  const words = (text.toLowerCase().match(/\p{L}{3,}/gu) ?? []).reverse();
  if (words.length === 0) return undefined;
  for (const language of locale ? [locale, ...DEFAULT_LANGUAGES] : DEFAULT_LANGUAGES) {
    const month = words.map((word) => monthNames(language).get(word)).find(Boolean);
    if (month) return month;
  }
  return undefined;
}

const putsDayFirst = memoized((locale): boolean => {
  const order = new Intl.DateTimeFormat(locale).formatToParts(0).map((part) => part.type);
  return order.indexOf('day') < order.indexOf('month');
});

function readDay(
  text: string,
  original: string,
  locale: string | undefined,
): [year: number, month: number, day: number] {
  const numbers = text.match(/\d+/g) ?? [];
  const [first = 0, second = 0, third = 0] = numbers.map(Number);
  const month = namedMonth(text, locale);
  if (month && numbers.length === 2 && numbers.some((number) => number.length === 4)) {
    return first > 31 ? [first, month, second] : [second, month, first];
  }
  if (month || numbers.length !== 3)
    throw new Unreadable(original, 'is not a date with a day, a month and a four-digit year');
  if (numbers[0]?.length === 4) return [first, second, third];
  if (numbers[2]?.length !== 4) throw new Unreadable(original, 'has no four-digit year');
  if (second > 12) return [third, first, second];
  // Dates with dots put the day first wherever they are used.
  if (first > 12 || first === second || /\d\.\s?\d/.test(text)) return [third, second, first];
  if (!locale)
    throw new Unreadable(
      original,
      'is ambiguous; set `locale` (such as en-US or en-GB) to say whether the day comes first',
      true,
    );
  return putsDayFirst(locale) ? [third, second, first] : [third, first, second];
}

const twoDigits = (value: number | string): string => String(value).padStart(2, '0');

function isoTime(match: RegExpExecArray, original: string): string {
  const [, hours, minutes, seconds = '00', fraction = '', half, offsetHours, offsetMinutes = '00', zone] = match;
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours);
  if (hour > 23 || Number(minutes) > 59) throw new Unreadable(original, 'holds no valid time');
  const behind = ZONES[zone?.toUpperCase() ?? ''];
  const named = behind ? `-0${behind}:00` : zone && 'Z';
  return `T${twoDigits(hour)}:${minutes}:${seconds}${fraction}${offsetHours ? `${offsetHours}:${offsetMinutes}` : (named ?? '')}`;
}

/**
 * A date, or a Unix time, as ISO 8601. The time and offset stay as the source gave them, whatever this machine's zone.
 * Throws `Unreadable` rather than guess.
 */
export function readDate(given: string, locale?: string): string {
  const text = given.trim().slice(0, 200);
  if (/^\d{9,10}(?:\.\d+)?$|^\d{12,13}$/.test(text)) {
    return new Date(Number(text) * (/^\d{12}/.test(text) ? 1 : 1000)).toISOString().replace('.000Z', 'Z');
  }
  if (/\s\d\d?:\d\d-\d\d:\d\d/.test(text))
    throw new Unreadable(text, 'holds a range of times; pick one with `regex` first');
  const time = TIME.exec(text);
  const dayText = (time ? text.replace(time[0], ' ') : text).replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3');
  const [year, month, day] = readDay(dayText, text, locale);
  const date = new Date(Date.UTC(year, month - 1, day));
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day)
    throw new Unreadable(text, 'is not a day of the calendar');
  return ISO.test(text) ? text : `${year}-${twoDigits(month)}-${twoDigits(day)}${time ? isoTime(time, text) : ''}`;
}
