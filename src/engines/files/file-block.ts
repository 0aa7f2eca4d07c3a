import { stat } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { mimes } from 'mrmime';
import type { VisualBlock } from '../../core/result.js';

const MIME_TYPES: Readonly<Record<string, string>> = {
  ...mimes,
  // Common types that mrmime lacks, and TypeScript, which it takes for video.
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  docx: 'application/vnd.openxmlformats-officedocument.wordprocessingml.document',
  pptx: 'application/vnd.openxmlformats-officedocument.presentationml.presentation',
  flac: 'audio/flac',
  ts: 'text/plain',
  mts: 'text/plain',
};

export function mimeTypeOf(name: string, otherwise = 'application/octet-stream'): string {
  const ending = extname(name).slice(1).toLowerCase();
  return Object.hasOwn(MIME_TYPES, ending) ? (MIME_TYPES[ending] as string) : otherwise;
}

/** The block that shows a saved file to people. An MCP client gets it as a link. */
export async function fileBlock(path: string, mimeType = mimeTypeOf(path)): Promise<VisualBlock> {
  return { type: 'file', name: basename(path), mime_type: mimeType, size: (await stat(path)).size, path };
}
