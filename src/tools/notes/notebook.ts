import { ToolError } from '../../core/errors.js';
import type { Collection, Collections } from '../../core/store.js';
import type { ToolContext } from '../../core/tool.js';
import type { Runtime } from '../../engines/runtime.js';

export interface Note {
  id: number;
  text: string;
  tags: string[];
  at: string;
}

const MAX_NOTES = 10_000;

const keyOf = (id: number): string => String(id).padStart(10, '0');

/** The notes that one agent keeps for one user, across sessions. They are stored encrypted. */
export class Notebook {
  constructor(
    private readonly runtime: Runtime,
    private readonly owner: Pick<ToolContext, 'user' | 'agent'>,
  ) {}

  /** @param replaces The id of a note that this one takes the place of. */
  add(text: string, tags: string[], replaces?: number): Promise<Note> {
    const { store, vault } = this.runtime;
    return store.transaction(JSON.stringify(['journal', this.owner.user, this.owner.agent]), async (collections) => {
      const notes = this.notes(collections);
      const [last] = await notes.list({ reverse: true, limit: 1 });
      if (replaces !== undefined && !(await notes.delete(keyOf(replaces))))
        throw new ToolError(
          'not_found',
          `There is no note #${replaces}.`,
          'Use an id that `recall` gave, or leave `replaces` out.',
        );
      if ((await notes.count()) >= MAX_NOTES)
        throw new ToolError(
          'quota_exceeded',
          `The journal is full at ${MAX_NOTES} notes.`,
          'Give `replaces` the id of one that is out of date.',
        );
      const note = { id: Number(last?.key ?? 0) + 1, text, tags, at: new Date().toISOString() };
      await notes.set(keyOf(note.id), vault.seal(note));
      return note;
    });
  }

  /** Newest first. */
  async all(): Promise<Note[]> {
    const { store, vault } = this.runtime;
    return (await this.notes(store).list({ reverse: true })).map(({ value }) => vault.open<Note>(value));
  }

  private notes(collections: Collections): Collection<string> {
    return collections.collection({ user: this.owner.user }, 'journal', this.owner.agent);
  }
}
