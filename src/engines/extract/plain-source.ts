import { ToolError } from '../../core/errors.js';
import { type HttpResponse, headerOf } from '../net/http.js';
import { isBinary, jsonOf, textOf } from '../net/response.js';

/** The whole reply as one value. With no declared type it is JSON if it can be, else text. */
export async function readPlain(response: HttpResponse, type: 'json' | 'text' | undefined): Promise<unknown> {
  if (response.body.length === 0) return type === 'text' ? '' : null;
  const contentType = headerOf(response, 'content-type') ?? '';
  if (isBinary(response)) {
    throw new ToolError(
      'bad_response',
      `The reply is a binary file (${contentType || 'of no stated type'}, ${response.body.length} bytes).`,
      'This tool reads text and JSON.',
    );
  }
  if (type === 'json' || (type === undefined && /[/+]json\b/i.test(contentType))) return jsonOf(response);
  return type === 'text' ? textOf(response) : jsonOf(response).catch(() => textOf(response));
}
