import { ToolError } from '../../core/errors.js';
import type { HttpResponse } from '../net/http.js';
import { mediaTypeOf, textOf } from '../net/response.js';
import type { Document } from './document.js';
import { readHtml } from './html/page.js';
import type { PdfOptions } from './pdf.js';
import { readJson, readText } from './plain.js';

const BINARY_TYPE = /^(?:image\/(?!svg)|audio\/|video\/|font\/)/;
const UNSTATED_TYPE = /^(?:|\w+\/octet-stream)$/;
const STARTS_AS_HTML = /^\s*<(?:!doctype html|!--|html|head|body|meta|title|div|p|h1)\b/i;
/** In HTML these would swallow the rest of the page. */
const CLOSED_AT_ONCE = /<(script|style|title|textarea|iframe)\b[^<>]*\/>/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what tells binary data from text.
const CONTROL_CHARACTERS = /[\0-\x08\x0e-\x1a\ufffd]/g;

/** A reply, or a file: give that a `file:` URL, and no headers if its type is not known. */
export type Source = Pick<HttpResponse, 'url' | 'headers' | 'body'>;

export const isPdf = ({ body }: Source): boolean => /^[^<]*%PDF-\d/.test(body.toString('latin1', 0, 1024));

function looksBinary(text: string): boolean {
  const start = text.slice(0, 2000);
  const odd = start.match(CONTROL_CHARACTERS) ?? [];
  return odd.length > start.length / 20 && odd.some((character) => character !== '\ufffd');
}

/** Reads HTML, PDF, JSON or text. Anything else is refused. */
export async function readDocument(source: Source, options: PdfOptions = {}): Promise<Document> {
  const { url, body } = source;
  const type = mediaTypeOf(source);
  if (isPdf(source)) return (await import('./pdf.js')).readPdf(body, url, options);
  const text = BINARY_TYPE.test(type) ? undefined : await textOf(source);
  if (text === undefined || looksBinary(text)) {
    const message = `It is a binary file (${type || 'unknown type'}, ${body.length} bytes), not a page.`;
    throw new ToolError('unsupported_content', message, 'Only HTML, PDF, JSON and text can be read.');
  }
  if (type === 'application/pdf' && !STARTS_AS_HTML.test(text))
    throw new ToolError('bad_pdf', 'The PDF is damaged: it does not start as one.', 'Look for another copy.');
  const isUnstated = UNSTATED_TYPE.test(type) || type === 'application/pdf';
  if (type.includes('html') || (isUnstated && (STARTS_AS_HTML.test(text) || /\.html?$/i.test(url.pathname))))
    return readHtml(type.includes('xhtml') ? text.replace(CLOSED_AT_ONCE, '$&</$1>') : text, url);
  return type.endsWith('json') ? readJson(text, url) : readText(text, url);
}
