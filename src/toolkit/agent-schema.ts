import * as z from 'zod';
import { settingsShape } from '../engines/settings.js';
import { LISTED_SECTIONS, NAMED_SECTIONS } from './kinds.js';

/** Keys that other systems' agent files have, and that mean nothing here. */
export const IGNORED_KEYS = [
  'title',
  'subtitle',
  'version',
  'developer',
  'category',
  'models',
  'ui_apps',
  'context',
  'pricing',
  'skills',
];

const paths = z.union([z.array(z.string()), z.string().transform((path) => [path])]).default([]);

const sections = (names: object, schema: z.ZodType): object =>
  Object.fromEntries(Object.keys(names).map((name) => [name, schema.optional()]));

const oneOrMore = z.union([z.array(z.unknown()), z.record(z.string(), z.unknown()).transform((entry) => [entry])]);

export const agentSchema = z.strictObject({
  ...settingsShape,
  description: z.string().optional().describe('For people who read the file.'),
  tools: z
    .array(z.unknown())
    .default([])
    .describe('Built-in tools, as a name or `{name, config}`, and tools with a `kind`.'),
  tool_files: paths.describe('Files, folders or globs of tool files. Folders and globs skip `_*` files.'),
  plugins: paths.describe('JavaScript modules whose exports are made with `defineTool` or `defineKind`.'),
  ...sections(NAMED_SECTIONS, z.record(z.string(), z.unknown())),
  ...sections(LISTED_SECTIONS, oneOrMore),
});

export type AgentConfig = z.output<typeof agentSchema>;
