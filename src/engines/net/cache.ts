import { digest } from '../../core/digest.js';
import type { Collection } from '../../core/store.js';
import type { Runtime } from '../runtime.js';
import type { HttpRequest, HttpResponse } from './http.js';

const MAX_CACHED_BYTES = 8 * 1024 * 1024;

interface StoredResponse extends Pick<HttpResponse, 'status' | 'headers'> {
  url: string;
  body: string;
}

interface CacheOptions {
  user: string;
  ttlMs: number;
  /** Tells apart credentials that are added after the cache is asked. */
  credential?: string;
}

const entriesFor = (runtime: Runtime, user: string, url: URL): Collection<string> =>
  runtime.store.collection({ user }, 'http-cache', url.origin);

/** Serves a read from the user's cache, else sends it and keeps a successful reply, encrypted. */
export async function cached(
  runtime: Runtime,
  request: HttpRequest,
  { user, ttlMs, credential }: CacheOptions,
  send: () => Promise<HttpResponse>,
): Promise<HttpResponse> {
  const entries = entriesFor(runtime, user, request.url);
  const body = request.body === undefined ? '' : Buffer.from(request.body).toString('latin1');
  // The reach is part of the key, so that a page fetched under a wider policy is not served under a narrower.
  const reach = [request.trustedOrigin, runtime.settings.network];
  const key = digest(request.method, request.url.href, request.headers, body, credential, ttlMs, reach);
  const sealed = await entries.get(key);
  if (sealed) {
    const stored = runtime.vault.open<StoredResponse>(sealed);
    return { ...stored, url: new URL(stored.url), body: Buffer.from(stored.body, 'base64') };
  }
  const response = await send();
  if (response.status >= 200 && response.status < 300 && response.body.length <= MAX_CACHED_BYTES) {
    const stored: StoredResponse = { ...response, url: response.url.href, body: response.body.toString('base64') };
    await entries.set(key, runtime.vault.seal(stored), { ttlMs });
  }
  return response;
}

/** After a write, what the user has cached from that origin may be stale. */
export function forgetCached(runtime: Runtime, user: string, url: URL): Promise<void> {
  return entriesFor(runtime, user, url).clear();
}
