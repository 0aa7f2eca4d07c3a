import { ConfigMistake, type KeyPath, messageOf } from '../../core/errors.js';
import { ExactNumber, isRecord, parseExactJson, stringifyJson, toText } from '../../core/json.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { stripHtml } from '../html-text.js';
import { type MimePart, readMessage } from '../mail/read.js';
import { readDate } from '../values/dates.js';
import { readNumber } from '../values/numbers.js';
import { parsePointer, valueAt } from '../values/pointer.js';
import { Unreadable } from '../values/unreadable.js';
import { count, localeOf, needed, option, pattern, refuseUnusedArgument } from './transform-arguments.js';

/** What extraction knows of the reply that it reads. */
export interface Surroundings {
  /** Whether a page with no records is no sign of a wrong selector. */
  mayBeEmpty?: boolean;
  /** The page's address, for relative links. */
  base?: URL;
  warn(message: string): void;
}

export type Transform = (value: unknown, surroundings: Surroundings) => unknown;

/** Makes a transform from its argument. A plain Error means that the argument is wrong. */
type Maker = (argument: unknown, locale: string | undefined) => Transform;

const TRUE_WORDS = /^(?:true|yes|y|on|1|да)$/i;
const FALSE_WORDS = /^(?:false|no|n|off|0|нет|)$/i;

/** A transform of one value, which applies to each item of a list. */
function each(change: Transform): Transform {
  const apply: Transform = (value, surroundings) => {
    if (!Array.isArray(value)) return value === null || value === undefined ? value : change(value, surroundings);
    return value.map((item) => {
      try {
        return apply(item, surroundings);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        surroundings.warn(error.message);
        return null;
      }
    });
  };
  return apply;
}

const ofText = (change: (text: string, surroundings: Surroundings) => unknown): Transform =>
  each((value, surroundings) => change(toText(value), surroundings));

/** A transform of a list. Sites give one value where they give a list of one, so that counts too. */
const ofList =
  (change: (items: unknown[]) => unknown): Transform =>
  (value) =>
    change(Array.isArray(value) ? value : [value]);

const numeric =
  (finish: (number: number | ExactNumber) => unknown): Maker =>
  (argument, inherited) => {
    const locale = localeOf(argument, inherited);
    return each((value) =>
      finish(typeof value === 'number' || value instanceof ExactNumber ? value : readNumber(toText(value), locale)),
    );
  };

function whole(number: number | ExactNumber): number | ExactNumber {
  const plain = number instanceof ExactNumber ? number.toJSON() : number;
  if (typeof plain === 'number') return Math.trunc(plain);
  return /e/i.test(plain) ? Math.trunc(Number(plain)) : new ExactNumber(plain.replace(/\..*/, ''));
}

function toBoolean(text: string): boolean {
  if (TRUE_WORDS.test(text.trim())) return true;
  if (FALSE_WORDS.test(text.trim())) return false;
  throw new Unreadable(text, 'is neither true nor false');
}

function parsed(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    throw new Unreadable(text, 'is not JSON');
  }
}

function absolute(link: string, base: URL | string | undefined): string {
  if (!URL.canParse(link.trim(), base?.toString())) throw new Unreadable(link, 'cannot be made an absolute address');
  return new URL(link.trim(), base).href;
}

const collator = lazy(() => new Intl.Collator('en', { numeric: true }));

function sorter(argument: unknown): Transform {
  const order = isRecord(argument) ? argument.order : argument;
  const keys = parsePointer(toText(isRecord(argument) ? argument.by : ''));
  const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof ExactNumber;
  const ascending = (a: unknown, b: unknown): number =>
    isNumber(a) && isNumber(b) ? Number(toText(a)) - Number(toText(b)) : collator().compare(toText(a), toText(b));
  if (order !== undefined && order !== null && order !== 'asc' && order !== 'desc')
    throw new Error('it takes `asc`, `desc` or { by, order }');
  return ofList((items) =>
    items.toSorted((a, b) => ascending(valueAt(a, keys), valueAt(b, keys)) * (order === 'desc' ? -1 : 1)),
  );
}

const MAKERS: Readonly<Record<string, Maker>> = {
  int: numeric(whole),
  float: numeric((number) => number),
  string: () => ofText((text) => text),
  bool: () => ofText(toBoolean),
  trim: () => ofText((text) => text.trim()),
  lower: () => ofText((text) => text.toLowerCase()),
  upper: () => ofText((text) => text.toUpperCase()),
  strip_html: () => ofText(stripHtml),
  split(argument) {
    const separator = toText(option(argument, 0, 'separator', 'sep') ?? ',');
    return ofText((text) =>
      text
        .split(separator)
        .map((part) => part.trim())
        .filter(Boolean),
    );
  },
  join: (argument) =>
    ofList((items) => items.map(toText).join(toText(option(argument, 0, 'separator', 'sep') ?? ', '))),
  replace(argument) {
    const regex = isRecord(argument) && argument.regex !== undefined ? pattern(toText(argument.regex), 'g') : undefined;
    const from = regex ?? needed(option(argument, 0, 'from', 'old'), '{ replace: [old, new] }');
    const to = toText(option(argument, 1, 'to', 'with', 'new'));
    return ofText((text) => (regex ? text.replace(regex, to) : text.replaceAll(from, () => to)));
  },
  regex(argument) {
    const regex = pattern(needed(option(argument, 0, 'pattern'), "{ regex: '(\\d+) km' }"));
    const group = option(argument, 1, 'group') as string | number | undefined;
    return ofText((text) => {
      const match = regex.exec(text);
      if (!match) throw new Unreadable(text, `does not match ${regex}`);
      return (
        (typeof group === 'string' ? match.groups?.[group] : match[group ?? Math.min(1, match.length - 1)]) ?? null
      );
    });
  },
  first: () => ofList((items) => items[0]),
  last: () => ofList((items) => items.at(-1)),
  skip(argument) {
    const skipped = count(argument, 'skip');
    return (value) => (typeof value === 'string' ? [...value].slice(skipped).join('') : [value].flat().slice(skipped));
  },
  take(argument) {
    const taken = count(argument, 'take');
    return (value) =>
      typeof value === 'string' ? [...value].slice(0, taken).join('') : [value].flat().slice(0, taken);
  },
  unique: () => ofList((items) => [...new Map(items.map((item) => [stringifyJson(item), item])).values()]),
  sort: sorter,
  length: () => (value) => (Array.isArray(value) || isRecord(value) ? Object.keys(value) : [...toText(value)]).length,
  prefix(argument) {
    const prefix = needed(argument, "{ prefix: 'id-' }");
    return ofText((text) => prefix + text);
  },
  suffix(argument) {
    const suffix = needed(argument, "{ suffix: ' km' }");
    return ofText((text) => text + suffix);
  },
  absolute_url: (argument) =>
    ofText((link, { base }) => absolute(link, (option(argument, 0, 'base') as string | undefined) ?? base)),
  date(argument, inherited) {
    const locale = localeOf(argument, inherited);
    return ofText((text) => readDate(text, locale));
  },
  mime: (keys) =>
    each((part) => {
      const entries = Object.entries(readMessage(part as MimePart));
      return Object.fromEntries(entries.filter(([key]) => !Array.isArray(keys) || keys.includes(key)));
    }),
  json: () => (value, surroundings) =>
    typeof value === 'string' || Array.isArray(value) ? ofText(parsed)(value, surroundings) : value,
};

/** @param step A name, or `{name: argument}`. */
export function compileTransform(
  step: string | Record<string, unknown>,
  locale: string | undefined,
  path: KeyPath,
): Transform {
  const [[name = '', argument] = [], another] =
    typeof step === 'string' ? [[step, undefined] as const] : Object.entries(step);
  if (another)
    throw new ConfigMistake(path, 'A step holds one transform.', 'Make a list of them: [{ skip: 5 }, { take: 20 }].');
  const make = Object.hasOwn(MAKERS, name.toLowerCase()) ? MAKERS[name.toLowerCase()] : undefined;
  if (!make) throw new ConfigMistake(path, `There is no transform "${name}".`, suggest(name, Object.keys(MAKERS)));
  try {
    refuseUnusedArgument(name.toLowerCase(), argument);
    return make(argument, locale);
  } catch (error) {
    throw new ConfigMistake(path, `\`${name}\` cannot be used: ${messageOf(error)}.`);
  }
}

/** Whether a config runs the operator's regular expressions, which may backtrack without end on outside text. */
export const usesRegex = (config: unknown): boolean => stringifyJson(config).includes('"regex":');
