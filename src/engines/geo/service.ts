import { setTimeout as sleep } from 'node:timers/promises';
import { ToolError } from '../../core/errors.js';
import { SHARED } from '../../core/store.js';
import type { Cancellation } from '../../core/tool.js';
import { cached } from '../net/cache.js';
import type { HttpRequest, HttpResponse } from '../net/http.js';
import { net, USER_AGENT } from '../net/net.js';
import { requireOk } from '../net/response.js';
import { retryAfterMs } from '../net/retry.js';
import type { Runtime } from '../runtime.js';

export type GeoCall = Cancellation & { user: string };

/** What a service's usage policy asks of its clients. */
export interface ServiceRules<T> {
  /** The quiet time after each request. */
  gapMs: number;
  cacheMs: number;
  /** Throws for a reply that fails under a 2xx status, which keeps it out of the cache. */
  read(response: HttpResponse): T;
}

const WAIT_AFTER_429_MS = 30_000;
const LONGEST_WAIT_MS = 5000;

/** The address of `path` on a server, whether or not the configured URL already ends in one of its `endpoints`. */
export function endpointUrl(base: string, path: string, query: Record<string, unknown>, endpoints?: RegExp): URL {
  const url = new URL(base);
  url.pathname = `${url.pathname.replace(/\/+$/, '').replace(endpoints ?? '', '')}/${path}`;
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}

/** Policies count all users of an application together, so the turns are kept in the store, across processes. */
function inTurn(runtime: Runtime, request: HttpRequest, gapMs: number, call: GeoCall): Promise<HttpResponse> {
  const { origin, host } = request.url;
  const quietUntil = runtime.store.collection<number>(SHARED, 'geo-quiet');
  const send = async (): Promise<HttpResponse> => {
    const waitMs = ((await quietUntil.get(origin)) ?? 0) - Date.now();
    if (waitMs > LONGEST_WAIT_MS) {
      throw new ToolError(
        'rate_limited',
        `${host} has asked for a pause.`,
        `Try again in ${Math.ceil(waitMs / 1000)} s.`,
      );
    }
    if (waitMs > 0) await sleep(waitMs, undefined, { signal: call.signal });
    let quietMs = gapMs;
    try {
      const response = await runtime.use(net).request(request, call);
      if (response.status === 429) quietMs = Math.max(retryAfterMs(response) ?? 0, WAIT_AFTER_429_MS);
      return response;
    } finally {
      if (quietMs > 0) await quietUntil.set(origin, Date.now() + quietMs, { ttlMs: quietMs });
    }
  };
  return runtime.store.exclusive(`geo ${origin}`, send, call.signal);
}

/** Reads from an OpenStreetMap service: named, cached, and one request at a time. */
export async function askService<T>(
  runtime: Runtime,
  { userAgent = USER_AGENT, ...given }: HttpRequest & { userAgent?: string },
  rules: ServiceRules<T>,
  call: GeoCall,
): Promise<T> {
  const headers = { ...given.headers, 'user-agent': userAgent };
  const request = { ...given, headers, trustedOrigin: given.url.origin, isWrite: false };
  const reply = await cached(runtime, request, { user: call.user, ttlMs: rules.cacheMs }, async () => {
    const response = await inTurn(runtime, request, rules.gapMs, call);
    await requireOk(response);
    rules.read(response);
    return response;
  });
  return rules.read(reply);
}
