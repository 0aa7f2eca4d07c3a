import { isAscii } from 'node:buffer';
import { clipBetweenWords, collapseSpaces, outside } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { parseExactJson, stringifyJson } from '../../core/json.js';
import { type HttpResponse, headerOf } from './http.js';
import { CHECK_BEFORE_REPEAT, OUTCOME_UNKNOWN, retryAfterMs } from './retry.js';

const MAX_EXCERPT_CHARS = 1000;
const STARTS_AS_JSON = /^\s*[[{]/;
const TEXT_TYPE = /^text\/|[/+](?:json|xml)$/;
const BINARY_TYPE = /^(?:image|audio|video|font)\/|\/pdf$/;

/** In lower case and without its parameters. Empty if the reply names none. */
export const mediaTypeOf = (response: Pick<HttpResponse, 'headers'>): string =>
  (headerOf(response, 'content-type') ?? '').replace(/;.*/s, '').trim().toLowerCase();

/** Servers also send text as `application/octet-stream`, so where the type does not settle it, a zero byte does. */
export function isBinary(response: HttpResponse): boolean {
  const type = mediaTypeOf(response);
  return response.body.length > 0 && !TEXT_TYPE.test(type) && (BINARY_TYPE.test(type) || response.body.includes(0));
}

/** The body as text, by its byte-order mark, the header's charset or its `<meta>`, else as UTF-8. */
export async function textOf(response: Pick<HttpResponse, 'headers' | 'body'>): Promise<string> {
  const { decodeBuffer } = await import('encoding-sniffer');
  const label = /charset\s*=\s*"?([^\s";]+)/i.exec(headerOf(response, 'content-type') ?? '')?.[1];
  // A `<meta>` inside a JSON string describes some other page.
  const isJson = STARTS_AS_JSON.test(response.body.toString('latin1', 0, 64));
  return decodeBuffer(response.body, {
    transportLayerEncodingLabel: label ?? (isJson ? 'utf-8' : undefined),
    defaultEncoding: 'utf-8',
    maxBytes: 16_384,
  });
}

/** Throws if much of `text` was lost in decoding, as a search of it would then find nothing and say so. */
export function refuseGarbled(text: string): void {
  const start = text.slice(0, 20_000);
  const lost = start.split('\ufffd').length - 1;
  if (lost < 4 || lost < (start.match(/\p{L}/gu)?.length ?? 0)) return;
  const message = 'Its text cannot be decoded: it names no character encoding, or the wrong one.';
  throw new ToolError('bad_encoding', message, 'Use another source.');
}

/** JSON with no escapes that it does not need, in which a secret would pass unseen and other scripts cost six times the room. */
function unescapedJson(text: string): string {
  try {
    return stringifyJson(parseExactJson(text));
  } catch {
    return text;
  }
}

/** The start of a reply, for an error's detail. */
export function excerptOf(text: string): string {
  const start = text.slice(0, 50_000);
  // In JSON, "expected <string>" is no tag. In XML, the tags say what each value is.
  const isPage = !STARTS_AS_JSON.test(start) && /<(?:!doctype html|html|body|h1|p|div)\b/i.test(start);
  const plain = isPage ? start.replace(/<(script|style)\b.*?<\/\1>|<[a-z!/][^<>]*>/gis, ' ') : unescapedJson(start);
  return clipBetweenWords(collapseSpaces(plain), MAX_EXCERPT_CHARS);
}

/** The body as JSON, with exact numbers: see `parseExactJson`. */
export async function jsonOf(response: HttpResponse): Promise<unknown> {
  // ASCII reads the same in every charset that JSON is sent in, and most replies are ASCII.
  const text = isAscii(response.body) ? response.body.toString('latin1') : await textOf(response);
  try {
    return parseExactJson(text);
  } catch (error) {
    const isMalformed = STARTS_AS_JSON.test(text) || /[/+]json$/.test(mediaTypeOf(response));
    const otherwise = isMalformed
      ? 'it is malformed or cut short'
      : `it is ${mediaTypeOf(response) || 'something else'}`;
    const message = `The reply from ${response.url.host} cannot be read as JSON: ${error instanceof RangeError ? messageOf(error) : otherwise}.`;
    const hint = isMalformed
      ? 'With `source: {type: text}`, the tool returns it as it is.'
      : 'Check the address; for a web page, use another `source`.';
    throw new ToolError('bad_response', message, hint, { detail: outside(excerptOf(text)) });
  }
}

function hintFor(response: HttpResponse): string {
  const { status } = response;
  const waitMs = retryAfterMs(response);
  if (waitMs !== undefined) return `Try again in ${Math.ceil(waitMs / 1000)} s.`;
  if (status === 429) return 'The service limits the rate: try again later.';
  if (status >= 500) return 'The service is failing: try again later.';
  if (status === 401 || status === 403) return 'The credentials are missing, wrong or not allowed to do this.';
  if (status === 404 || status === 410) return 'Nothing is there: check the id or the address.';
  return status < 400 ? 'Redirects are not followed for this tool.' : 'Correct the arguments as the reply says.';
}

/** Throws unless the status is 2xx. A write that the server failed on may still have happened, and is reported so. */
export async function requireOk(response: HttpResponse, wasWrite = false): Promise<void> {
  const { status, url } = response;
  if (status >= 200 && status < 300) return;
  const { STATUS_CODES } = await import('node:http');
  const message = `${url.host} answered HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
  const extras = { detail: outside(isBinary(response) ? '' : excerptOf(await textOf(response))), metadata: { status } };
  if (wasWrite && status >= 500)
    throw new ToolError(OUTCOME_UNKNOWN, `${message}. The outcome is unknown.`, CHECK_BEFORE_REPEAT, extras);
  throw new ToolError('http_error', `${message}.`, hintFor(response), extras);
}
