import * as z from 'zod';
import { accessSettings } from './access/settings.js';
import { agentSettingsShape } from './agent-settings.js';
import { browserSettings } from './browser/settings.js';
import { serviceSchema } from './connections/settings.js';
import { embeddingsSettings } from './embeddings/settings.js';
import { storageSettings } from './files/settings.js';
import { memorySetting } from './memory/settings.js';
import { networkSettings } from './net/settings.js';
import { retentionSettings } from './store/settings.js';

const limits = z.strictObject({
  max_result_chars: z.int().min(300).default(20_000).describe('Longer results are cut into pages.'),
  timeout_secs: z.number().positive().default(55).describe('The deadline of a call, unless its tool sets one.'),
  calls_per_minute: z.int().positive().optional().describe('For each user, across all replicas.'),
  concurrent_calls: z.int().positive().optional().describe('For each user, on each replica.'),
});

/** The keys of an agent file that engines and tools read. Each area keeps its schema in a light file of its own. */
export const settingsShape = {
  name: z
    .string()
    .min(1)
    .optional()
    .describe("The agent's name, under which its state is kept. Default: the file's name."),
  instructions: z.string().optional().describe('Guidance for the model, also sent to MCP clients.'),
  memory: memorySetting,
  confirm_submit: z
    .boolean()
    .default(false)
    .describe('Holds each writing request of a page until a person approves it.'),
  network: networkSettings.prefault({}).describe('Which addresses tools may reach.'),
  browser: browserSettings.prefault({}).describe('The browser that all tools share.'),
  storage: storageSettings.prefault({}).describe('Limits on scratch folders.'),
  profile: z
    .enum(['auto', 'core', 'forms', 'research', 'all', 'search'])
    .optional()
    .describe(
      "Which tools are listed: a profile of the browser's, or `search` for `tool_search`, `use_tool` and `run` alone.",
    ),
  embeddings: embeddingsSettings
    .optional()
    .describe('A model that lets searches match by meaning as well as by words.'),
  ...agentSettingsShape,
  access: accessSettings.prefault({}).describe('Who may call, and which tools.'),
  retention: retentionSettings
    .optional()
    .describe('How long the store keeps logs and idle sessions. The store remembers it.'),
  base_url: z
    .string()
    .optional()
    .describe("Where a relative `endpoint` of `http_tools` starts. Users' tokens go there."),
  services: z
    .record(z.string().regex(/^[\w-]+$/), serviceSchema.prefault({}))
    .optional()
    .describe('Services on which users have accounts, and changes to the bundled ones.'),
  limits: limits.prefault({}).describe('Limits on every call.'),
};

export type Settings = z.output<z.ZodObject<typeof settingsShape>> & { name: string };
