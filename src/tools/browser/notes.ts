import { ToolError } from '../../core/errors.js';
import type { Store } from '../../core/store.js';
import { defineTool, objectSchema, type Tool } from '../../core/tool.js';

const LIMITS = { keys: 50, keyChars: 64, valueChars: 4000 };

interface NoteArgs {
  action: 'get' | 'set' | 'delete' | 'list';
  key?: string;
  value?: string;
}

const invalid = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);

export function contextTool(store: Store): Tool {
  return defineTool<NoteArgs>({
    name: 'context',
    description: 'Short notes kept for this session.',
    inputSchema: objectSchema(
      { action: { enum: ['get', 'set', 'delete', 'list'] }, key: { type: 'string' }, value: { type: 'string' } },
      ['action'],
    ),
    effect: 'write',
    // It changes nothing but the session's own notes.
    approval: 'never',
    openWorld: false,
    run: ({ action, key, value }, { session }) =>
      store.transaction(JSON.stringify(['context', session.user, session.id]), async (collections) => {
        const notes = collections.collection<string>(session, 'context');
        if (action === 'list') {
          const entries = await notes.list();
          const content = entries.map((entry) => `${entry.key}: ${entry.value}`).join('\n') || 'There are no notes.';
          return { content, data: Object.fromEntries(entries.map((entry) => [entry.key, entry.value])) };
        }
        if (!key || key.length > LIMITS.keyChars)
          throw invalid(`${action} needs a key.`, `Give one of 1 to ${LIMITS.keyChars} characters.`);
        const kept = await notes.get(key);
        if (action === 'set') {
          if (value === undefined || value.length > LIMITS.valueChars)
            throw invalid(`set needs a value of at most ${LIMITS.valueChars} characters.`, 'Keep facts, not pages.');
          if (kept === undefined && (await notes.count()) >= LIMITS.keys)
            throw new ToolError('too_large', `There are ${LIMITS.keys} notes already.`, 'Delete one first.');
          await notes.set(key, value);
          return `Saved ${key}.`;
        }
        if (kept === undefined)
          throw new ToolError('not_found', `There is no note ${JSON.stringify(key)}.`, 'Use action list to see them.');
        if (action === 'get') return { content: kept, data: { key, value: kept } };
        await notes.delete(key);
        return `Deleted ${key}.`;
      }),
  });
}
