import { stemmer as stemEnglish } from '@orama/stemmers/english';
import { stemmer as stemRussian } from '@orama/stemmers/russian';
import { STOP_WORDS } from './stop-words.js';

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, 'u');
/** Splits `getURLsForHTMLPage` into get, URLs, For, HTML and Page. */
const CAMEL_JOINT = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const INVISIBLE = /\u00ad|\u200c|\u200d|\u2060/g;
const MAX_STEMMED_CHARS = 40;
const MAX_REMEMBERED_WORDS = 100_000;

export interface TermOptions {
  /** Keeps words such as "the" and "up". For names, and for a query that holds nothing else. */
  keepStopWords?: boolean;
}

/** Lower case, without the accents of Latin letters and Russian stress marks. */
function fold(word: string): string {
  return word
    .toLowerCase()
    .normalize('NFD')
    .replace(/(?<=[a-zе])\p{M}+|(?<=\p{sc=Cyrillic})\u0301/gu, '')
    .normalize('NFC');
}

function stem(word: string): string {
  if (word.length > MAX_STEMMED_CHARS) return word;
  if (/^[a-z]+$/.test(word)) return stemEnglish(word);
  return /^[а-я]+$/.test(word) ? stemRussian(word) : word;
}

/** Scripts written without spaces are matched by their characters and by each pair of neighbours. */
function characterTerms(run: string): string[] {
  const characters = [...run];
  return characters.flatMap((character, at) => (at === 0 ? character : [characters[at - 1] + character, character]));
}

function spacedTerms(word: string, keepStopWords: boolean): string[] {
  const parts = word.split(CAMEL_JOINT);
  // The whole word stays too, so that "youtube" finds "YouTube".
  return (parts.length > 1 ? [...parts, word] : parts)
    .map(fold)
    .filter((part) => part !== '' && (keepStopWords || !STOP_WORDS.has(part) || (part === 'us' && word === 'US')))
    .map(stem);
}

function termsOfWord(written: string, keepStopWords: boolean): string[] {
  const word = written.normalize('NFKC');
  // The plain form may be several words, as 1⁄2 is.
  if (word !== written) return termsOf(word, { keepStopWords });
  if (!HAS_UNSPACED.test(word)) return spacedTerms(word, keepStopWords);
  return word
    .split(UNSPACED_RUN)
    .flatMap((run, at) => (at % 2 ? characterTerms(run) : spacedTerms(run, keepStopWords)));
}

// Stemming is most of the cost, and words repeat.
const remembered = new Map<string, string[]>();

function rememberedTerms(word: string): string[] {
  let terms = remembered.get(word);
  if (terms) return terms;
  if (word.length > MAX_STEMMED_CHARS) return termsOfWord(word, false);
  if (remembered.size >= MAX_REMEMBERED_WORDS) remembered.clear();
  // A copy, since a slice would keep the whole text that it came from alive.
  const copy = Buffer.from(word).toString();
  terms = termsOfWord(copy, false);
  remembered.set(copy, terms);
  return terms;
}

/**
 * The terms by which a text is found, in order and with repeats: English and Russian stems, the parts of camelCase and snake_case names,
 * and characters and pairs of Chinese, Japanese, Korean and Thai. Words of other languages are matched whole.
 */
export function termsOf(text: string, { keepStopWords = false }: TermOptions = {}): string[] {
  const terms: string[] = [];
  for (const word of text.replace(INVISIBLE, '').match(WORD) ?? []) {
    for (const term of keepStopWords ? termsOfWord(word, true) : rememberedTerms(word)) terms.push(term);
  }
  return terms;
}
