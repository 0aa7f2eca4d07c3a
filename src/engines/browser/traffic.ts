import type { Protocol } from 'devtools-protocol';
import { clip, collapseSpaces } from '../../core/content.js';
import { messageOf } from '../../core/errors.js';
import { headerInAnyCase, isWrite } from '../net/http.js';
import type { CdpSession } from './cdp.js';
import type { Gate } from './gate.js';
import { SIGN_IN, siteOf } from './site.js';

/** One request of a page. Each hop of a redirect is one. */
export interface PageRequest {
  method: string;
  url: string;
  /** The same for requests that differ only in counters and timestamps. */
  key: string;
  type: Protocol.Network.ResourceType;
  isWrite: boolean;
  /** It loads the tab's own document. */
  isNavigation: boolean;
  /** The page makes it again and again, whatever is done to it. */
  isBackground: boolean;
  status?: number;
  mimeType?: string;
  /** Why no answer came, or why one that came is a refusal. */
  failure?: string;
  /** A write guard did not let it through. */
  isRefused?: boolean;
  isDone: boolean;
  /** It started while input was being sent. */
  isFromInput: boolean;
  /** When bytes last came of an answer whose end may never be reported: a stream, or one that the page does not read. */
  heardAt?: number;
}

export interface Problem {
  kind: 'error' | 'warning' | 'request';
  text: string;
}

/** The browser keeps no answers for us, and hands over only the start of what is sent. */
export const NETWORK_LIMITS = { maxTotalBufferSize: 0, maxResourceBufferSize: 0, maxPostDataSize: 2000 };

const MAX_PROBLEMS = 200;
const MAX_KEPT = 2000;
/** A request that is repeated this often in one action is a poll. */
const MAX_REPEATS = 3;

/** A write to such an address may well end at the sign-in page. */
const ABOUT_ACCOUNT = /log[-_]?(?:in|out)|sign[-_]?(?:in|out|up)|register|password|session|auth|account/i;

const keyOf = ({ method, url, postData = '' }: Protocol.Network.Request): string =>
  `${method} ${url.slice(0, 300)} ${postData.slice(0, 300)}`.replace(/(?<=[=:?])[\d.]+/g, '');

const callSiteOf = ({ stack }: Protocol.Network.Initiator): string =>
  (stack?.callFrames ?? []).map((frame) => `${frame.scriptId}:${frame.lineNumber}:${frame.columnNumber}`).join();

export const isFromScript = ({ type }: PageRequest): boolean => type === 'XHR' || type === 'Fetch';

export const isStream = ({ mimeType }: PageRequest): boolean => mimeType === 'text/event-stream';

export const hasFailed = ({ status = 0, failure }: PageRequest): boolean => status >= 400 || failure !== undefined;

/** What a tab's pages ask of the network, and what goes wrong in them. */
export class Traffic {
  readonly problems: Problem[] = [];
  /** How many problems there have been, also those that are no longer kept. */
  problemCount = 0;
  /** How many of them were errors that a script did not catch. */
  thrownCount = 0;
  /** The request for the tab's next document, until it is shown or given up. */
  navigation: PageRequest | undefined;
  /** Writes that failed, or were refused, and have not been reported. */
  readonly failedWrites: PageRequest[] = [];
  /** True while input is being sent: whatever starts then is that input's doing. */
  isInput = false;
  /** When input made the page send on a WebSocket, until something comes back. */
  socketSentAt = 0;
  private recorded: PageRequest[] | undefined;
  private readonly open = new Map<string, PageRequest>();
  /** How often each request was seen when no action was under way. */
  private readonly unprompted = new Map<string, number>();
  /** The code that made those requests. A Refresh button asks for what a poll does, but from elsewhere. */
  private readonly pollingSites = new Set<string>();
  private readonly repeats = new Map<string, number>();

  constructor(
    private readonly mainFrameId: string,
    private readonly gate: Gate,
    private readonly onChange: () => void,
  ) {}

  /** Returns the list to which requests are added until `stopRecording`. */
  record(): PageRequest[] {
    for (const request of this.open.values())
      if (isFromScript(request) && !request.status && !this.unprompted.has(request.key))
        this.unprompted.set(request.key, 1);
    this.repeats.clear();
    this.recorded = [];
    return this.recorded;
  }

  stopRecording(): void {
    this.recorded = undefined;
  }

  /** The browser says nothing more of the requests of a document that has been replaced. */
  documentReplaced(): void {
    for (const [id, request] of this.open) {
      if (request === this.navigation) continue;
      request.isDone = true;
      this.open.delete(id);
    }
    this.navigation = undefined;
    this.isInput = false;
    this.unprompted.clear();
    this.pollingSites.clear();
    this.repeats.clear();
  }

  markRefused(requestId: string | undefined): void {
    const request = this.open.get(requestId ?? '');
    if (request) request.isRefused = true;
  }

  follow(session: CdpSession): void {
    session.on('Network.requestWillBeSent', (event) => this.started(event));
    session.on('Network.responseReceived', ({ requestId, response }) => this.answered(requestId, response));
    session.on('Network.dataReceived', ({ requestId }) => {
      const request = this.open.get(requestId);
      if (request?.heardAt) request.heardAt = performance.now();
    });
    session.on('Network.webSocketFrameSent', () => {
      if (this.isInput) this.socketSentAt = performance.now();
    });
    session.on('Network.webSocketFrameReceived', () => {
      this.socketSentAt = 0;
      this.onChange();
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.ended(requestId));
    session.on('Network.loadingFailed', (event) => this.ended(event.requestId, event));
    session.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) => {
      this.thrownCount++;
      this.note('error', `${text} ${exception?.description?.split('\n', 2).join(' ') ?? exception?.value ?? ''}`);
    });
    session.on('Runtime.consoleAPICalled', ({ type, args }) => {
      if (type !== 'error' && type !== 'warning' && type !== 'assert') return;
      this.note(
        type === 'warning' ? type : 'error',
        args.map(({ value, description }) => value ?? description).join(' '),
      );
    });
  }

  private note(kind: Problem['kind'], text: string): void {
    this.problemCount++;
    if (this.problems.push({ kind, text: clip(collapseSpaces(text), 300) }) > MAX_PROBLEMS) this.problems.shift();
  }

  private started(event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request: sent, frameId, initiator, redirectResponse } = event;
    if (redirectResponse) {
      this.answered(requestId, redirectResponse);
      this.redirected(requestId, sent.url);
      this.ended(requestId);
    }
    const { method, url } = sent;
    if (!url.startsWith('http')) return;
    const key = keyOf(sent);
    const type = this.typeOf(event);
    const request: PageRequest = {
      method,
      url,
      key,
      type,
      isWrite: isWrite({ method }),
      isNavigation: type === 'Document' && frameId === this.mainFrameId,
      isBackground: type !== 'Document' && this.isPolling(key, callSiteOf(initiator), isWrite({ method })),
      isFromInput: this.isInput,
      isDone: false,
    };
    if (this.open.size < MAX_KEPT || request.isNavigation) this.open.set(requestId, request);
    if (request.isNavigation) this.navigation = request;
    if (this.recorded && this.recorded.length < MAX_KEPT) this.recorded.push(request);
    this.onChange();
  }

  /** The type by which a request is waited for. */
  private typeOf({
    type = 'Other',
    request,
    documentURL,
    loaderId,
  }: Protocol.Network.RequestWillBeSentEvent): PageRequest['type'] {
    // A worker's script has no loader, and the end of a shared worker's is never reported.
    if (type === 'Script' && loaderId === '') return 'Other';
    // A beacon is mostly a tracker's, but one that input sends to the page's own site may be how it saves.
    const isSaving = type === 'Ping' && !this.navigation && siteOf(request.url) === siteOf(documentURL);
    return this.isInput && (isSaving || type === 'EventSource') ? 'Fetch' : type;
  }

  /** Counts a request that starts now, and judges whether it would have come without the action. */
  private isPolling(key: string, site: string, writes: boolean): boolean {
    const repeats = (this.repeats.get(key) ?? 0) + 1;
    if (this.recorded) this.repeats.set(key, repeats);
    if ((!this.recorded || repeats > MAX_REPEATS) && this.unprompted.size < MAX_KEPT)
      this.unprompted.set(key, (this.unprompted.get(key) ?? 0) + 1);
    const unprompted = this.unprompted.get(key) ?? 0;
    if (this.isInput) return unprompted > MAX_REPEATS && !writes && this.pollingSites.has(site);
    if (unprompted > 0 && this.pollingSites.size < MAX_KEPT) this.pollingSites.add(site);
    return unprompted > 0;
  }

  private answered(requestId: string, { status, mimeType, headers }: Protocol.Network.Response): void {
    const request = this.open.get(requestId);
    if (!request) return;
    Object.assign(request, { status, mimeType });
    const header = (name: string): string => headerInAnyCase(headers, name) ?? '';
    if (isFromScript(request)) {
      if (status === 204 || header('content-length') === '0' || (isStream(request) && !request.isFromInput))
        request.isDone = true;
      else if (isStream(request) || header('cache-control').includes('no-store')) request.heardAt = performance.now();
    }
    if (status >= 400) this.failed(request);
    this.onChange();
  }

  /** A script takes the sign-in page's 200 for the answer to its write. */
  private redirected(requestId: string, to: string): void {
    const request = this.open.get(requestId);
    const isLost =
      request?.isWrite &&
      isFromScript(request) &&
      SIGN_IN.test(to.split('?')[0] ?? '') &&
      !ABOUT_ACCOUNT.test(request.url);
    if (!isLost) return;
    request.failure = 'it was sent on to a sign-in page';
    this.failed(request);
  }

  private ended(requestId: string, failure?: Protocol.Network.LoadingFailedEvent): void {
    const request = this.open.get(requestId);
    if (!request) return;
    this.open.delete(requestId);
    request.isDone = true;
    const isBlocked = failure?.blockedReason === 'inspector' || failure?.errorText.includes('BLOCKED_BY_CLIENT');
    const isSkipped = isBlocked && /^(?:Image|Font|Media)$/.test(request.type);
    if (failure && (request.isRefused || !failure.canceled) && !isSkipped && !hasFailed(request)) {
      const cause = isBlocked || failure.errorText.includes('SOCKS') ? this.gate.failureOf(request.url) : undefined;
      const reason = failure.corsErrorStatus ? 'its answer was withheld by CORS' : failure.errorText;
      request.failure = request.isRefused ? 'not sent: it was not approved' : cause ? messageOf(cause) : reason;
      this.failed(request);
    }
    // Any other failure is followed by the browser's error page.
    if (request === this.navigation && failure?.canceled) this.navigation = undefined;
    this.onChange();
  }

  private failed(request: PageRequest): void {
    if (request.url.endsWith('/favicon.ico')) return;
    this.note('request', `${request.method} ${clip(request.url, 150)}: ${request.failure ?? `HTTP ${request.status}`}`);
    if (request.isWrite && request.type !== 'Ping' && this.failedWrites.length < MAX_PROBLEMS)
      this.failedWrites.push(request);
  }
}
