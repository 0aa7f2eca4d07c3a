// Gets a page: over plain HTTP where that is enough, else through the browser. Walls and errors are failures, never text.
import { readFile, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import type { RenderedPage } from '../browser/browser.js';
import { hasCookies } from '../browser/hooks.js';
import { type HttpResponse, headerOf } from '../net/http.js';
import { net } from '../net/net.js';
import { refuseGarbled, requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import { browserCookies, hasKeptLogins, renderPage } from './browsing.js';
import type { Document } from './document.js';
import { readDocument } from './formats.js';
import { readHtml } from './html/page.js';
import { styledDocument } from './linked-styles.js';
import { isChallenge, isPaywalled, isPlaceholder, isSignIn, needsScripts } from './notices.js';

const ACCEPT = 'text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.8';
/** Statuses with which a sign-in or a check for robots is served. */
const WALL_STATUSES = new Set([401, 403, 429, 503]);
const FILE_PATH = /\.(?:pdf|json|txt|md|csv|xml)$/i;
const MAX_DOWNLOAD_MEGABYTES = 32;
const PLACEHOLDER_CHARS = 300;
const MAX_RENDER_MS = 30_000;
/** A step ends before the call does, which leaves time to record its failure. */
const SHARE_OF_CALL = 0.9;

export interface FetchOptions {
  /** Obeys robots.txt and spaces the requests to one host. */
  isBulk?: boolean;
  /** Fetches the page's linked style sheets, and leaves out what they hide. */
  isStyled?: boolean;
  render?: 'auto' | 'never' | 'always';
  timeoutMs?: number;
  userAgent?: string;
}

/** A page as it arrived. */
export interface Fetched {
  url: URL;
  status: number;
  method: 'http' | 'browser';
  document: Document;
  /** Its main text before linked style sheets were applied. */
  unstyledText?: string;
}

function botWall({ host }: URL): ToolError {
  const hint = 'Use another source, or open it with navigate and let a person pass the check.';
  return new ToolError('bot_wall', `${host} shows a bot wall, a challenge to prove that the visitor is human.`, hint);
}

export function refuseWalls({ url, document }: Fetched): void {
  if (document.format !== 'pdf') refuseGarbled(document.text);
  if (isChallenge(document)) throw botWall(url);
  if (isSignIn(document))
    throw new ToolError(
      'login_required',
      `${url.host} shows a sign-in page.`,
      'Sign in with the browser tools, then read it again.',
    );
  if (document.main.length === 0 || isPlaceholder(document))
    throw new ToolError(
      'empty_page',
      ['It is an empty page, with no text.', ...document.notes].join(' '),
      'Use another source.',
    );
}

async function refuseFailure(response: HttpResponse): Promise<void> {
  if (WALL_STATUSES.has(response.status)) {
    const page = await readDocument(response).catch(() => undefined);
    if (headerOf(response, 'cf-mitigated') === 'challenge' || (page && isChallenge(page))) throw botWall(response.url);
  }
  await requireOk(response);
}

/** Nothing, if the browser shows something other than HTML, such as its PDF viewer. */
export async function fromBrowser({
  url: address,
  status = 200,
  contentType,
  html,
}: RenderedPage): Promise<Fetched | undefined> {
  const url = new URL(address);
  if (status >= 400) await refuseFailure({ url, status, headers: {}, body: Buffer.from(html) });
  return contentType.includes('html')
    ? { url, status, method: 'browser', document: readHtml(html, url, { isRendered: true }) }
    : undefined;
}

export async function fromDownload(url: URL, path: string, { signal }: ToolContext): Promise<Fetched> {
  if ((await stat(path)).size > MAX_DOWNLOAD_MEGABYTES * 2 ** 20)
    throw new ToolError('too_large', `The download is over ${MAX_DOWNLOAD_MEGABYTES} MB.`, 'Use another source.');
  const document = await readDocument({ url, headers: {}, body: await readFile(path) }, { signal });
  return { url, status: 200, method: 'browser', document };
}

class PageFetch {
  constructor(
    private readonly runtime: Runtime,
    private readonly context: ToolContext,
    private readonly options: FetchOptions,
  ) {}

  async run(url: URL): Promise<Fetched> {
    const { render = 'auto', isBulk } = this.options;
    const mayRender = render !== 'never' && !FILE_PATH.test(url.pathname);
    const isSignedIn = mayRender && (await hasCookies(this.context.session, url));
    const rendered = mayRender && !isBulk && (render === 'always' || isSignedIn) && (await this.render(url));
    if (rendered) return rendered;

    const response = await this.request(url);
    const hasLogins = mayRender && (isSignedIn || hasKeptLogins(this.runtime));
    const pastWall = hasLogins && WALL_STATUSES.has(response.status) && (await this.render(url));
    if (pastWall) return pastWall;
    await refuseFailure(response);
    const plain = await this.read(response);
    const { document } = plain;
    if (hasLogins && (isSignIn(document) || isPaywalled(document) || isChallenge(document)))
      return (await this.render(url)) ?? plain;
    if (!needsScripts(document) || isChallenge(document)) return plain;
    // A fragment is never sent, so the reply's address may have lost a route that the scripts need.
    const address = new URL(url.hash, response.url);
    if (render === 'never') return withWarning(plain, 'the browser is turned off');
    return this.render(address).then(
      (rendered) => fullerOf(plain, rendered),
      (error) => withWarning(plain, messageOf(error).replace(/\.$/, '')),
    );
  }

  private async read(response: HttpResponse): Promise<Fetched> {
    const { url, status } = response;
    const unstyled = await readDocument(response, { signal: this.context.signal });
    const isStyled = this.options.isStyled && !needsScripts(unstyled);
    const document = isStyled ? await styledDocument(this.runtime, unstyled, url, this.context) : unstyled;
    return { url, status, method: 'http', document, unstyledText: unstyled.text };
  }

  private async render(url: URL): Promise<Fetched | undefined> {
    const limitMs = this.timeLeft(MAX_RENDER_MS);
    const finished = new AbortController();
    const tooLate = sleep(limitMs, undefined, { signal: finished.signal }).then(() => {
      throw new ToolError(
        'timeout',
        `The browser did not load the page in ${Math.round(limitMs / 1000)} s.`,
        'Try again later.',
      );
    });
    try {
      return await fromBrowser(await Promise.race([renderPage(this.runtime, url, this.context), tooLate]));
    } catch (error) {
      if (error instanceof ToolError && error.code === 'not_a_page') return undefined;
      throw error;
    } finally {
      finished.abort();
    }
  }

  private async request(url: URL): Promise<HttpResponse> {
    const { runtime, context } = this;
    const { isBulk, userAgent } = this.options;
    const headers = { accept: ACCEPT, ...(userAgent && { 'user-agent': userAgent }) };
    const request = { url, headers, cookies: browserCookies(context.session), timeoutMs: this.timeLeft() };
    if (!isBulk) return runtime.use(net).request(request, context);
    const { signal, whenStopped } = context;
    const endsAt = performance.now() + context.remainingMs() * SHARE_OF_CALL;
    const budget = { signal, whenStopped, remainingMs: (): number => endsAt - performance.now() };
    return runtime.use((await import('./manners.js')).manners).request(request, budget);
  }

  private timeLeft(most = Number.POSITIVE_INFINITY): number {
    return Math.min(this.options.timeoutMs ?? most, this.context.remainingMs() * SHARE_OF_CALL);
  }
}

/** The rendered page, unless it has much less text than plain HTTP found. */
export function fullerOf(plain: Fetched, rendered: Fetched | undefined): Fetched {
  // A short text may be no more than a placeholder, which the real one replaces.
  const { length } = plain.document.text;
  const least = length > PLACEHOLDER_CHARS ? Math.min(1000, length / 2) : 0;
  return rendered && rendered.document.text.length >= least ? rendered : plain;
}

function withWarning(plain: Fetched, cause: string): Fetched {
  plain.document.notes.push(`The page may need its scripts, which were not run: ${cause}.`);
  return plain;
}

export function fetchPage(runtime: Runtime, url: URL, context: ToolContext, options: FetchOptions): Promise<Fetched> {
  return new PageFetch(runtime, context, options).run(url);
}
