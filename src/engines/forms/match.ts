// Which field a key of `values` means.
import { LRUCache } from 'lru-cache';
import * as vocabulary from '../memory/vocabulary.js';
import type { Choice } from './page-types.js';
import type { Field } from './reading.js';

export interface Target {
  field: Field;
  /** Set where the key names one radio or box of a group, as in `{"Pro plan": true}`. */
  option?: Choice;
}

export interface Match {
  /** More than one where the key is ambiguous. */
  targets: Target[];
  rank: number;
}

const RANK = {
  ref: 9,
  label: 8,
  name: 7,
  sameWords: 6,
  inSection: 5,
  placeholder: 4,
  group: 3,
  synonym: 2,
  someWords: 1,
} as const;
/** Below this a match is a guess, which gives way if the right field appears later. */
export const EXACT = RANK.placeholder;
export const SYNONYM = RANK.synonym;

/** Every key meets every label, round after round. */
function remembered<T extends object>(read: (text: string) => T): (text: string) => T {
  const cache = new LRUCache<string, T>({ max: 20_000, memoMethod: (text) => read(text) });
  return (text) => cache.memo(text);
}

const wordsOf = remembered(vocabulary.wordsOf);
const meaningOf = remembered(vocabulary.meaningOf);

const MARK = /^(?:required|optional)$/;

const fold = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[\s*:]+/g, ' ')
    .trim();

const joined = (text: string): string =>
  wordsOf(text)
    .filter((word) => !MARK.test(word))
    .join('');

function isSynonym(key: string, { label, autocomplete }: Field): boolean {
  const asked = meaningOf(key);
  const written = meaningOf(label);
  const stated = autocomplete ? vocabulary.meaningOfAttribute(autocomplete) : undefined;
  const same = (tokens: readonly string[] = []): boolean =>
    asked.tokens.length > 0 && asked.tokens.join() === tokens.join();
  if (same(written.tokens)) return asked.qualifiers.join() === written.qualifiers.join();
  return same(stated?.tokens) && asked.qualifiers.every((word) => stated?.qualifiers.includes(word));
}

/** "Terms" finds "I accept the terms". "Name" does not find "Company name", which is another thing. */
function isPartOf(key: string, label: string): boolean {
  const words = wordsOf(label);
  const asked = wordsOf(key);
  const { tokens } = meaningOf(key);
  const offered = meaningOf(label).tokens;
  return (
    asked.length > 0 && asked.every((word) => words.includes(word)) && tokens.every((token) => offered.includes(token))
  );
}

/** A text in the two forms in which it is compared. */
const formsOf = remembered((text) => ({ folded: fold(text), words: joined(text) }));

const namesByField = new WeakMap<Field, ReturnType<typeof namesOf>>();

function namesOf({ label, name, htmlId, section, group, placeholder }: Field): {
  folded: string;
  byWords: Map<string, number>;
} {
  const ranked: [string, number][] = [
    [group, RANK.group],
    [placeholder, RANK.placeholder],
    ...[name, htmlId, section + label, group + label].map((text): [string, number] => [text, RANK.inSection]),
    [label, RANK.sameWords],
  ];
  const byWords = new Map(ranked.map(([text, rank]) => [formsOf(text).words, rank]));
  byWords.delete('');
  return { folded: formsOf(label).folded, byWords };
}

/** By look-up alone. */
function plainRankOf(key: string, field: Field): number {
  const names = namesByField.get(field) ?? namesOf(field);
  namesByField.set(field, names);
  const { folded, words } = formsOf(key);
  if (field.refs.includes(key)) return RANK.ref;
  if (folded === names.folded) return RANK.label;
  return key === field.name || key === field.htmlId ? RANK.name : (names.byWords.get(words) ?? 0);
}

export function rankOf(key: string, field: Field): number {
  const plain = plainRankOf(key, field);
  if (plain > 0 || formsOf(key).words === '') return plain;
  if (isSynonym(key, field)) return RANK.synonym;
  // "Billing city" finds "City" under "Billing address".
  const namesLabel = wordsOf(field.label).some((word) => wordsOf(key).includes(word));
  return isPartOf(key, field.label) ||
    (namesLabel &&
      isPartOf(field.label, key) &&
      wordsOf(key).every((word) => wordsOf(`${field.section} ${field.group} ${field.label}`).includes(word)))
    ? RANK.someWords
    : 0;
}

function rankOfOption(key: string, field: Field, option: Choice): number {
  if (field.frame.refOf(option.id) === key) return RANK.ref;
  // The group's own label or name comes first.
  if (joined(key) !== '' && joined(key) === joined(option.text)) return RANK.inSection;
  if (field.name === '' && key === option.name) return RANK.name;
  return isPartOf(key, option.text) ? RANK.someWords : 0;
}

const isSwitchWord = (value: unknown): boolean =>
  typeof value === 'boolean' || /^(?:true|false|yes|no|on|off)$/i.test(String(value));

function candidates(key: string, value: unknown, field: Field, ranking: typeof rankOf): (Target & { rank: number })[] {
  const own = { field, rank: ranking(key, field) };
  if ((field.kind !== 'radios' && field.kind !== 'checkboxes') || !isSwitchWord(value)) return [own];
  const options = (field.options ?? []).map((option) => ({ field, option, rank: rankOfOption(key, field, option) }));
  // A group has the ref of its first member. With a plain true or false, that member is meant, unless the choices are themselves yes and no.
  const isYesNo = field.options?.some(({ text }) => isSwitchWord(text)) && typeof value !== 'boolean';
  return own.rank === RANK.ref && !isYesNo ? options : [own, ...options.filter(({ rank }) => rank > own.rank)];
}

function matchAmong(key: string, value: unknown, fields: readonly Field[]): Match {
  const trimmed = key.trim();
  // Guessing is slow, and is needed only for a key that no field has among its names.
  const named = fields.filter((field) => field.options !== undefined || plainRankOf(trimmed, field) > 0);
  const plain = named.flatMap((field) => candidates(trimmed, value, field, plainRankOf));
  const all = plain.some((each) => each.rank >= EXACT)
    ? plain
    : fields.flatMap((field) => candidates(trimmed, value, field, rankOf));
  const rank = all.reduce((most, each) => Math.max(most, each.rank), 0);
  const best = rank > 0 ? all.filter((each) => each.rank === rank) : [];
  const enabled = best.filter(({ field }) => !field.isDisabled && !field.isReadOnly);
  return { rank, targets: enabled.length > 0 ? enabled : best };
}

export interface Matching {
  matches: Map<string, Match>;
  /** The form that fits the keys best, and any that fits as well. */
  form: string | undefined;
  rivals: string[];
}

/** Matches within the form that fits best. A key that it lacks may still name a field elsewhere exactly, as in a payment frame. */
export function matchKeys(
  values: ReadonlyMap<string, unknown>,
  fields: readonly Field[],
  preferred?: string,
): Matching {
  const scored = [...new Set(fields.map(({ formRef }) => formRef))].map((form) => {
    const own = fields.filter(({ formRef }) => formRef === form);
    const matches = new Map([...values].map(([key, value]) => [key, matchAmong(key, value, own)]));
    const score = [...matches.values()].reduce(
      (sum, { rank }) => sum + (rank === RANK.ref ? 100 : rank >= EXACT ? 2 : Math.min(rank, 1)),
      0,
    );
    return { form, matches, score };
  });
  const top = Math.max(1, ...scored.map(({ score }) => score));
  const best = scored.filter(({ score }) => score === top);
  const chosen = best.find(({ form }) => form === preferred) ?? best[0];
  const matches = new Map<string, Match>();
  for (const [key, value] of values) {
    const inForm = chosen?.matches.get(key) ?? { rank: 0, targets: [] };
    const anywhere = inForm.rank >= EXACT ? inForm : matchAmong(key, value, fields);
    matches.set(key, anywhere.rank >= EXACT ? anywhere : inForm);
  }
  // A guess never lands on a field that another key names exactly.
  const named = new Set(
    [...matches.values()].flatMap(({ rank, targets }) =>
      rank >= EXACT && targets.length === 1 && !targets[0]?.option ? targets[0]?.field : [],
    ),
  );
  for (const match of matches.values())
    if (match.rank < EXACT) match.targets = match.targets.filter(({ field }) => !named.has(field));
  return { matches, form: chosen?.form, rivals: best.filter((each) => each !== chosen).map(({ form }) => form) };
}
