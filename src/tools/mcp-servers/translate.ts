import type { CallToolResult, ContentBlock, Tool as McpTool } from '@modelcontextprotocol/client';
import { outside, type Segment } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import { type Effect, JSON_TYPES, type JsonSchema, type ToolOutput } from '../../core/tool.js';

/** As in the protocol, a tool that does not say otherwise may destroy. */
export function effectOf({ annotations }: McpTool): Effect {
  if (annotations?.readOnlyHint) return 'read';
  return annotations?.destructiveHint === false ? 'write' : 'destructive';
}

/** Clients want an object where JSON Schema also allows `true`, and refuse all tools for one `type` that does not exist. */
function wellFormed(schema: unknown): JsonSchema {
  if (!isRecord(schema)) return {};
  const { type, properties, items, required, ...rest } = schema;
  const members = Object.entries(properties ?? {}).map(([name, member]) => [name, wellFormed(member)]);
  return {
    ...([type].flat().every((name) => JSON_TYPES.includes(name as string)) && { type: type as JsonSchema['type'] }),
    ...rest,
    ...(isRecord(properties) && { properties: Object.fromEntries(members) }),
    ...(Array.isArray(required) && { required }),
    ...(Array.isArray(items) ? { prefixItems: items } : items !== undefined && { items: wellFormed(items) }),
  };
}

/** The schema as one plain object: alternatives at its root are merged, and left for the server to check. */
export function inputSchemaOf({ inputSchema }: McpTool): JsonSchema {
  const { $schema: _, allOf, anyOf, oneOf, ...own } = inputSchema as JsonSchema;
  const branches = [allOf, anyOf, oneOf].flat().filter(isRecord) as JsonSchema[];
  const properties = Object.assign({}, ...branches.map((branch) => branch.properties), own.properties);
  const isOpen = branches.some((branch) => !branch.properties && !branch.required);
  return wellFormed({ ...own, type: 'object', properties, ...(isOpen && { additionalProperties: true }) });
}

function translateBlock(block: ContentBlock): { text: Segment; visual?: VisualBlock } {
  if (block.type === 'text') return { text: outside(block.text) };
  if (block.type === 'resource_link')
    return { text: outside(`${block.name}: ${block.uri}${block.description ? ` (${block.description})` : ''}`) };
  if (block.type !== 'resource')
    return { text: `[${block.type}]`, visual: { type: block.type, mime_type: block.mimeType, data: block.data } };
  const { resource } = block;
  if ('text' in resource) return { text: outside(`${resource.uri}\n${resource.text}`) };
  const { uri, mimeType = 'application/octet-stream', blob } = resource;
  const size = Buffer.byteLength(blob, 'base64');
  return {
    text: outside(`${uri} (${mimeType}, ${size} bytes)`),
    visual: { type: 'file', name: uri, mime_type: mimeType, size, data: blob },
  };
}

export function outputOf(server: string, { content = [], structuredContent, isError }: CallToolResult): ToolOutput {
  const blocks = content.map(translateBlock);
  const text = blocks.map((block) => block.text);
  if (structuredContent !== undefined && !content.some(({ type }) => type === 'text'))
    text.push(outside(stringifyJson(structuredContent)));
  if (isError)
    throw new ToolError('server_error', `The server ${server} reported a failure.`, 'Act on its reply.', {
      detail: text,
    });
  return { content: text, data: structuredContent, visual: blocks.flatMap((block) => block.visual ?? []) };
}
