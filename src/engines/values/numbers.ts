import { ExactNumber } from '../../core/json.js';
import { memoized } from '../../core/memoized.js';
import { Unreadable } from './unreadable.js';

const SPACES = " \u00a0\u202f\u2009'’";
const NUMBER = new RegExp(
  String.raw`(?:\d{1,3}(?:[${SPACES}]\d{3}(?!\d))+|\d+|(?<![\p{L}.])(?=\.\d))(?:[.,]\d+)*(?:e[+-]?\d+)?`,
  'giu',
);
const MAGNITUDE_WORDS = [
  String.raw`k|[bm]n|mln|[mM](?:io|rd)|[tT]housand|(?:[mMbB]|[tT]r)illi\p{L}+`,
  '[lL]akhs?|[cC]rores?',
  String.raw`(?:тыс|миллион|миллиард)\p{L}*|млн|млрд`,
].join('|');
const MAGNITUDE = new RegExp(String.raw`^(?:[kKMB]|\s*(?:${MAGNITUDE_WORDS}))(?!\p{L})|^\s*[万亿]`, 'u');
const NO_CENTS = /^\d{1,3}\.\d{3},[-–]/;
const MINUS_BEFORE = /(?<![\p{L}\p{N}])[-−–](?:\s*\p{Sc}\s*)?$/u;

const decimalMarkOf = memoized((locale): string => {
  return new Intl.NumberFormat(locale).formatToParts(1.5).find((part) => part.type === 'decimal')?.value ?? '.';
});

/** The mark before the fraction: '' if there is none, undefined if only a locale can tell. */
function inferDecimalMark(digits: string, hasSpaces: boolean): string | undefined {
  const marks = digits.match(/[.,]/g) ?? [];
  const last = marks.at(-1);
  if (last === undefined) return '';
  if (marks.length > 1) return marks.at(-2) === last ? '' : last;
  return !hasSpaces && /^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) ? undefined : last;
}

/** The one number in `text`, as sites and spreadsheets print it. Throws `Unreadable` rather than guess. */
export function readNumber(text: string, locale?: string): number | ExactNumber {
  const found = [...text.slice(0, 10_000).matchAll(NUMBER)].filter((match) => match[0] !== '');
  // The 2 of "85 m2" is part of a word.
  const standalone = found.filter((match) => !/\p{L}/u.test(text[match.index - 1] ?? ''));
  const [match, another] = standalone.length > 0 ? standalone : found;
  if (!match) throw new Unreadable(text, 'holds no number');
  if (another) throw new Unreadable(text, 'holds several numbers; pick one with `regex` first');
  const before = text.slice(0, match.index);
  const after = text.slice(match.index + match[0].length);
  if (MAGNITUDE.test(after))
    throw new Unreadable(text, 'is abbreviated; take the figure with `regex`, or keep it as text');

  const [mantissa = '', exponent] = match[0].split(/e/i);
  const digits = mantissa.replace(/[^\d.,]/g, '');
  const mark = NO_CENTS.test(digits + after)
    ? ''
    : (inferDecimalMark(digits, digits !== mantissa) ?? (locale && decimalMarkOf(locale)));
  if (mark === undefined)
    throw new Unreadable(text, 'is ambiguous; set `locale` (such as en or de) to say which mark is decimal', true);
  const [whole = '', fraction, extra] = mark ? digits.split(mark) : [digits];
  if (extra !== undefined || !/^(?:\d*|\d{1,3}(?:[.,]\d{2,3})*[.,]\d{3})$/.test(whole))
    throw new Unreadable(text, 'is not a number');

  // Accounts write (5.50) and 5.50- for a negative amount, where (12) is a count and 12- a range.
  const isAmount = fraction?.length === 2 || /\p{Sc}/u.test(before);
  const isNegative =
    MINUS_BEFORE.test(before) ||
    (isAmount && /^\(\p{Sc}?\|\)$/u.test(`${before}|${after}`.trim())) ||
    (fraction?.length === 2 && after.trim() === '-');
  const integer = whole.replace(/\D/g, '').replace(/^0+(?=\d)/, '') || '0';
  const exact = new ExactNumber(
    `${isNegative ? '-' : ''}${integer}${fraction ? `.${fraction}` : ''}${exponent ? `e${exponent}` : ''}`,
  );
  const plain = exact.toJSON();
  return typeof plain === 'number' ? plain : exact;
}
