import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { type Note, Notebook } from './notebook.js';

const MAX_NOTE_CHARS = 10_000;

/** Best first, and newest first where they tie. */
async function ranked(notes: Note[], query: string): Promise<Note[]> {
  const [{ Bm25 }, { termsOf }] = await Promise.all([
    import('../../engines/rank/bm25.js'),
    import('../../engines/rank/terms.js'),
  ]);
  const options = { keepStopWords: termsOf(query).length === 0 };
  const index = new Bm25(notes.map(({ text, tags }) => termsOf([text, ...tags].join(' '), options)));
  return index.search(termsOf(query, options)).map((match) => notes[match.index] as Note);
}

const lineOf = ({ id, at, text, tags }: Note): string =>
  `#${id} ${at.slice(0, 10)}${tags.length > 0 ? ` [${tags.join(', ')}]` : ''}: ${text}`;

export const journal = defineKind({
  summary: "Writes one of the agent's own notes, kept for each user across sessions.",
  config: z.strictObject({}),
  create: (_config, { runtime }) => ({
    name: 'journal',
    description: 'Writes a note to yourself, which recall finds in this and later conversations.',
    inputSchema: objectSchema(
      {
        text: { type: 'string', pattern: '\\S', maxLength: MAX_NOTE_CHARS },
        tags: { type: 'array', items: { type: 'string', maxLength: 100 }, maxItems: 20 },
        replaces: { type: 'integer', description: 'The id of a note that this one corrects.' },
      },
      ['text'],
    ),
    argumentAliases: { text: ['entry', 'note', 'content'] },
    effect: 'write',
    openWorld: false,
    privateArguments: ['text'],
    async run({ text, tags = [], replaces }, context) {
      const note = await new Notebook(runtime, context).add(
        String(text).trim(),
        tags as string[],
        replaces as number | undefined,
      );
      return { content: `Noted as #${note.id}.`, data: note };
    },
  }),
});

export const recall = defineKind({
  summary: 'Finds the notes that `journal` wrote, best match first.',
  config: z.strictObject({}),
  create: (_config, { runtime }) => ({
    name: 'recall',
    description: 'Finds your journal notes by their words. With no query, it gives the latest.',
    inputSchema: objectSchema({ query: { type: 'string' }, limit: { type: 'integer', minimum: 1, default: 5 } }),
    effect: 'read',
    openWorld: false,
    async run({ query, limit }, context) {
      const all = await new Notebook(runtime, context).all();
      const found = query === undefined ? all : await ranked(all, String(query));
      const notes = found.slice(0, Number(limit));
      const lines = notes.map(lineOf);
      if (found.length > notes.length) lines.push(`[${found.length - notes.length} more; raise limit to see them]`);
      const nothing =
        all.length === 0 ? 'The journal is empty.' : `No note matches, of ${all.length}. Try other words, or no query.`;
      return { content: lines.length > 0 ? lines : nothing, data: { notes, has_more: found.length > notes.length } };
    },
  }),
});
