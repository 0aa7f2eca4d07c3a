// How to behave when reading in bulk: robots.txt by RFC 9309, and a pause between requests to one host.
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import robotsParser from 'robots-parser';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { BLOCKED } from '../net/address-policy.js';
import type { HttpRequest, HttpResponse } from '../net/http.js';
import { net } from '../net/net.js';
import type { Engine, Runtime } from '../runtime.js';

const PRODUCT_TOKEN = 'Toolrig';
/** RFC 9309 asks that at least 500 KiB be parsed. */
const MAX_PARSED_BYTES = 512 * 1024;
const ROBOTS_TIMEOUT_MS = 10_000;
const KEPT_MS = 60 * 60_000;
const DEFAULT_GAP_MS = 1000;

interface Robots {
  allows(url: URL): boolean;
  crawlDelayMs: number;
}

// The package is CommonJS, and its types describe a default export that it does not have.
const parseRobots = robotsParser as unknown as typeof robotsParser.default;

/** RFC 9309 compares paths with their unreserved characters decoded. */
const withPlainLetters = (text: string): string =>
  text.replace(/%(?:[46][1-9a-f]|[57][\da]|3\d|2[de]|5f|7e)/gi, decodeURIComponent);

function robotsOf(url: URL, text: string): Robots {
  const rules = parseRobots(url.href, withPlainLetters(text));
  return {
    allows: ({ origin, pathname, search }) =>
      pathname === '/robots.txt' ||
      rules.isAllowed(origin + withPlainLetters(pathname + search), PRODUCT_TOKEN) === true,
    crawlDelayMs: (rules.getCrawlDelay(PRODUCT_TOKEN) ?? 0) * 1000,
  };
}

function unavailable({ host }: URL, cause: string): ToolError {
  const message = `The robots.txt of ${host} could not be read (${cause}), which counts as a refusal.`;
  return new ToolError('robots_disallowed', message, 'Try again later, or use another source.');
}

export class Manners {
  private readonly known = new LRUCache<string, Promise<Robots>>({ max: 500, ttl: KEPT_MS });
  /** By host: resolves to the time at which its last request ended. */
  private readonly turns = new LRUCache<string, Promise<number>>({ max: 5000 });

  constructor(private readonly runtime: Runtime) {}

  /** The rules of a URL's origin. Throws if they cannot be had, since nothing may then be fetched. */
  private robots(url: URL, call: Cancellation, trustedOrigin?: string): Promise<Robots> {
    let robots = this.known.get(url.origin);
    if (!robots) {
      robots = this.fetchRobots(new URL('/robots.txt', url.origin), call, trustedOrigin);
      this.known.set(url.origin, robots);
      robots.catch(() => this.known.delete(url.origin));
    }
    return robots;
  }

  /** Sends a request that robots.txt allows, on every hop, once its host has rested for `gapMs` or its own `Crawl-delay`. */
  request(request: HttpRequest, call: Cancellation, gapMs = DEFAULT_GAP_MS): Promise<HttpResponse> {
    const beforeRedirect = async (next: URL): Promise<void> => {
      await request.beforeRedirect?.(next);
      await this.permitted(next, call, request.trustedOrigin);
    };
    return this.visit(request, call, gapMs, () => this.runtime.use(net).request({ ...request, beforeRedirect }, call));
  }

  /** Runs any other way of loading a page under the same rules. */
  async visit<T>(
    { url, trustedOrigin }: Pick<HttpRequest, 'url' | 'trustedOrigin'>,
    call: Cancellation,
    gapMs: number,
    load: () => Promise<T>,
  ): Promise<T> {
    const { crawlDelayMs } = await this.permitted(url, call, trustedOrigin);
    return this.inTurn(url.host, Math.max(gapMs, crawlDelayMs), call, load);
  }

  /** The rules of an address that they allow. Throws for any other. */
  async permitted(url: URL, call: Cancellation, trustedOrigin: string | undefined): Promise<Robots> {
    const robots = await this.robots(url, call, trustedOrigin);
    if (robots.allows(url)) return robots;
    throw new ToolError(
      'robots_disallowed',
      `The robots.txt of ${url.host} disallows this page.`,
      'Use another source.',
    );
  }

  private inTurn<T>(host: string, gapMs: number, call: Cancellation, work: () => Promise<T>): Promise<T> {
    const previous = this.turns.get(host) ?? Promise.resolve(0);
    let hasStarted = false;
    const result = previous.then(async (endedAt) => {
      const waitMs = endedAt + gapMs - Date.now();
      if (waitMs > call.remainingMs()) {
        const message = `${host} is to be asked once in ${gapMs / 1000} s, and the time of this call is used up.`;
        throw new ToolError('timeout', message, 'Ask for this page again later.');
      }
      if (waitMs > 0) await sleep(waitMs, undefined, { signal: call.signal });
      hasStarted = true;
      return work();
    });
    const ended = (): number | Promise<number> => (hasStarted ? Date.now() : previous);
    this.turns.set(host, result.then(ended, ended));
    return result;
  }

  private async fetchRobots(url: URL, call: Cancellation, trustedOrigin: string | undefined): Promise<Robots> {
    const { status, body } = await this.runtime
      .use(net)
      .request({ url, trustedOrigin, timeoutMs: ROBOTS_TIMEOUT_MS }, call)
      .catch((error) => {
        const isRefusedAddress = error instanceof ToolError && (error.code === BLOCKED || error.code === 'invalid_url');
        throw isRefusedAddress ? error : unavailable(url, messageOf(error).replace(/\.$/, ''));
      });
    if (status >= 500 || status === 429) throw unavailable(url, `HTTP ${status}`);
    return robotsOf(url, status < 300 ? new TextDecoder().decode(body.subarray(0, MAX_PARSED_BYTES)) : '');
  }
}

export const manners: Engine<Manners> = (runtime) => new Manners(runtime);
