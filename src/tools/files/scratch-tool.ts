import * as z from 'zod';
import { objectSchema, type ToolOutput } from '../../core/tool.js';
import { defineKind } from '../kind.js';
import { ScratchFolder } from './scratch-folder.js';
import { OPERATIONS, type Operation } from './scratch-operations.js';

const config = z.strictObject({
  op: z.enum(Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[]).describe('The one operation that this tool does.'),
});

/** As other file tools name them. */
const ALIASES = {
  path: ['file_path', 'file', 'filename'],
  content: ['text'],
  old_text: ['old_string', 'old_str', 'old', 'find', 'search'],
  new_text: ['new_string', 'new_str', 'new', 'replace'],
  from: ['path', 'source', 'src', 'old_path'],
  to: ['destination', 'dest', 'dst', 'new_path'],
};

export const scratchTool = defineKind({
  summary: "One operation on the files of the session's scratch folder.",
  config,
  create({ op }, { runtime }) {
    const { summary, effect, properties, required, run }: Operation = OPERATIONS[op];
    return {
      description: summary,
      inputSchema: objectSchema(properties, required),
      argumentAliases: ALIASES,
      effect,
      openWorld: false,
      run: (args, { session, signal }) =>
        ScratchFolder.use(runtime, session, (folder) => {
          const work = (): Promise<ToolOutput> => run(folder, args);
          // Changes take turns, also across processes: two edits must both land, and the quota must hold.
          return effect === 'read' ? work() : runtime.store.exclusive(`scratch:${folder.root}`, work, signal);
        }),
    };
  },
});
