import { pathToFileURL } from 'node:url';
import type { CallToolResult, ContentBlock, JSONRPCMessage, Tool as McpTool } from '@modelcontextprotocol/server';
import { isRecord, MAY_BE_INEXACT, parseExactJson } from '../core/json.js';
import type { ToolResult, VisualBlock } from '../core/result.js';
import type { Tool } from '../core/tool.js';

export const MAX_MESSAGE_BYTES = 16 * 1024 * 1024;

/** Parses a message, and keeps every digit of the numbers in a call's arguments. */
export function parseMessage(text: string): JSONRPCMessage {
  const message = JSON.parse(text);
  if (message?.method !== 'tools/call' || !isRecord(message.params?.arguments) || !MAY_BE_INEXACT.test(text))
    return message;
  try {
    message.params.arguments = (parseExactJson(text) as typeof message).params.arguments;
  } catch {
    // Too deep: the pipeline refuses it with a result that the model can read.
  }
  return message;
}

/** Hints that equal the protocol's defaults are left out, where a client cannot misread their absence. */
export function describeTool({ name, title, description, inputSchema, effect, openWorld, ui }: Tool): McpTool {
  const annotations =
    effect === 'read' ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: effect === 'destructive' };
  return {
    name,
    ...(title && { title }),
    description,
    inputSchema: inputSchema as McpTool['inputSchema'],
    annotations: openWorld === false ? { ...annotations, openWorldHint: false } : annotations,
    ...(ui !== undefined && { _meta: { ui } }),
  };
}

function contentOf(block: VisualBlock): ContentBlock[] {
  const { type, data, text, path, name, mime_type: mimeType } = block as Record<string, string | undefined>;
  if ((type === 'image' || type === 'audio') && data && mimeType) return [{ type, data, mimeType }];
  const uri = (block.uri as string | undefined) ?? (path && pathToFileURL(path).href);
  if (type !== 'file' || !uri) return [];
  return [
    text === undefined
      ? { type: 'resource_link', uri, name: name ?? uri, mimeType }
      : { type: 'resource', resource: { uri, mimeType, text } },
  ];
}

export function toCallResult({ success, content, data, visual }: ToolResult, tool: Tool | undefined): CallToolResult {
  const result: CallToolResult = { content: [{ type: 'text', text: content }] };
  if (visual) result.content.push(...visual.flatMap(contentOf));
  if (!success) result.isError = true;
  else if (tool?.structured && data !== undefined) result.structuredContent = isRecord(data) ? data : { result: data };
  return result;
}
