import { stripHtml } from '../html-text.js';

/** A MIME part as the Gmail API gives it: `data` is base64url, and already UTF-8 whatever charset the headers name. */
export interface MimePart {
  mimeType?: string;
  filename?: string;
  headers?: { name: string; value: string }[];
  body?: { data?: string; attachmentId?: string };
  parts?: MimePart[];
}

const SHOWN_HEADERS = ['from', 'reply-to', 'to', 'cc', 'date', 'subject', 'message-id', 'references'];

const leavesOf = (part: MimePart): MimePart[] => part.parts?.flatMap(leavesOf) ?? [part];

function textsOf(part: MimePart): string[] {
  const { mimeType = '', filename, body, parts } = part;
  if (parts && mimeType === 'multipart/alternative') return parts.map(textsOf).find((texts) => texts.length > 0) ?? [];
  if (parts) return parts.flatMap(textsOf);
  if (filename || !/^text\/(?:plain|html)$/.test(mimeType)) return [];
  if (body?.attachmentId) return ['[This part is too large to come with the message.]'];
  const text = Buffer.from(body?.data ?? '', 'base64url').toString();
  return [mimeType === 'text/html' ? stripHtml(text) : text.replaceAll('\r\n', '\n').trim()].filter(Boolean);
}

/** The main headers, the text and the names of the attachments. What a message lacks is left out. */
export function readMessage(root: MimePart): Record<string, unknown> {
  const headers = SHOWN_HEADERS.map((wanted) => [
    wanted.replace('-', '_'),
    root.headers?.find(({ name }) => name.toLowerCase() === wanted)?.value,
  ]);
  const attachments = leavesOf(root).flatMap(({ filename }) => filename || []);
  const all = [...headers, ['text', textsOf(root).join('\n\n')], ['attachments', attachments]];
  return Object.fromEntries(all.filter(([, value]) => value?.length));
}
