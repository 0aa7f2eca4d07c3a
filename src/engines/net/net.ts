import { unescape as percentDecoded } from 'node:querystring';
import { getProxyForUrl } from 'proxy-from-env';
import type { Dispatcher, RequestInit } from 'undici';
// The package's index would also load its fetch, WebSocket and mocks, which slows every first call.
import Agent from 'undici/lib/dispatcher/agent.js';
import ProxyAgent from 'undici/lib/dispatcher/proxy-agent.js';
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { merged } from '../../core/merged.js';
import type { Secrets } from '../../core/secrets.js';
import type { Cancellation } from '../../core/tool.js';
import { VERSION } from '../package.js';
import type { Engine, Runtime } from '../runtime.js';
import { BLOCKED, checkResolved, guardedLookup, type Reach, reachOf } from './address-policy.js';
import { exchange, TransportFailure } from './exchange.js';
import { type HttpRequest, type HttpResponse, headerOf, isWrite, parseUrl } from './http.js';
import { proxyVariables } from './proxy-variables.js';
import { reported } from './report.js';
import { CHECK_BEFORE_REPEAT, OUTCOME_UNKNOWN, withRetries } from './retry.js';

export const USER_AGENT = `Toolrig/${VERSION}`;

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = new Set([301, 302, 303, 307, 308]);
const DEFAULT_HEADERS = { 'user-agent': USER_AGENT, accept: '*/*', 'accept-encoding': 'gzip, br' };
/** Any other header may be a credential under a name we do not know. */
const HEADERS_FOR_ANY_ORIGIN = new Set([
  'user-agent',
  'accept',
  'accept-encoding',
  'accept-language',
  'content-type',
  'range',
]);
/** The call's deadline is the only clock. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

/** Every HTTP request of every tool: the address policy, proxies, redirects, retries, cookies and size limits. */
export class Net {
  /** Stands before every request while tests are replayed or recorded. */
  interceptor: ((request: HttpRequest, send: () => Promise<HttpResponse>) => Promise<HttpResponse>) | undefined;
  private readonly dispatchers = new Map<string, Dispatcher>();
  // Reading the environment is slow, and it does not change under a running process.
  private readonly hasProxy = proxyVariables().length > 0;

  constructor(private readonly runtime: Runtime) {}

  /** Resolves to the reply whatever its status: see `requireOk`. */
  request(request: HttpRequest, call: Cancellation): Promise<HttpResponse> {
    return this.interceptor ? this.interceptor(request, () => this.follow(request, call)) : this.follow(request, call);
  }

  private async follow(first: HttpRequest, call: Cancellation): Promise<HttpResponse> {
    let request: HttpRequest = merged(first, { headers: merged(DEFAULT_HEADERS, first.headers) });
    let response = await this.hop(request, call);
    try {
      for (let hops = 0; first.followRedirects !== false && isRedirect(response); hops++) {
        if (hops === MAX_REDIRECTS) {
          throw new ToolError(
            'http_error',
            `${first.url.host} redirected more than ${MAX_REDIRECTS} times.`,
            'Check the address.',
          );
        }
        request = this.redirected(request, response);
        await first.beforeRedirect?.(request.url);
        response = await this.hop(request, call);
      }
      // The status is that of the page which follows the write, and says nothing of the write itself.
      if (isWrite(first) && !isWrite(request) && response.status >= 400)
        throw new ToolError('http_error', `Its target answered HTTP ${response.status}.`, '');
    } catch (error) {
      if (!isWrite(first) || !(error instanceof ToolError) || error.code === OUTCOME_UNKNOWN) throw error;
      const message = `The request was sent, but its redirect could not be followed, so its outcome is unknown. ${error.message}`;
      throw new ToolError(OUTCOME_UNKNOWN, message, `${CHECK_BEFORE_REPEAT} ${error.hint}`.trim());
    }
    return response;
  }

  /** A `fetch` for a library that streams from an origin of the config. It reaches no other origin. */
  fetchFrom(origin: string): (url: string | URL, init?: object) => Promise<Response> {
    return async (url, init) => {
      // Bundled, a CommonJS package has only a default export.
      const { fetch } = (await import('undici')).default;
      if (new URL(url).origin !== origin)
        throw new ToolError(BLOCKED, `${origin} points to another host.`, 'The operator can configure that host.');
      const dispatcher = this.dispatcherFor('trusted', this.hasProxy ? getProxyForUrl(String(url)) : '');
      return (await fetch(url, { ...(init as RequestInit), redirect: 'manual', dispatcher })) as unknown as Response;
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.dispatchers.values()].map((dispatcher) => dispatcher.destroy()));
  }

  private async hop(request: HttpRequest, call: Cancellation): Promise<HttpResponse> {
    const { url, cookies } = request;
    const reach = reachOf(url, this.runtime.settings.network, request.trustedOrigin);
    const proxy = this.hasProxy ? getProxyForUrl(url.href) : '';
    const sent = cookies || url.username ? await withAmbientCredentials(request, this.runtime.secrets) : request;
    const dispatcher = this.dispatcherFor(reach, proxy);
    const viaProxy = async (): Promise<HttpResponse> => {
      await checkResolved(url, reach).catch((error) =>
        Promise.reject(error instanceof ToolError ? error : new TransportFailure(error, false)),
      );
      return exchange(dispatcher, sent, call);
    };
    const attempt = proxy ? viaProxy : (): Promise<HttpResponse> => exchange(dispatcher, sent, call);
    const { onRequest } = call;
    const response = await withRetries(sent, call, onRequest ? reported(attempt, sent, onRequest) : attempt);
    const setCookies = response.headers['set-cookie'];
    if (cookies && setCookies) await cookies.save(url, [setCookies].flat());
    return response;
  }

  /** Each reach has its own pool, so that a connection opened under a wider one is never reused under a narrower. */
  private dispatcherFor(reach: Reach, proxy: string): Dispatcher {
    const key = proxy || reach;
    let dispatcher = this.dispatchers.get(key);
    if (!dispatcher) {
      dispatcher = proxy
        ? new ProxyAgent({ ...NO_TIMEOUTS, uri: proxy, proxyTunnel: false })
        : new Agent({ ...NO_TIMEOUTS, connect: reach === 'trusted' ? {} : { lookup: guardedLookup(reach) } });
      this.dispatchers.set(key, dispatcher);
    }
    return dispatcher;
  }

  private redirected(request: HttpRequest, response: HttpResponse): HttpRequest {
    // A header arrives byte by byte, and sites put raw UTF-8 in this one.
    const location = headerOf(response, 'location')?.replace(
      /[\x80-\xff]/g,
      (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
    );
    const url = parseUrl(location ?? '', request.url);
    const { status } = response;
    const becomesGet = status === 303 ? request.method !== 'HEAD' : status < 303 && request.method === 'POST';
    if (becomesGet && hasMoved(status, request.url, url)) {
      const message = `The address has moved to ${clip(url.origin + url.pathname, 200)} (HTTP ${status}), where the POST would arrive as a GET.`;
      throw new ToolError('http_error', message, 'The operator must point the tool at the new address.');
    }
    const isElsewhere = url.origin !== request.url.origin;
    const kept = ([name]: [string, string]): boolean =>
      !(becomesGet && name.startsWith('content-')) && (!isElsewhere || HEADERS_FOR_ANY_ORIGIN.has(name));
    const headers = Object.fromEntries(Object.entries(request.headers ?? {}).filter(kept));
    if (becomesGet) return { ...request, url, headers, method: 'GET', body: undefined, isWrite: false };

    const body = request.body === undefined ? '' : Buffer.from(request.body).toString();
    if (isElsewhere && this.runtime.secrets.redactForAll(body) !== body) {
      const message = `${request.url.host} redirects to ${url.host}, and the request's body holds a secret.`;
      throw new ToolError(BLOCKED, message, 'If that host is trusted, the operator can point the tool at it directly.');
    }
    return { ...request, url, headers };
  }
}

function isRedirect(response: HttpResponse): boolean {
  return REDIRECT_STATUSES.has(response.status) && response.headers.location !== undefined;
}

/** Whether a redirect corrects the address, as from http to https, rather than leading on to the result of a POST. */
function hasMoved(status: number, from: URL, to: URL): boolean {
  return (
    status === 301 ||
    (status === 302 &&
      to.origin !== from.origin &&
      to.pathname === from.pathname &&
      to.hostname.replace(/^www\./, '') === from.hostname.replace(/^www\./, ''))
  );
}

/** Adds what belongs to this one address: its cookies, and a user and password written into it. */
async function withAmbientCredentials(request: HttpRequest, secrets: Secrets): Promise<HttpRequest> {
  const { url } = request;
  const headers = { ...request.headers };
  const cookie = [headers.cookie, await request.cookies?.headerFor(url)].filter(Boolean).join('; ');
  if (cookie) headers.cookie = cookie;
  if (url.username) {
    const pair = Buffer.from(percentDecoded(`${url.username}:${url.password}`)).toString('base64');
    if (url.origin === request.trustedOrigin) secrets.add(pair);
    headers.authorization ??= `Basic ${pair}`;
  }
  return { ...request, headers };
}

export const net: Engine<Net> = (runtime) => new Net(runtime);
