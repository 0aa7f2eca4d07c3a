import type { Kind } from '../tools/kind.js';

/** Loaded on demand, so that start-up imports only what the config names. */
export type KindTable = Readonly<Record<string, () => Promise<Kind>>>;

/** What may follow `kind:` in a tool file. */
export const KINDS: KindTable = {
  state_tool: async () => (await import('../tools/state/state-tool.js')).stateTool,
  geo_tool: async () => (await import('../tools/places/geo-tool.js')).geoTool,
  rasp_tool: async () => (await import('../tools/places/rasp-tool.js')).raspTool,
};

/** What may be named under `tools:` in an agent file. */
export const BUILTINS: KindTable = {
  memory: async () => (await import('../tools/memory/memory-tools.js')).memoryTools,
};

/** Keys of an agent file that map names to configs of one kind. */
export const NAMED_SECTIONS: KindTable = {};

/** Keys of an agent file that list configs of one kind. */
export const LISTED_SECTIONS: KindTable = {};
