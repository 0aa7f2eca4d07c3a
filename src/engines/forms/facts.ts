// Where forms meet memory: `{{fact:KEY}}`, `auto`, and what is learned from a submit.
import { digest } from '../../core/digest.js';
import type { Secrets } from '../../core/secrets.js';
import type { ToolContext } from '../../core/tool.js';
import { type Suggestion, suggestFacts } from '../memory/autofill.js';
import { type FormNotes, foldKey, Memory, unknownFact } from '../memory/memory.js';
import type { Runtime } from '../runtime.js';
import type { Entry } from './filling.js';
import type { Verified } from './ledger.js';
import { partsOf, runsIn } from './parts.js';
import { type Field, type Form, placeOf } from './reading.js';
import { fitsAField, switchOf, textsOf } from './values.js';

const PLACEHOLDER = /^\s*\{\{\s*fact\s*:\s*([^{}]+?)\s*\}\}\s*$/i;
export const MENTIONS_FACT = /\{\{\s*fact\s*:/i;
const ERROR_KEPT_MS = 30 * 24 * 60 * 60_000;
const MAX_ERRORS = 5;

/** From now on these appear in nothing that the session is told or logs. A bare yes or no gives nothing away. */
export function hideValues(value: unknown, secrets: Secrets): void {
  for (const text of textsOf(value)) if (switchOf(text) === undefined) secrets.addPersonal(text);
}

/** Puts facts in place of their placeholders. An unknown key fails before anything is filled. */
export async function withFacts(entries: readonly Entry[], runtime: Runtime, call: ToolContext): Promise<Entry[]> {
  const keyIn = (value: unknown): string | undefined =>
    typeof value === 'string' ? PLACEHOLDER.exec(value)?.[1] : undefined;
  if (!entries.some(({ value }) => [value].flat().some(keyIn))) return [...entries];
  const facts = await (await Memory.open(runtime, call.user, call)).facts();
  return entries.map((entry) => {
    let used: string | undefined;
    const resolved = (item: unknown): unknown => {
      const key = keyIn(item);
      if (key === undefined) return item;
      const fact = facts.find((each) => foldKey(each.key) === foldKey(key));
      if (!fact) throw unknownFact(key, facts);
      hideValues(fact.value, call.session.secrets);
      used = fact.key;
      return fact.value;
    };
    const value = Array.isArray(entry.value) ? entry.value.flatMap(resolved) : resolved(entry.value);
    return { ...entry, value, fact: used };
  });
}

/** The same on each visit: the site, and what the form asks. */
const idOfForm = ({ url, fields }: Form): string =>
  digest(
    new URL(url).origin,
    fields.map(({ signature }) => signature),
  );

/** Consent is not memory's to give, and neither is a file. */
const takesFacts = ({ kind, isDisabled, isReadOnly }: Field): boolean =>
  kind !== 'checkbox' && kind !== 'file' && !isDisabled && (!isReadOnly || kind === 'calendar' || kind === 'combobox');

export interface Knowledge {
  suggestions: Map<Field, Suggestion>;
  /** What the form has complained of lately. */
  errors: string[];
}

const recent = ({ errors }: FormNotes): FormNotes['errors'] =>
  errors.filter(({ at }) => Date.now() - at < ERROR_KEPT_MS);

export async function knowledgeOf(form: Form, runtime: Runtime, call: ToolContext): Promise<Knowledge> {
  const memory = await Memory.open(runtime, call.user, call);
  const [facts, notes] = await Promise.all([memory.facts(), memory.notesOn(idOfForm(form))]);
  const usable = facts.filter(({ value }) => fitsAField(value));
  const fields = form.fields.filter(takesFacts);
  // "Date of birth" above Day, Month and Year asks for one fact, which is offered at its first box.
  const runs = runsIn(fields).filter(
    ({ title, boxes }) => title !== boxes[0] && usable.some(({ value }) => partsOf(value, boxes)),
  );
  const blanks = [...fields, ...runs.map(({ title }) => title)].map((field) => ({
    ...field,
    id: field.signature,
    section: placeOf(field),
  }));
  const found = await suggestFacts({ blanks, notes }, usable, runtime, call);
  const suggestions = new Map<Field, Suggestion>();
  for (const [index, suggestion] of found.entries()) {
    const boxes = runs[index - fields.length]?.boxes;
    if (suggestion && (!boxes || partsOf(suggestion.fact.value, boxes)))
      suggestions.set((boxes?.[0] ?? fields[index]) as Field, suggestion);
  }
  return { suggestions, errors: recent(notes).map(({ text }) => text) };
}

/** A fact's place in a form is strengthened when the form is accepted, and dropped once that field has been refused more often. */
export async function learn(
  submit: {
    form: Form;
    entries: readonly Verified[];
    isAccepted: boolean;
    refused: readonly Field[];
    complaints: readonly string[];
  },
  runtime: Runtime,
  call: ToolContext,
): Promise<void> {
  const { form, entries, isAccepted, refused, complaints } = submit;
  const withFact = entries.filter(({ fact }) => fact !== undefined);
  if (!Memory.isOn(runtime) || (withFact.length === 0 && complaints.length === 0)) return;
  const memory = await Memory.open(runtime, call.user, call);
  const notes = await memory.notesOn(idOfForm(form));
  const playbook = new Map(Object.entries(notes.playbook));
  for (const { field, fact = '' } of withFact) {
    const known = playbook.get(field.signature);
    const record = known?.fact === fact ? known : { fact, wins: 0, losses: 0 };
    if (isAccepted) record.wins++;
    else if (refused.some(({ signature }) => signature === field.signature)) record.losses++;
    if (record.wins > 0 && record.wins >= record.losses) playbook.set(field.signature, record);
    else if (record === known) playbook.delete(field.signature);
  }
  const typed = form.fields
    .flatMap(({ kind, values }) => (kind === 'checkbox' ? [] : values))
    .filter((value) => value.length > 1);
  const texts = complaints.map((text) =>
    call.session.secrets.redact(typed.reduce((rest, value) => rest.replaceAll(value, '…'), text)),
  );
  const errors = [
    ...texts.map((text) => ({ text, at: Date.now() })),
    ...recent(notes).filter(({ text }) => !texts.includes(text)),
  ];
  await memory.keepNotes({ ...notes, playbook: Object.fromEntries(playbook), errors: errors.slice(0, MAX_ERRORS) });
}
