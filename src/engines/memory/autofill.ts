import type { Cancellation } from '../../core/tool.js';
import { embeddings, similarity } from '../embeddings/embeddings.js';
import type { Runtime } from '../runtime.js';
import { type Fact, type FormNotes, foldKey, textOfValue } from './memory.js';
import { subjectOf } from './recall.js';
import { isSecretToken, secretTermIn } from './refusal.js';
import { type Meaning, meaningfulWords, meaningOf, meaningOfAttribute, wordsOf } from './vocabulary.js';

/** What a field tells of the fact it asks for. */
export interface Blank {
  /** The same on each visit to the form. */
  id: string;
  label: string;
  name: string;
  autocomplete: string;
  /** The legend or heading that it stands under. */
  section: string;
  isSecret: boolean;
}

export interface Suggestion {
  fact: Fact;
  confidence: number;
}

/** `form_fill` takes 0.55 and above unless told otherwise. */
const CONFIDENCE = { playbook: 1, sameKey: 0.95, sameToken: 0.9, generalFact: 0.7, doubtful: 0.4 } as const;
/** Scales a cosine so that only a near paraphrase is sure enough. */
const SIMILARITY_WEIGHT = 0.6;
/** The best fact must lead a different value by this much. */
const MARGIN = 0.04;

const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));
/** A field with one of these asks about someone or something other than the user as they are now. */
const SOMEONE_ELSE =
  wordSet(`emergency friend friends recipient recipients spouse partner parent parents guardian mother father child children
  kin manager supervisor referee reference references referrer guest guests colleague landlord doctor beneficiary gift invite invitee their
  pet previous former old new other second secondary alternate alternative additional employer company school venue event product project`);
/** These narrow a field without changing whose fact it is. */
const HARMLESS = wordSet('contact personal primary main current home');
const ADDRESS_KINDS = wordSet('shipping billing delivery');

const squeezed = (text: string): string => meaningfulWords(text).join('');

const essential = (qualifiers: readonly string[]): string =>
  [
    ...new Set(
      qualifiers.filter((word) => !HARMLESS.has(word)).map((word) => (word === 'delivery' ? 'shipping' : word)),
    ),
  ]
    .sort()
    .join(' ');

function meaningOfBlank({ label, name, autocomplete, section }: Blank): Meaning {
  const written = meaningOf(label || name);
  const stated = meaningOfAttribute(autocomplete);
  const ofSection = wordsOf(section).filter((word) => SOMEONE_ELSE.has(word) || ADDRESS_KINDS.has(word));
  if (!stated) return { tokens: written.tokens, qualifiers: [...written.qualifiers, ...ofSection] };
  // Sites copy the attribute from field to field, so a label that speaks of someone else outweighs it.
  const doubts = stated.tokens[0] === 'organization' ? [] : wordsOf(label).filter((word) => SOMEONE_ELSE.has(word));
  return { tokens: stated.tokens, qualifiers: [...stated.qualifiers, ...doubts, ...ofSection] };
}

function meaningOfFact({ key, autocomplete = '' }: Fact): Meaning {
  const stated = meaningOfAttribute(autocomplete);
  if (!stated) return meaningOf(key);
  const ofKey = wordsOf(key).filter(
    (word) => ADDRESS_KINDS.has(word) || (SOMEONE_ELSE.has(word) && stated.tokens[0] !== 'organization'),
  );
  return { tokens: stated.tokens, qualifiers: [...stated.qualifiers, ...ofKey] };
}

function confidenceByWords(blank: Blank, asked: Meaning, fact: Fact, held: Meaning): number {
  const isOfSomeoneElse = wordsOf(blank.section).some((word) => SOMEONE_ELSE.has(word));
  const label = squeezed(blank.label || blank.name);
  const names = [squeezed(fact.key), squeezed(fact.description ?? '')].filter(Boolean);
  if (names.includes(squeezed(blank.section) + label)) return CONFIDENCE.sameKey;
  // An address with no comma or line break in it is all first line.
  const isFirstLine =
    `${asked.tokens} ${held.tokens}` === 'address-line1 street-address' && !/[,\n]/.test(textOfValue(fact.value));
  if (asked.tokens.length === 0 || (asked.tokens.join() !== held.tokens.join() && !isFirstLine))
    return names.includes(label) && !isOfSomeoneElse ? CONFIDENCE.sameToken : 0;
  const [wanted, had] = [essential(asked.qualifiers), essential(held.qualifiers)];
  if (isFirstLine && wanted === had) return CONFIDENCE.generalFact;
  // A section about the company is the right place for the company's name, and for nothing else of the user's.
  const isAboutCompany = asked.tokens.join() === 'organization' && /^(?:company|employer)$/.test(wanted);
  if (wanted === had || (isAboutCompany && had === ''))
    return names.includes(label) ? CONFIDENCE.sameKey : CONFIDENCE.sameToken;
  return had === '' && ADDRESS_KINDS.has(wanted) ? CONFIDENCE.generalFact : CONFIDENCE.doubtful;
}

/** The leader, unless a fact with another value is about as good. */
function clearWinner(candidates: readonly Suggestion[]): Suggestion | undefined {
  const [first, ...others] = candidates
    .filter(({ confidence }) => confidence > 0)
    .sort((a, b) => b.confidence - a.confidence);
  if (!first) return undefined;
  const rival = others.find(({ fact }) => textOfValue(fact.value) !== textOfValue(first.fact.value));
  return rival && first.confidence - rival.confidence < MARGIN ? undefined : first;
}

/** Fields that only look like they ask for the user's own fact, given what else is in the form. */
function doubtfulInForm(blanks: readonly Blank[], meanings: readonly Meaning[]): Set<Blank> {
  const hasFamilyName = meanings.some(({ tokens }) => tokens.join() === 'family-name');
  const question = (index: number): string =>
    `${meanings[index]?.tokens} ${essential(meanings[index]?.qualifiers ?? [])} ${wordsOf(blanks[index]?.label ?? '')}`;
  const questions = blanks.map((_, index) => question(index));
  return new Set(
    blanks.filter((_, index) => {
      const isAskedTwice =
        questions.indexOf(questions[index] as string) !== questions.lastIndexOf(questions[index] as string);
      // Beside "Surname", "Name" is the given name in some countries and the whole name in others.
      return isAskedTwice || (hasFamilyName && meanings[index]?.tokens.join() === 'name');
    }),
  );
}

/** For each field of a form, the fact that belongs in it and how sure that is. Secret fields get none. */
export async function suggestFacts(
  form: { blanks: readonly Blank[]; notes: FormNotes },
  facts: readonly Fact[],
  runtime: Runtime,
  call: Cancellation,
): Promise<(Suggestion | undefined)[]> {
  const { blanks, notes } = form;
  const asked = blanks.map(meaningOfBlank);
  const held = facts.map(meaningOfFact);
  const doubtful = doubtfulInForm(blanks, asked);
  const texts = [...facts.map(subjectOf), ...blanks.map(({ section, label, name }) => `${section} ${label || name}`)];
  const vectors =
    runtime.settings.embeddings && facts.length > 0 ? await runtime.use(embeddings).embed(texts, call) : undefined;

  return blanks.map((blank, at) => {
    if (blank.isSecret || isSecretToken(blank.autocomplete) || secretTermIn(blank.label)) return undefined;
    const proven =
      Object.hasOwn(notes.playbook, blank.id) &&
      facts.find(({ key }) => foldKey(key) === foldKey(notes.playbook[blank.id]?.fact ?? ''));
    if (proven) return { fact: proven, confidence: CONFIDENCE.playbook };
    const meaning = asked[at] as Meaning;
    const byWords = facts.map((fact, index) => ({
      fact,
      confidence: confidenceByWords(blank, meaning, fact, held[index] as Meaning),
    }));
    // Similarity decides only where the vocabulary has nothing to say: to a model, a first name is very like a last name.
    const isBeyondWords = meaning.tokens.length === 0 && !meaning.qualifiers.some((word) => SOMEONE_ELSE.has(word));
    const byMeaning = (index: number): number =>
      vectors && isBeyondWords
        ? SIMILARITY_WEIGHT * similarity(vectors[facts.length + at] as Float32Array, vectors[index] as Float32Array)
        : 0;
    const best = clearWinner(
      byWords.map(({ fact, confidence }, index) => ({ fact, confidence: confidence || byMeaning(index) })),
    );
    return best && doubtful.has(blank) ? { ...best, confidence: Math.min(best.confidence, CONFIDENCE.doubtful) } : best;
  });
}
