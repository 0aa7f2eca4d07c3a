import { isRecord, parseExactJson } from '../../core/json.js';
import { isSecretName } from '../../core/secret-names.js';
import { REDACTED, type Secrets } from '../../core/secrets.js';
import { type HttpRequest, type HttpResponse, headerOf } from '../net/http.js';
import { isBinary, textOf } from '../net/response.js';
import type { RecordedReply } from './schema.js';

/** Headers that tools read. The rest are noise, or hold cookies and account details. */
const KEPT_HEADER =
  /^(?:link|location|retry-after|etag)$|(?<!request|trace|correlation|transaction|amz-cf)-(?:id|count|page|cursor)$/;
/** Cursors and keys of records: an offline run needs them, and they open nothing. */
const HARMLESS_KEY =
  /(?:next|page|continuation|sync|pagination|previous)_?token|(?:foreign|primary|issue|object)_?key/i;

/** Hides the value of each key that is named like a credential, which the service may have issued itself. */
function withoutSecretFields(value: unknown, secrets: Secrets): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecretFields(item, secrets));
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([key, item]) => {
    if (typeof item !== 'string' || !isSecretName(key) || HARMLESS_KEY.test(key))
      return [key, withoutSecretFields(item, secrets)];
    secrets.add(item);
    return [key, REDACTED];
  });
  return Object.fromEntries(members);
}

function bodyOf(text: string, secrets: Secrets): Pick<RecordedReply, 'json' | 'body'> {
  try {
    return { json: withoutSecretFields(parseExactJson(text), secrets) };
  } catch {
    return text === '' ? {} : { body: text };
  }
}

/** Keeps the replies that one call gets. Requests for tokens are passed on and not kept. */
export class Recording {
  private readonly exchanges: { request: HttpRequest; response?: HttpResponse }[] = [];

  readonly pass = async (request: HttpRequest, send: () => Promise<HttpResponse>): Promise<HttpResponse> => {
    if (request.tokenField !== undefined) return send();
    // Its place is taken now, since requests made together are replayed in the order in which they left.
    const exchange: Recording['exchanges'][number] = { request };
    this.exchanges.push(exchange);
    exchange.response = await send();
    return exchange.response;
  };

  /** Undefined unless every request got a reply that is text. */
  async replies(secrets: Secrets): Promise<RecordedReply[] | undefined> {
    const replies: RecordedReply[] = [];
    for (const { request, response } of this.exchanges) {
      // A 401 that a new token cured is no part of the tool's own behaviour.
      if (response?.status === 401 && request !== this.exchanges.at(-1)?.request) continue;
      if (!response || isBinary(response)) return undefined;
      const body = bodyOf(await textOf(response), secrets);
      const kept = Object.keys(response.headers).filter((name) => KEPT_HEADER.test(name) && !isSecretName(name));
      const headers = Object.fromEntries(kept.map((name) => [name, headerOf(response, name) ?? '']));
      // The text is stored as UTF-8, whatever it came in.
      if (body.body)
        headers['content-type'] = `${headerOf(response, 'content-type')?.split(';')[0] ?? 'text/plain'}; charset=utf-8`;
      const { pathname } = request.url;
      const seen = {
        method: request.method ?? 'GET',
        ...(secrets.redact(pathname) === pathname && { path: pathname }),
      };
      replies.push({
        request: seen,
        status: response.status,
        ...(Object.keys(headers).length > 0 && { headers }),
        ...body,
      });
    }
    return replies.length > 0 ? secrets.redactDeep(replies) : undefined;
  }
}
