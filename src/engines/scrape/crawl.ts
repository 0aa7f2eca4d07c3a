import { withDeadline } from '../../core/deadline.js';
import { digest } from '../../core/digest.js';
import { codeOf, explain, messageOf, ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import type { RenderedPage } from '../browser/browser.js';
import { BLOCKED } from '../net/address-policy.js';
import { type HttpResponse, headerOf } from '../net/http.js';
import { requireOk } from '../net/response.js';
import { pageAddress } from '../reader/evidence.js';
import { type Fetched, fromBrowser, fullerOf, refuseWalls } from '../reader/fetching.js';
import { readDocument } from '../reader/formats.js';
import { manners } from '../reader/manners.js';
import { isChallenge, isPlaceholder, needsScripts } from '../reader/notices.js';
import type { Runtime } from '../runtime.js';
import { Frontier, type Visit } from './frontier.js';
import type { Ending, Job } from './job.js';
import { MAX_SITEMAP_BYTES, sitemapEntries } from './sitemap.js';

export const NOT_RENDERED = 'not_rendered';

/** Loads a page in the browser, or throws `NOT_RENDERED`. */
export type Render = (url: URL, trustedOrigin: string | undefined, signal: AbortSignal) => Promise<RenderedPage>;

export interface CrawlOptions {
  /** For one run. */
  maxPages: number;
  depth: number;
  delayMs: number;
  /** Parts of addresses. */
  include: string[];
  exclude: string[];
  /** Fetches again what was already fetched. */
  refresh: boolean;
  render: Render;
}

const NOT_A_PAGE =
  /\.(?:png|jpe?g|gif|webp|avif|svg|ico|css|m?js|map|woff2?|ttf|mp[34]|webm|mov|wav|ogg|zip|t?gz|xz|bz2|7z|rar|exe|dmg|iso|apk|deb|rpm|whl)$/i;
const ROBOTS_META = /<meta\b[^<>]{0,300}\bname\s*=\s*["']?(?:robots|toolrig)\b[^<>]{0,300}>/gi;
/** `none` alone forbids both, but not as the value in `max-image-preview: none`. */
const NO_FOLLOW = /\bnofollow\b|(?<!:\s*)\bnone\b/i;
const NO_INDEX = /\bnoindex\b|(?<!:\s*)\bnone\b/i;
const REQUEST_MS = 30_000;
/** Leaves room for a long `Crawl-delay` and for retries. */
const VISIT_MS = 10 * 60_000;
/** A site that fails so often in a row is down, or wants us gone. */
const MAX_FAILURES_IN_A_ROW = 10;

/** A server never sees a fragment, so even one that is a route gives the same page. */
const normalised = (address: string | URL): string => pageAddress(String(address)).replace(/#.*/, '');

/** What a page says to robots, in its header and its head. */
function directivesOf(response: HttpResponse): string {
  const tags = response.body.toString('latin1', 0, 100_000).match(ROBOTS_META) ?? [];
  return [headerOf(response, 'x-robots-tag'), ...tags].join(' ');
}

const statusOf = (error: unknown): number | undefined =>
  error instanceof ToolError ? (error.extras.metadata?.status as number) : undefined;

function mayPass(error: unknown): boolean {
  const status = statusOf(error);
  if (status) return status >= 500 || [401, 403, 408, 429].includes(status);
  if (!(error instanceof ToolError)) return false;
  // An address that is refused today may be allowed on the next run.
  return ['network_error', 'timeout', 'bot_wall', NOT_RENDERED, BLOCKED].includes(error.code);
}

/** Reads a site from its start page down, or the pages of a sitemap: one request at a time, as robots.txt allows. */
export class Crawl {
  private readonly frontier: Frontier;
  private waiting = 0;

  /** @param trustedOrigin That of the address which the operator typed. */
  constructor(
    private readonly runtime: Runtime,
    private readonly options: CrawlOptions,
    private readonly job: Job,
    private readonly trustedOrigin?: string,
  ) {
    this.frontier = new Frontier(job.writer.database, job.writer.source, options.depth, options.refresh);
  }

  fromAddress(url: URL): Promise<Ending> {
    this.frontier.add({ url: normalised(url), depth: 0, listed: 0 });
    return this.run();
  }

  fromList(addresses: readonly string[]): Promise<Ending> {
    this.enqueueListed(addresses);
    return this.run();
  }

  private async run(): Promise<Ending> {
    const { frontier, job, options } = this;
    this.waiting = frontier.countWaiting();
    let failures = 0;
    for (let done = 0, visit = frontier.next(); visit; visit = frontier.next()) {
      if (done === options.maxPages) return 'page_limit';
      job.onProgress(done, Math.min(done + this.waiting, options.maxPages));
      const hasFailed = await this.attempt(visit);
      if (job.signal.aborted) return 'interrupted';
      job.writer.commit();
      [done, this.waiting, failures] = [done + 1, Math.max(0, this.waiting - 1), hasFailed ? failures + 1 : 0];
      job.onProgress(done, Math.min(done + this.waiting, options.maxPages));
      if (failures === MAX_FAILURES_IN_A_ROW)
        throw new ToolError(
          'http_error',
          `${failures} pages in a row failed, so the scrape stopped.`,
          'Run it again later, perhaps with a longer --delay.',
        );
    }
    return 'complete';
  }

  /** Resolves to whether the page failed in a way that may pass. */
  private async attempt(visit: Visit): Promise<boolean> {
    const { frontier, job } = this;
    try {
      frontier.settle(visit.url, 'done', await this.take(visit, await this.fetch(visit)));
      return false;
    } catch (error) {
      if (job.signal.aborted) return false;
      const isStart = visit.depth === 0 && !visit.listed;
      const isPassing = mayPass(error);
      // robots.txt is asked again on each run, as it may have been down.
      frontier.settle(visit.url, isStart || isPassing || codeOf(error) === 'robots_disallowed' ? 'failed' : 'done');
      if (isStart) throw error;
      if (statusOf(error) === 404 || statusOf(error) === 410) job.writer.remove(visit.url);
      job.onOmission(
        isPassing ? 'failed' : 'skipped',
        visit.url,
        error instanceof ToolError && error.code !== BLOCKED ? error.message : explain(error),
      );
      return isPassing;
    }
  }

  private fetch({ url, listed }: Visit): Promise<HttpResponse> {
    const { scope } = this.frontier;
    const beforeRedirect = (next: URL): void => {
      if (scope && !listed && url.startsWith(scope) && next.origin !== new URL(scope).origin)
        throw new Error(`It redirects to another site, ${next.host}.`);
    };
    const request = {
      url: new URL(url),
      trustedOrigin: this.trustedOrigin,
      beforeRedirect,
      timeoutMs: REQUEST_MS,
      maxBytes: MAX_SITEMAP_BYTES,
    };
    const retry = { retries: 2, backoffMs: Math.max(this.options.delayMs, 250) };
    return withDeadline(
      VISIT_MS,
      (call) => this.runtime.use(manners).request({ ...request, retry }, call, this.options.delayMs),
      this.job.signal,
    );
  }

  /** Stores a page and queues its links. Resolves to the digest of what was stored under its address. */
  private async take(visit: Visit, response: HttpResponse): Promise<string | undefined> {
    const { frontier, job } = this;
    await requireOk(response);
    const listed = sitemapEntries(response.body);
    if (listed) {
      if (visit.depth === 0) this.enqueueListed(listed);
      return undefined;
    }
    const url = normalised(response.url);
    if (url !== visit.url && frontier.isDone(url)) return undefined;
    const fetched = await this.read(response);
    const { document } = fetched;
    const directives = directivesOf(response);
    if (visit.depth === 0 && !visit.listed) frontier.scope = new URL('.', url).href;
    const { scope } = frontier;
    if (scope && !visit.listed && !NO_FOLLOW.test(directives)) {
      for (const link of document.links) if (link.url.startsWith(scope)) this.enqueue(link.url, visit.depth + 1, 0);
    }

    const { title, markdown: text } = document;
    const hash = digest(title, text);
    const reason = NO_INDEX.test(directives)
      ? 'It asks not to be indexed.'
      : (text.trim() === '' || isPlaceholder(document)) && 'It has no text.';
    if (!reason) refuseWalls(fetched);
    const isStored = !reason && !frontier.holds(hash);
    if (reason) job.onOmission('skipped', url, reason);
    if (isStored) job.writer.put({ id: url, url, title, text, fields: {} });
    else job.writer.remove(url);
    if (url !== visit.url) {
      frontier.add({ ...visit, url });
      frontier.settle(url, 'done');
    }
    return isStored ? hash : undefined;
  }

  /** The page as it came or, where that is a shell for scripts, as the browser shows it. */
  private async read(response: HttpResponse): Promise<Fetched> {
    const { url, status } = response;
    const plain: Fetched = { url, status, method: 'http', document: await readDocument(response) };
    if (isChallenge(plain.document))
      throw new ToolError('bot_wall', 'It shows a check that the visitor is human.', 'Ask the site for an export.');
    if (!needsScripts(plain.document)) return plain;
    const { trustedOrigin, options } = this;
    const polite = this.runtime.use(manners);
    const render = async (call: Cancellation): Promise<Fetched | undefined> => {
      const page = await polite.visit({ url, trustedOrigin }, call, options.delayMs, () =>
        options.render(url, trustedOrigin, call.signal),
      );
      const shown = new URL(page.url);
      if (shown.origin !== url.origin) throw new Error(`Its scripts lead to another site, ${shown.host}.`);
      await polite.permitted(shown, call, trustedOrigin);
      return fromBrowser(page);
    };
    try {
      return fullerOf(plain, await withDeadline(VISIT_MS, render, this.job.signal));
    } catch (error) {
      if (codeOf(error) !== NOT_RENDERED || plain.document.text === '' || isPlaceholder(plain.document)) throw error;
      this.runtime.warn(`${url.href}: ${messageOf(error)} It is stored as it reads without them.`);
      return plain;
    }
  }

  private enqueueListed(addresses: readonly string[]): void {
    for (const address of addresses) {
      if (/^https?:/i.test(address) && URL.canParse(address)) this.enqueue(address, 0, 1);
      else this.job.onOmission('skipped', address, 'It is not a web address.');
    }
  }

  private enqueue(address: string, depth: number, listed: number): void {
    const { include, exclude } = this.options;
    const url = normalised(address);
    const { pathname } = new URL(url);
    const isSitemap = listed && /\.xml(?:\.gz)?$/i.test(pathname);
    const isWanted = (include.length === 0 || include.some((part) => url.includes(part))) && !NOT_A_PAGE.test(pathname);
    if (exclude.some((part) => url.includes(part)) || !(isSitemap || isWanted)) return;
    if (this.frontier.add({ url, depth, listed }) && depth <= this.options.depth) this.waiting++;
  }
}
