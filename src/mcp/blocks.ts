// How the blocks of a drawing tool reach an MCP client: in an app where it has them, else as pictures and a link.
import { randomUUID } from 'node:crypto';
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { explain } from '../core/errors.js';
import type { Viewer } from '../core/resources.js';
import type { ToolResult, VisualBlock } from '../core/result.js';
import type { Runtime } from '../engines/runtime.js';
import { APP_MIME_TYPE, linkedBlocks, PAGE_URI_PREFIX } from '../engines/visual/app.js';
import { BLOCKS_META_KEY, isFile, known, plural, webLink } from '../engines/visual/blocks.js';
import { embedded, render } from '../engines/visual/render.js';

const APPS_EXTENSION = 'io.modelcontextprotocol/ui';
const LINK_TTL_MS = 24 * 60 * 60_000;
/** Clients refuse messages of a few megabytes. */
const MAX_TABLE_CHARS = 2_000_000;
const MAX_EMBEDDED_BYTES = 3_000_000;
const FORM_IS_OPEN =
  'The form is shown to the user, and is not answered yet. End your turn: the answers will come as their next message.';

function hasApps(capabilities: unknown): boolean {
  const { extensions } = (capabilities ?? {}) as { extensions?: Record<string, { mimeTypes?: unknown }> };
  const types = extensions?.[APPS_EXTENSION]?.mimeTypes;
  return Array.isArray(types) && types.includes(APP_MIME_TYPE);
}

async function forMessage(given: VisualBlock): Promise<VisualBlock> {
  const block = known(given);
  if (block.type !== 'table') return embedded(given, MAX_EMBEDDED_BYTES);
  let room = MAX_TABLE_CHARS;
  const count = block.rows.findIndex((row) => {
    room -= JSON.stringify(row).length;
    return room < 0;
  });
  if (count < 0) return block;
  const cut = `Only the first ${count.toLocaleString('en')} of ${plural(block.rows.length, 'row')} fit here.`;
  return { ...block, rows: block.rows.slice(0, count), note: `${cut} ${block.note ?? ''}`.trim() };
}

async function picturesAndLink(blocks: VisualBlock[], runtime: Runtime, viewer: Viewer): Promise<ContentBlock[]> {
  const annotations = { audience: ['user' as const] };
  const pictures = blocks
    .filter((block) => !isFile(known(block)))
    .map(async (block): Promise<ContentBlock> => {
      const png = await render(block, 'png', { runtime, user: viewer.user });
      return { type: 'image', mimeType: 'image/png', data: png.toString('base64'), annotations };
    });
  const link = async (): Promise<ContentBlock> => {
    const uri = webLink(blocks.find(({ type }) => type === 'map')?.link);
    if (uri) return { type: 'resource_link', uri, name: 'Open in maps', annotations };
    const name = `${randomUUID().slice(0, 13)}.html`;
    await linkedBlocks(runtime, viewer).set(name, blocks, { ttlMs: LINK_TTL_MS });
    return {
      type: 'resource_link',
      uri: PAGE_URI_PREFIX + name,
      name: 'Interactive view',
      mimeType: 'text/html',
      annotations,
    };
  };
  // The tool has done its work, so a picture that fails is told of and fails nothing.
  const orNote = (error: unknown): ContentBlock => ({
    type: 'text',
    text: `A picture or link for the user could not be made: ${runtime.secrets.redact(explain(error))}`,
  });
  return Promise.all([...pictures, link()].map((part) => part.catch(orNote)));
}

/** The blocks go in `_meta`, which a host gives to the app and not to the model. */
export async function withBlocks(
  reply: CallToolResult,
  { success, visual = [] }: ToolResult,
  runtime: Runtime,
  viewer: Viewer,
  capabilities: unknown,
): Promise<CallToolResult> {
  const _meta = { [BLOCKS_META_KEY]: await Promise.all(visual.map(forMessage)) };
  if (hasApps(capabilities)) {
    const isOpenForm = !success && visual.some(({ schema }) => schema);
    return isOpenForm ? { content: [{ type: 'text', text: FORM_IS_OPEN }], _meta } : { ...reply, _meta };
  }
  return success
    ? { ...reply, content: [...reply.content, ...(await picturesAndLink(visual, runtime, viewer))], _meta }
    : { ...reply, _meta };
}
