import type { Kind } from '../tools/kind.js';

/** Loaded on demand, so that start-up imports only what the config names. */
export type KindTable = Readonly<Record<string, () => Promise<Kind>>>;

const siteTool = async (): Promise<Kind> => (await import('../tools/site/site-tool.js')).siteTool;

/** What may follow `kind:` in a tool file. */
export const KINDS: KindTable = {
  pdf_tool: async () => (await import('../tools/reading/pdf-tool.js')).pdfTool,
  site_tool: siteTool,
  rest_tool: siteTool,
  browser_tool: async () => (await import('../tools/browser/browser-tool.js')).browserTool,
  state_tool: async () => (await import('../tools/state/state-tool.js')).stateTool,
  chart_tool: async () => (await import('../tools/visual/chart-tool.js')).chartTool,
  table_tool: async () => (await import('../tools/visual/table-tool.js')).tableTool,
  visualize_tool: async () => (await import('../tools/visual/visualize-tool.js')).visualizeTool,
  map_tool: async () => (await import('../tools/visual/map-tool.js')).mapTool,
  trace_tool: async () => (await import('../tools/visual/trace-tool.js')).traceTool,
  geo_tool: async () => (await import('../tools/places/geo-tool.js')).geoTool,
  rasp_tool: async () => (await import('../tools/places/rasp-tool.js')).raspTool,
  web_search: async () => (await import('../tools/web-search/web-search.js')).webSearchKind,
  duckdb_tool: async () => (await import('../tools/sql/duckdb-tool.js')).duckDbTool,
  sql_tool: async () => (await import('../tools/sql/sql-tool.js')).sqlTool,
  scratch_tool: async () => (await import('../tools/files/scratch-tool.js')).scratchTool,
  rss_tool: async () => (await import('../tools/retrieval/rss-tool.js')).rssTool,
  json_tool: async () => (await import('../tools/retrieval/json-tool.js')).jsonTool,
  archive_tool: async () => (await import('../tools/retrieval/archive-tool.js')).archiveTool,
};

/** What may be named under `tools:` in an agent file. */
export const BUILTINS: KindTable = {
  ask_user: async () => (await import('../tools/asking/ask-user.js')).askUser,
  human_review: async () => (await import('../tools/asking/human-review.js')).humanReview,
  tts: async () => (await import('../tools/sound/tts.js')).tts,
  audio_mixer: async () => (await import('../tools/sound/audio-mixer.js')).audioMixer,
  plan_task: async () => (await import('../tools/plan/plan-task.js')).planTask,
  open_url: async () => (await import('../tools/reading/open-url.js')).openUrl,
  web_fetch: async () => (await import('../tools/reading/open-url.js')).webFetch,
  research: async () => (await import('../tools/reading/research.js')).research,
  browser: async () => (await import('../tools/browser/browser.js')).browser,
  browser_tools: async () => (await import('../tools/browser/rush-tools.js')).browserTools,
  playwright_browse: async () => (await import('../tools/browser/playwright-browse.js')).playwrightBrowse,
  gmail: async () => (await import('../tools/packs/packs.js')).gmail,
  google_calendar: async () => (await import('../tools/packs/packs.js')).googleCalendar,
  twitter: async () => (await import('../tools/packs/packs.js')).twitter,
  stripe: async () => (await import('../tools/packs/packs.js')).stripe,
  shopify: async () => (await import('../tools/packs/packs.js')).shopify,
  linkedin: async () => (await import('../tools/packs/packs.js')).linkedin,
  forms: async () => (await import('../tools/forms/form-tools.js')).formTools,
  memory: async () => (await import('../tools/memory/memory-tools.js')).memoryTools,
  use_tool: async () => (await import('../tools/discovery/use-tool.js')).useTool,
  search_tools: async () => (await import('../tools/discovery/search-tools.js')).searchTools,
  tool_search: async () => (await import('../tools/discovery/tool-search.js')).toolSearch,
  run: async () => (await import('../tools/script/run.js')).run,
  web_search: async () => (await import('../tools/web-search/web-search.js')).webSearch,
  search: async () => (await import('../tools/web-search/web-search.js')).search,
  sqlite: async () => (await import('../tools/sql/sqlite-tool.js')).sqliteTool,
  artifacts: async () => (await import('../tools/files/artifacts-tool.js')).artifactsTool,
  journal: async () => (await import('../tools/notes/note-tools.js')).journal,
  recall: async () => (await import('../tools/notes/note-tools.js')).recall,
};

/** Keys of an agent file that map names to configs of one kind. */
export const NAMED_SECTIONS: KindTable = {
  ui_components: async () => (await import('../tools/visual/component.js')).component,
  http_tools: async () => (await import('../tools/http/http-tool.js')).httpTool,
  mcp_servers: async () => (await import('../tools/mcp-servers/mcp-server.js')).mcpServer,
  bash_tools: async () => (await import('../tools/commands/bash-tool.js')).bashTool,
};

/** Keys of an agent file that list configs of one kind. */
export const LISTED_SECTIONS: KindTable = {
  openapi: async () => (await import('../tools/openapi/openapi.js')).openapi,
  dependencies: async () => (await import('../tools/commands/dependency.js')).dependency,
};
