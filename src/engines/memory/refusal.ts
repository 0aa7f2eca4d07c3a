import { isRecord } from '../../core/json.js';
import { wordsOf } from './vocabulary.js';

const SECRET_TERM =
  'pass ?(?:word|code|phrase)|passwd|pwd|secret|token|(?:api|private|access|secret|recovery) ?key|cvv2?|cvc2?|csc|card|' +
  '(?:credit|debit)card|cardnumber|cc (?:number|num|exp)|ssn|social security(?: number)?|pin|t?otp|one time code|' +
  '(?:security|verification|recovery) code|iban|routing(?: number)?|account (?:number|num|no)|seed phrase';
const HAS_SECRET_TERM = new RegExp(`(?:^| )(${SECRET_TERM})s?(?= |$)`);
const ENDS_IN_SECRET_TERM = new RegExp(`(?:^| )(${SECRET_TERM})s?(?: number| code)?(?:$| (?:for|of|to) )`);

/** The word for which a key or a field's label stands for a secret. `shipping_address` has none, though it holds "pin". */
export function secretTermIn(name: string): string | undefined {
  return HAS_SECRET_TERM.exec(wordsOf(name).join(' '))?.[1];
}

export const isSecretToken = (autocomplete: string): boolean =>
  /(?:^|\s)(?:cc-|one-time-code|(?:new|current)-password)/i.test(autocomplete);

function passesLuhn(digits: string): boolean {
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (index % 2 ? 2 : 1));
  return weighted.reduce((sum, value) => sum + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

function holdsCardNumber(text: string): boolean {
  if (/(?<![\d+-])\d{4}([ -])\d{4}\1\d{4}\1\d{4}(?!\d)/.test(text)) return true;
  // A run that starts with + is a telephone number. A card's number may be followed by its expiry, so each start of a run counts.
  return [...text.matchAll(/\+?\d+(?:[ .-]\d+)*/g)].some(([run]) => {
    let digits = '';
    for (const group of run.split(/[ .-]/)) {
      digits += group;
      if (/^[2-6]\d{12,18}$/.test(digits) && passesLuhn(digits)) return true;
    }
    return false;
  });
}

function holdsIban(text: string): boolean {
  return [...text.toUpperCase().matchAll(/\b([A-Z]{2}\d\d)((?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?)\b/g)].some(
    ([, start, rest]) => {
      const digits = [...`${rest}${start}`.replaceAll(' ', '')].map((char) => Number.parseInt(char, 36)).join('');
      return BigInt(digits) % 97n === 1n;
    },
  );
}

const CREDENTIALS = [
  /-----BEGIN [A-Z ]*PRIVATE KEY/,
  /\beyJ[\w-]{8,}\.[\w-]{8,}\./,
  /\b(?:sk-|[rs]k_(?:live|test)_|gh[pousr]_|github_pat_|xox[abp]-|AIza)[\w-]{16,}/,
  /\bAKIA[A-Z\d]{16}\b/,
];

function secretInText(given: string): string | undefined {
  const text = given.normalize('NFKC').replace(/\p{Pd}/gu, '-');
  if (holdsCardNumber(text)) return 'a card number';
  if (holdsIban(text)) return 'an IBAN';
  if (/(?<![\d-])\d{3}-\d\d-\d{4}(?![\d-])/.test(text)) return 'a social security number';
  return CREDENTIALS.some((pattern) => pattern.test(text)) ? 'a key or token' : undefined;
}

function secretInValue(value: unknown): string | undefined {
  if (Array.isArray(value)) return value.map(secretInValue).find(Boolean);
  if (!isRecord(value)) return secretInText(String(value));
  const term = Object.keys(value).map(secretTermIn).find(Boolean);
  return term ? `a member named "${term}"` : secretInValue(Object.entries(value));
}

/** Why a fact must not be saved, in words that do not repeat the secret. */
export function refusalOf(fact: {
  key: string;
  value: unknown;
  description?: string;
  autocomplete?: string;
}): string | undefined {
  const { key, value, description = '', autocomplete = '' } = fact;
  const term = secretTermIn(key);
  if (term) return `its key names a secret ("${term}")`;
  if (isSecretToken(autocomplete)) return 'its autocomplete token is that of a secret';
  // Only what the description is about counts: "address for password resets" describes an address.
  const described = ENDS_IN_SECRET_TERM.exec(wordsOf(description).join(' '))?.[1];
  if (described) return `it is described as a secret ("${described}")`;
  const held = secretInValue([key, value, description]);
  return held && `it holds ${held}`;
}
