// Finds a quote in a text. Typography may differ; words, numbers and sense may not.

import { collapseSpaces } from '../../core/content.js';
import { anyOf } from './patterns.js';
import { sentenceAround, sentencesOf } from './sentences.js';

export const MIN_QUOTE_CHARS = 12;
export const ABSENT = 'the page does not have these words';
const MIN_PIECE_CHARS = 4;
const MAX_SKIPPED_CHARS = 300;
const LEAST_LIKENESS = 0.35;

const UNSEEN = '\u200b';
const ELLIPSIS = /\s*[[(]?(?:\. ?\. ?\.)[\])]?\s*/;
const MARKDOWN = anyOf(
  'gmu',
  /^[ >-]*`{3,}[\w+#.-]*$|^ *(?:(?:#{1,6}|[-*>])(?: +|$))+|^[ |]*---[ |-]*$/u,
  /\]\([^\s()]*(?:\([^\s()]*\))?\)|(?<!\\)\[(?=(?:\\.|[^[\]\\])*\]\([^\s()]*[()])|\\(?=[|[\]])|`+|~~/u,
  // Stars between digits multiply, and underscores inside a word are part of it.
  /(?<![\d*]|\d (?=\*+ \d))\*+|(?<=\d)\*+(?![\d*])|(?<![\p{L}\p{N}_])_+|(?<!_)_+(?![\p{L}\p{N}_])/u,
  /(?<=\p{L})[-‐‑](?=\p{L})/u,
);
/** In a quote these may be Markdown for a list. In a page they are always its own words, as where a PDF's line starts with the end of a date. */
const ITEM_NUMBERS = /^[ >-]*(?:\d{1,3}\. )+/gm;
const VARIANTS: [RegExp, string][] = [
  [/\p{Cf}/u, ''],
  [/[\s|]/, ' '],
  [/["‘’‚‛“”„‟«»‹›′″ʼ]/, "'"],
  [/[\p{Pd}−]/u, '-'],
];
const NEGATING_WORDS = [
  String.raw`not|no|non|never|neither|nor|none|nobody|cannot|without|hardly|\p{L}+n['’]t|(?:fail(?:s|ed)?|unable) to`,
  String.raw`не|ни|нет|без|никогда|нельзя|nicht|kein\p{L}*|pas`,
].join('|');
const NEGATION = String.raw`(?<![\p{L}\p{N}])(?:${NEGATING_WORDS})(?![\p{L}\p{N}])|[不没沒未无無非][有是会會能法再得曾]?`;
const HAS_NEGATION = new RegExp(NEGATION, 'iu');
const AFTER_NEGATION = new RegExp(`(?:${NEGATION})[^\\S\\n]?-?$`, 'iu');
const BEFORE_NEGATION = /^ (?:not|never)\b(?! only)/i;
const CLAUSE_BREAK = anyOf(
  'iu',
  /[.,;:!?]["”’)]*\s|[。，；：！？—]|\s[-–|]\s|\n\n/u,
  /\s(?:and|but|because|although|though|while|whereas|until|unless|when|after|before|so|и|но|а)\s/u,
);
/** A negation that affirms what follows it. */
const AFFIRMING =
  /\b(?:no|not|without) (?:an? |any )?(?:only|just|doubt|question|secret|surpris\w+|wonder|deny\w*)\b/gi;
/** Words that put a claim under the negation before them, as in "no evidence that". */
const OPENS_CLAIM = anyOf(
  'iu',
  /\b(?:that|whether|evidence|proof|true|prove[dns]?|show[ns]?|showed|suggests?|means?|says?|said|think|believes?)\s/u,
  /\s(?:что|будто|dass)\s|证据|表明|证明|认为/u,
);
/** All that may stand between a negation and the words it denies, as in "not significantly" and "none of". */
const ONLY_QUALIFIERS = /^(?:\s+(?:\w+ly|yet|even|ever|always|longer|be|been|of|an?|the|any))+\s+$/i;
const MAX_CLAUSE_CHARS = 200;
/** Letters of scripts that put spaces between words. */
const SPACED = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]`;
const INSIDE_WORD = new RegExp(`^(?:${SPACED}){2}`, 'u');

export interface Span {
  start: number;
  end: number;
}

export interface Refusal {
  fault: string;
  closest: string | undefined;
}

/** One span for each piece between ellipses. */
export type Finding = { spans: Span[] } | Refusal;

interface Folded {
  text: string;
  /** Where in the original each character came from. */
  origins: Uint32Array;
}

const folds = new Map<string, string>();

function foldCharacter(character: string): string {
  let folded = folds.get(character);
  if (folded === undefined) {
    // Ligatures, wide forms and the ellipsis become plain letters. Superscripts stay, since 10² is not 102.
    const plain = /[…\ufb00-\ufeff\uff00-\uffef]/.test(character) ? character.normalize('NFKC') : character;
    folded =
      VARIANTS.find(([pattern]) => pattern.test(plain))?.[1] ?? plain.toLowerCase().replace('ё', 'е').replace('ς', 'σ');
    folds.set(character, folded);
  }
  return folded;
}

/** The text without case, Markdown and typographic variants. */
function fold(original: string): Folded {
  const unmarked = original.replace(MARKDOWN, (markup) => UNSEEN.repeat(markup.length));
  const characters: string[] = [];
  const origins: number[] = [];
  for (let at = 0; at < unmarked.length; at++) {
    const folded = foldCharacter(unmarked[at] as string);
    if (folded === '' || (folded === ' ' && (characters.at(-1) ?? ' ') === ' ')) continue;
    characters.push(folded);
    for (let count = 0; count < folded.length; count++) origins.push(at);
  }
  return { text: characters.join(''), origins: Uint32Array.from(origins) };
}

/** Whether a negation earlier in the clause reaches the words at `start`. */
function isDenied(page: string, start: number): boolean {
  const lead = page.slice(Math.max(0, start - MAX_CLAUSE_CHARS), start).replace(/,(?= (?:что|будто|dass) )/g, '');
  const clause = (lead.split(CLAUSE_BREAK).at(-1) ?? '').replace(AFFIRMING, '');
  const [, ...negated] = clause.split(HAS_NEGATION);
  return negated.some((words) => OPENS_CLAIM.test(words)) || ONLY_QUALIFIERS.test(negated.at(-1) ?? '');
}

/** Why these words, though they are on the page, do not say there what they say alone. */
function distortion(page: string, { start, end }: Span): string | undefined {
  const before = page.slice(Math.max(0, start - 20), start);
  const after = page.slice(end, end + 20);
  const cutsNumber =
    (/\d/.test(page[start] ?? '') && /(?:\d[.,:/]?|(?:^|[\s(])[-−.])$/.test(before)) ||
    (/\d/.test(page[end - 1] ?? '') &&
      /^(?:[.,:/]?\d|[ \u202f]\d{3}\b| ?(?:%|[万亿千¹²³⁰⁴-⁹]|thousand|[mb]illion|trillion|тыс|млн|млрд))/.test(after));
  if (cutsNumber) return 'it cuts a number short';
  const cutsWord =
    [start, end].some((at) => at > 0 && INSIDE_WORD.test(page.slice(at - 1, at + 1))) || /^['’]t\b/.test(after);
  if (cutsWord) return 'it begins or ends inside a word';
  const endsInWord = /\p{L}/u.test(page[end - 1] ?? '');
  if (AFTER_NEGATION.test(before) || (endsInWord && BEFORE_NEGATION.test(after))) return 'it leaves out a negation';
  return undefined;
}

function omission(skipped: string): string | undefined {
  if (skipped.length > MAX_SKIPPED_CHARS || skipped.includes('\n\n')) return 'its ellipsis joins distant passages';
  return HAS_NEGATION.test(skipped) ? 'its ellipsis leaves out a negation' : undefined;
}

const trigramsOf = (text: string): Set<string> => new Set(Array.from(text.slice(2), (_, at) => text.slice(at, at + 3)));

/** The sentence most like the quote, by the share of trigrams that they have in common. */
function closestTo(quote: string, page: string): string | undefined {
  const wanted = trigramsOf(quote.toLowerCase());
  let [closest, most]: [string | undefined, number] = [undefined, LEAST_LIKENESS];
  for (const sentence of page.split('\n\n').flatMap((block) => sentencesOf(collapseSpaces(block), 400))) {
    const offered = trigramsOf(sentence.toLowerCase());
    const shared = [...offered].filter((trigram) => wanted.has(trigram)).length;
    const likeness = (2 * shared) / (wanted.size + Math.min(offered.size, 2 * wanted.size));
    if (likeness > most) [closest, most] = [sentence.trim(), likeness];
  }
  return closest;
}

const trimmed = (folded: string): string => folded.replace(/^(?:[ ']|\.{3})+|(?<![ '.,;:。])[ '.,;:。]+$/g, '');

export function isTooShort(quote: string): boolean {
  const { text } = fold(quote.replace(ITEM_NUMBERS, ''));
  // A CJK character says as much as two or three letters.
  const weight = text
    .split(ELLIPSIS)
    .join('')
    .trim()
    .replace(/[\u3040-\ud7ff]/g, '..').length;
  return weight < MIN_QUOTE_CHARS || !/[\p{L}\p{N}]/u.test(text);
}

function findQuote(quote: string, page: string, { text, origins }: Folded): Finding {
  const wanted = trimmed(fold(quote.normalize()).text);
  let refusal: Refusal | undefined;
  const spanAt = (at: number, piece: string): Span => ({
    start: origins[at] as number,
    end: (origins[at + piece.length - 1] as number) + 1,
  });

  /** Every sound place of each piece in turn, each with the pieces before it. */
  const follow = (chains: Span[][] | undefined, piece: string): Span[][] => {
    const found: Span[][] = [];
    let last = -1;
    for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) {
      const span = spanAt(at, piece);
      while (chains && (chains[last + 1]?.at(-1)?.end ?? Number.POSITIVE_INFINITY) <= span.start) last++;
      const chain = chains ? chains[last] : [];
      if (!chain) continue;
      const previous = chain.at(-1);
      const leftOut = previous
        ? omission(page.slice(previous.end, span.start))
        : isDenied(page, span.start) && 'it leaves out a negation earlier in its clause';
      const fault = leftOut || distortion(page, span);
      if (fault) refusal ??= { fault, closest: sentenceAround(page, span) };
      else found.push([...chain, span]);
    }
    return found;
  };

  const pieces = wanted.split(ELLIPSIS).map(trimmed).filter(Boolean);
  // The page itself may hold the ellipsis.
  const [whole] = follow(undefined, wanted);
  if (whole) return { spans: whole };
  if (pieces.length > 1 && pieces.some((piece) => piece.length < MIN_PIECE_CHARS))
    return {
      fault: `each piece around an ellipsis needs ${MIN_PIECE_CHARS} characters`,
      closest: closestTo(quote, page),
    };
  const [spans] = pieces.reduce(follow, undefined as Span[][] | undefined) ?? [];
  return spans ? { spans } : (refusal ?? { fault: ABSENT, closest: closestTo(quote, page) });
}

/** Makes the function that tells where a quote stands in a page whose blocks are set apart by empty lines. The page is folded only once. */
export function quoteFinder(page: string): (quote: string) => Finding {
  const folded = fold(page);
  return (quote) => {
    const found = findQuote(quote, page, folded);
    const unnumbered = quote.replace(ITEM_NUMBERS, '');
    const isAbsent = 'fault' in found && found.fault === ABSENT;
    return isAbsent && unnumbered !== quote ? findQuote(unnumbered, page, folded) : found;
  };
}
