import { memoized } from './memoized.js';

const anyOf = (...lines: string[]): string => `(?:${lines.join(' ').replaceAll(' ', '|')})`;

/** These also count at the end of a longer word, as in `apikey`. */
const SECRET_ENDING = anyOf('key token secret password passwd');
const SECRET_TERM = anyOf(
  'pass passphrase pwd auth authorization credentials? cookie session signature pat dsn webhook bearer jwt',
);
const SECRET_WORD = new RegExp(`(?:^|_)(?:\\w*${SECRET_ENDING}|${SECRET_TERM})(?:_|$)`);
const HARMLESS_NAME =
  /(?:page|next|idempotency|sort|project|max)_?(?:token|key)|(?:^|_)(?:issue|space)_key$|_(?:url|uri|host|endpoint|type|scheme|method)$|^key$/;
/** Who or where, rather than a proof of it. Such values come back in ordinary results. */
const IDENTITY_TERM = anyOf(
  'user username login email name account tenant org organization workspace team project repo owner shop store',
  'database channel folder region domain subdomain model env environment locale lang language country currency version',
);
const IDENTITY_NAME = new RegExp(`(?:^|_)${IDENTITY_TERM}(?:_id)?$`);
const LOOKS_RANDOM = /^(?=.*\d)(?=.*[a-z])[\w+/=.:~-]{20,}$/i;
const LOOKS_LIKE_ADDRESS = /:\/\/|\.[a-z]+(?::\d+)?$/;

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .toLowerCase();

/** Whether a variable, header or field of this name holds a credential, judged by whole words. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return words.includes('webhook') || (SECRET_WORD.test(words) && !HARMLESS_NAME.test(words));
}

/** Undefined where a variable's name does not tell. It is asked on every request. */
const verdictOn = memoized((name) => isSecretName(name) || (IDENTITY_NAME.test(wordsOf(name)) ? false : undefined));

/**
 * Whether an environment variable is a secret: by its name, else by its place, else by its looks.
 * @param isInSecretPlace Whether it stands where credentials do, such as in a header.
 */
export function isSecretVariable(name: string, value: string, isInSecretPlace = false): boolean {
  return verdictOn(name) ?? (isInSecretPlace || (LOOKS_RANDOM.test(value) && !LOOKS_LIKE_ADDRESS.test(value)));
}
