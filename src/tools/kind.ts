import * as z from 'zod';
import type { KeyPath } from '../core/errors.js';
import type { JsonSchema, Tool } from '../core/tool.js';
import type { Runtime } from '../engines/runtime.js';
import type { Settings } from '../engines/settings.js';

/** The keys that every declared tool takes. The loader applies them, so a kind's own schema leaves them out. */
export const commonKeys = z.object({
  name: z.string().optional().describe('Letters, digits, `_` and `-`; at most 64 characters.'),
  description: z.string().optional().describe('What the tool does, for the model.'),
  parameters: z.looseObject({}).optional().describe('The arguments, as the JSON Schema of an object.'),
  effect: z
    .enum(['read', 'write', 'destructive'])
    .optional()
    .describe("Replaces the kind's own judgement of what a call does."),
  approval: z.enum(['always', 'writes', 'never']).optional().describe('When a person must approve a call.'),
  timeout_secs: z.number().positive().optional().describe('The deadline of a call.'),
  structured: z.boolean().optional().describe('Also sends `data` to MCP clients as `structuredContent`.'),
  ui: z.unknown().optional().describe("Passed on to clients, in the tool's `_meta`."),
});

export type Declared = Omit<z.output<typeof commonKeys>, 'parameters'> & { parameters?: JsonSchema };

/** What a kind is given besides its config. */
export interface KindHost {
  runtime: Runtime;
  /** The settings of the config being loaded. At call time, read `runtime.settings`. */
  settings: Settings;
  /** The common keys as the user wrote them. */
  declared: Declared;
  /** The absolute form of a path in the config, which is relative to the file that names it. */
  resolve(path: string): string;
  /** Reads a YAML or JSON file that the config names at `key`. A change to it reloads the config. */
  readYaml(path: string, key: KeyPath): unknown;
  /** A change to this file, which the kind reads by itself, reloads the config. */
  watch(path: string): void;
  /** Makes the tools of a config with a `kind`, for a kind that compiles to another. */
  declare(config: Record<string, unknown>): Promise<Tool[]>;
  /** Makes the tools of a built-in, for a kind that offers them among its own. They give way to tools of the same name. */
  builtin(name: string, config?: Record<string, unknown>): Promise<Tool[]>;
  warn(key: KeyPath, message: string): void;
}

/** A kind's only tool takes the declared name and description, and the declared parameters are laid over its own. */
export type ToolBody = Omit<Tool, 'name' | 'description' | 'inputSchema'> &
  Partial<Pick<Tool, 'name' | 'description' | 'inputSchema'>>;

export interface Kind<Config = unknown> {
  /** What follows `kind:`. Needed only for a kind of your own. */
  name?: string;
  /** One line for the reference. */
  summary?: string;
  config: z.ZodType<Config>;
  /** Does no I/O and loads no driver: that waits for the first call. Throws `ConfigMistake` for what the schema cannot check. */
  create(config: Config, host: KindHost): ToolBody | Tool[] | Promise<ToolBody | Tool[]>;
}

/**
 * Makes a kind: a config schema and a function from config to tools.
 *
 * @example
 * defineKind({
 *   name: 'greeting_tool',
 *   config: z.strictObject({ greeting: z.string() }),
 *   create: ({ greeting }) => ({ effect: 'read', run: ({ who }) => `${greeting}, ${who}` }),
 * });
 */
export function defineKind<Config>(kind: Kind<Config>): Kind<Config> {
  return kind;
}
