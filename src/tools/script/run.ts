import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

const MAX_CHARS = 40_000;
/** Room for the notes around a script's output. */
const NOTE_CHARS = 4000;

const config = z.strictObject({
  max_calls: z.int().min(0).default(60).describe('How many tool calls one script may make.'),
  max_memory_mb: z.int().min(16).max(2048).default(64).describe('The memory of one script.'),
  max_compute_secs: z
    .number()
    .positive()
    .max(3600)
    .default(1.5)
    .describe("The time for a script's own code, without its tool calls."),
});

export type ScriptLimits = z.output<typeof config>;

const loadScriptRun = lazy(() => import('./script-run.js'));

export const run = defineKind({
  summary: 'Runs a short JavaScript program that calls other tools, and returns only what it prints.',
  config,
  create: (limits, { runtime }) => ({
    description:
      'Run JavaScript over many tool calls; only print(x) and the last value return. ' +
      "tool(name, args) gives a tool's text and tool.data(name, args) its data, no await. " +
      'grep(text, word) and lines(text) give arrays.',
    inputSchema: objectSchema({ script: { type: 'string' }, max_chars: { type: 'integer' } }, ['script']),
    effect: 'write',
    // Each inner call has its own approval and entry in the log.
    approval: 'never',
    privateArguments: ['script'],
    timeoutSecs: 110,
    maxResultChars: MAX_CHARS + NOTE_CHARS,
    async run(args, context) {
      const maxChars = Math.min(Math.max(Number(args.max_chars ?? 8000), 200), MAX_CHARS);
      const { ScriptRun } = await loadScriptRun();
      return new ScriptRun(limits, maxChars, context).execute(args.script as string, runtime);
    },
  }),
});
