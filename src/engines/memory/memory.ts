import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { plainJson, stringifyJson } from '../../core/json.js';
import { suggest } from '../../core/suggest.js';
import type { Cancellation } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import { refusalOf } from './refusal.js';
import { ephemeralShelves, localShelves, type Shelf, type ShelfMaker } from './shelf.js';
import { meaningOfAttribute } from './vocabulary.js';

export interface Fact {
  key: string;
  value: unknown;
  description?: string;
  autocomplete?: string;
}

/** What past submits of one form taught. It holds no value. */
export interface FormNotes {
  id: string;
  /** By field: the key of the fact that filled it, and how often the form was then accepted and refused. */
  playbook: Record<string, { fact: string; wins: number; losses: number }>;
  errors: { text: string; at: number }[];
  usedAt: number;
}

const MAX_KEY_CHARS = 100;
const MAX_FACT_CHARS = 10_000;
const MAX_FACTS = 1000;
const MAX_FORMS = 500;

const ephemeral: Engine<{ shelves: ShelfMaker }> = () => ({ shelves: ephemeralShelves() });

export const foldKey = (key: string): string => key.trim().normalize('NFC').toLowerCase();

export function unknownFact(key: string, facts: readonly Fact[]): ToolError {
  const hint =
    facts.length > 0
      ? suggest(
          key,
          facts.map((fact) => fact.key),
        )
      : 'No facts are saved.';
  return new ToolError('unknown_fact', `No fact has the key "${clip(key, MAX_KEY_CHARS)}".`, hint);
}

function checked(given: Fact): Fact {
  const fact = { ...given, key: given.key.trim(), value: plainJson(given.value) };
  const invalid = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);
  if (fact.key === '' || fact.key.length > MAX_KEY_CHARS || /[{}\p{Cc}]/u.test(fact.key))
    throw invalid(
      `A key is 1 to ${MAX_KEY_CHARS} characters on one line, without braces.`,
      'Use a short name such as "email".',
    );
  if (fact.value === null || fact.value === '')
    throw invalid('The value is empty.', 'To delete a fact, use memory_forget.');
  if (stringifyJson(fact).length > MAX_FACT_CHARS)
    throw new ToolError('too_large', `A fact may hold ${MAX_FACT_CHARS} characters.`, 'Save a shorter value.');
  const refusal = refusalOf(fact);
  if (refusal)
    throw new ToolError(
      'secret_refused',
      `Refused: memory keeps no secrets, and ${refusal}.`,
      'Ask the user for it whenever a form needs it.',
    );
  if (fact.autocomplete && !meaningOfAttribute(fact.autocomplete))
    throw invalid(
      `"${clip(fact.autocomplete, 50)}" is no HTML autocomplete token.`,
      'Use one such as email, tel or family-name, or leave it out.',
    );
  return fact;
}

/** One user's memory, for the length of one call. */
export class Memory {
  private readonly factShelf: Shelf;
  private readonly formShelf: Shelf;

  private constructor(
    private readonly runtime: Runtime,
    private readonly user: string,
    shelfOf: (sort: string) => Shelf,
  ) {
    this.factShelf = shelfOf('facts');
    this.formShelf = shelfOf('forms');
  }

  static isOn(runtime: Runtime): boolean {
    return runtime.settings.memory !== 'off';
  }

  /** Throws while memory is off. */
  static async open(runtime: Runtime, user: string, call: Cancellation): Promise<Memory> {
    const place = runtime.settings.memory;
    if (place === 'off')
      throw new ToolError(
        'memory_off',
        'Memory is off.',
        'The user can start Toolrig with --memory local, --memory ephemeral or --memory QDRANT_URL.',
      );
    let shelves = localShelves(runtime);
    if (place === 'ephemeral') shelves = runtime.use(ephemeral).shelves;
    else if (place !== 'local') shelves = (await import('./qdrant.js')).qdrantShelves(runtime, place);
    return new Memory(runtime, user, (sort) => shelves(user, sort, call));
  }

  /** In the order of their keys. */
  async facts(): Promise<Fact[]> {
    return (await this.readAll<Fact>(this.factShelf)).sort((a, b) => a.key.localeCompare(b.key, 'en'));
  }

  /** Resolves to whether the fact replaced another. A new value keeps the description and token of the old. */
  async remember(given: Fact): Promise<boolean> {
    const fact = checked(given);
    // Reading them all also shows a changed encryption key, before facts are written that the old key could not read.
    const facts = await this.facts();
    const old = facts.find(({ key }) => foldKey(key) === foldKey(fact.key));
    if (!old && facts.length >= MAX_FACTS)
      throw new ToolError('too_large', `Memory is full at ${MAX_FACTS} facts.`, 'Delete some with memory_forget.');
    const kept = {
      description: fact.description ?? old?.description,
      autocomplete: fact.autocomplete ?? old?.autocomplete,
    };
    await this.factShelf.set(this.idOf('fact', foldKey(fact.key)), this.runtime.vault.seal({ ...fact, ...kept }));
    return old !== undefined;
  }

  /** Also removes the fact from every playbook. Resolves to whether there was one. */
  async forget(key: string): Promise<boolean> {
    if (!(await this.factShelf.delete(this.idOf('fact', foldKey(key))))) return false;
    for (const notes of await this.readAll<FormNotes>(this.formShelf)) {
      const others = Object.entries(notes.playbook).filter(([, { fact }]) => foldKey(fact) !== foldKey(key));
      if (others.length < Object.keys(notes.playbook).length)
        await this.writeNotes({ ...notes, playbook: Object.fromEntries(others) });
    }
    return true;
  }

  async wipe(): Promise<void> {
    await Promise.all([this.factShelf.clear(), this.formShelf.clear()]);
  }

  async notesOn(id: string): Promise<FormNotes> {
    const sealed = await this.formShelf.get(this.idOf('form', id));
    return sealed ? this.runtime.vault.open(sealed) : { id, playbook: {}, errors: [], usedAt: 0 };
  }

  /** Past the limit, the form that was used longest ago is dropped. */
  async keepNotes(notes: FormNotes): Promise<void> {
    await this.writeNotes({ ...notes, usedAt: Date.now() });
    if (notes.usedAt > 0) return;
    const newestFirst = (await this.readAll<FormNotes>(this.formShelf)).sort((a, b) => b.usedAt - a.usedAt);
    for (const { id } of newestFirst.slice(MAX_FORMS)) await this.formShelf.delete(this.idOf('form', id));
  }

  private writeNotes(notes: FormNotes): Promise<void> {
    return this.formShelf.set(this.idOf('form', notes.id), this.runtime.vault.seal(notes));
  }

  private async readAll<T>(shelf: Shelf): Promise<T[]> {
    return (await shelf.all()).map((sealed) => this.runtime.vault.open<T>(sealed));
  }

  private idOf(sort: string, name: string): string {
    return this.runtime.vault.fingerprint(sort, this.user, name);
  }
}

export const textOfValue = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));

/** One line: `key: value (description)`. */
export function describeFact({ key, value, description }: Fact, maxValueChars = MAX_FACT_CHARS): string {
  return `${key}: ${clip(textOfValue(value), maxValueChars)}${description ? ` (${clip(description, maxValueChars)})` : ''}`;
}
