import { isUtf8 } from 'node:buffer';
import { messageOf } from '../../core/errors.js';
import { isSecretName } from '../../core/secret-names.js';
import { REDACTED } from '../../core/secrets.js';
import type { RequestListener } from '../../core/sent-request.js';
import type { HttpRequest, HttpResponse } from './http.js';

const PAIR = /(?<=^|[?&])([^=&?]{1,100})=[^&]*/g;
const JSON_MEMBER = /"([^"\\]{1,100})"\s*:\s*"(?:[^"\\]|\\.)*"/g;
const MAX_BODY_BYTES = 256 * 1024;

// Known secrets are redacted by value later. These hide what only its name gives away, such as a key written in the config.
const maskPairs = (text: string): string =>
  text.replace(PAIR, (pair, name: string) => (name === 'key' || isSecretName(name) ? `${name}=${REDACTED}` : pair));

const maskHeader = ([name, value]: [string, string]): [string, string] => [
  name,
  isSecretName(name) ? `${/^(?:Bearer|Basic|Token) /i.exec(value)?.[0] ?? ''}${REDACTED}` : value,
];

function maskBody({ body, headers }: HttpRequest): string | undefined {
  if (body === undefined) return undefined;
  const bytes = Buffer.from(body);
  if (bytes.length > MAX_BODY_BYTES || !isUtf8(bytes)) return `[${bytes.length} bytes]`;
  if (headers?.['content-type']?.includes('x-www-form-urlencoded')) return maskPairs(bytes.toString());
  return bytes
    .toString()
    .replace(JSON_MEMBER, (member, name: string) => (isSecretName(name) ? `"${name}":"${REDACTED}"` : member));
}

/** `attempt`, telling the listener of each time that it is made. */
export function reported(
  attempt: () => Promise<HttpResponse>,
  request: HttpRequest,
  listener: RequestListener,
): () => Promise<HttpResponse> {
  const { url, method = 'GET' } = request;
  const headers = Object.fromEntries(Object.entries(request.headers ?? {}).map(maskHeader));
  const sent = { method, url: url.origin + url.pathname + maskPairs(url.search), headers, body: maskBody(request) };
  return async () => {
    const startedAt = performance.now();
    try {
      const response = await attempt();
      listener({
        ...sent,
        durationMs: performance.now() - startedAt,
        status: response.status,
        bytes: response.body.length,
      });
      return response;
    } catch (error) {
      listener({ ...sent, durationMs: performance.now() - startedAt, error: messageOf(error) });
      throw error;
    }
  };
}
