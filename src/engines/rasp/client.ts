import type * as z from 'zod';
import type { Cancellation } from '../../core/tool.js';
import { readReply } from '../geo/reply.js';
import { endpointUrl } from '../geo/service.js';
import { net } from '../net/net.js';
import { requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';

export interface RaspAccess {
  baseUrl: string;
  apiKey: string;
  lang: string;
}

/** The list of all stations is about 40 MB. */
const MAX_REPLY_BYTES = 128 * 1024 * 1024;

/** The Yandex Schedules API, version 3, for the length of one call. */
export class RaspClient {
  constructor(
    readonly runtime: Runtime,
    readonly access: RaspAccess,
    readonly call: Cancellation,
  ) {}

  async get<T>(path: string, query: Record<string, unknown>, schema: z.ZodType<T>): Promise<T> {
    const { baseUrl, apiKey, lang } = this.access;
    const url = endpointUrl(baseUrl, `${path}/`, { ...query, lang, format: 'json' });
    // In the header, because an error echoes the address.
    const headers = { authorization: apiKey };
    const request = {
      url,
      headers,
      trustedOrigin: url.origin,
      maxBytes: MAX_REPLY_BYTES,
      retry: { retries: 1, backoffMs: 300 },
    };
    const response = await this.runtime.use(net).request(request, this.call);
    await requireOk(response);
    return readReply(response, schema, 'Yandex Schedules');
  }
}
