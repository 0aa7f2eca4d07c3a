// What makes a tool's blocks an MCP App. Start-up imports this file, so the renderers are imported only on use.
import { isRecord } from '../../core/json.js';
import type { ResourceListing, ResourceSource, Viewer } from '../../core/resources.js';
import type { ToolResult, VisualBlock } from '../../core/result.js';
import type { Collection } from '../../core/store.js';
import type { Tool } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import { configuredTileOrigins } from './tiles.js';

const APP_URI = 'ui://toolrig/blocks.html';

export const APP_MIME_TYPE = 'text/html;profile=mcp-app';

export const PAGE_URI_PREFIX = 'toolrig://blocks/';

/** The blocks behind the links that clients without apps are given. */
export const linkedBlocks = (runtime: Runtime, { user }: Viewer): Collection<VisualBlock[]> =>
  runtime.store.collection({ user }, 'blocks');

const appResources: Engine<ResourceSource> = (runtime) => {
  const listing = (): ResourceListing => ({
    uri: APP_URI,
    name: 'blocks',
    description: 'Shows charts, tables, maps, cards and forms.',
    mimeType: APP_MIME_TYPE,
    _meta: { ui: { prefersBorder: false, csp: { resourceDomains: [...runtime.use(configuredTileOrigins)] } } },
  });
  return {
    list: () => [listing()],
    async read(uri, viewer) {
      if (uri === APP_URI) {
        const { mimeType, _meta } = listing();
        return { mimeType, _meta, text: await (await import('./html.js')).blocksPage() };
      }
      if (!uri.startsWith(PAGE_URI_PREFIX)) return undefined;
      const blocks = await linkedBlocks(runtime, viewer).get(uri.slice(PAGE_URI_PREFIX.length));
      return blocks && { mimeType: 'text/html', text: await (await import('./render.js')).renderPage(blocks) };
    },
  };
};

/** Spread into a tool whose blocks are its point, so that clients with apps show them in ours. */
export const drawn = (runtime: Runtime): Pick<Tool, 'ui' | 'resources'> => ({
  ui: { resourceUri: APP_URI },
  resources: runtime.use(appResources),
});

export const hasApp = (tool: Tool | undefined): boolean => isRecord(tool?.ui) && tool.ui.resourceUri === APP_URI;

/** A query's table only repeats its text. One that is meant to be seen has `options`. */
const isMeantToBeSeen = ({ type, options }: VisualBlock): boolean =>
  type === 'table' ? options !== undefined : ['chart', 'map', 'component'].includes(type);

/** Judged by the blocks and not by the tool, since they may come through another, such as `use_tool`. */
export const needsDrawing = ({ visual }: ToolResult): boolean => visual?.some(isMeantToBeSeen) ?? false;
