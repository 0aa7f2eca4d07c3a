import type { Protocol } from 'devtools-protocol';
import { ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import { type CdpSession, ignore, type Send } from './cdp.js';
import { AUTO_ATTACH } from './chrome.js';
import type { BrowserContext } from './context.js';
import { Dialogs } from './dialogs.js';
import type { Download } from './downloads.js';
import { assetSource, type Frame } from './frame.js';
import { Frames } from './frames.js';
import { intercept } from './interception.js';
import { NETWORK_LIMITS, type PageRequest, Traffic } from './traffic.js';

const HUNG_MS = 20_000;
export const CLOSING_MS = 3000;

/** One tab: the state of its document, and its queue of calls. */
export class Tab {
  readonly frames: Frames;
  readonly traffic: Traffic;
  readonly dialogs: Dialogs;
  /** Resolves once the page reports its events. */
  readonly ready: Promise<void>;
  /** The call that has its turn. */
  call: ToolContext | undefined;
  /** The request that brought the document on show. */
  document: PageRequest | undefined;
  /** The address that could not be loaded, while the browser shows its error page. */
  unreachableUrl: string | undefined;
  readiness: 'loading' | 'parsed' | 'loaded' = 'loaded';
  committedAt = 0;
  /** When the page last said that it would navigate, or open a window, and has not yet. */
  readonly announced = { navigation: 0, popup: 0 };
  /** The file field whose chooser the page tried to open. */
  chooser: { frame: Frame; backendNodeId: number } | undefined;
  /** How many calls have had their turn. */
  turns = 0;
  /** A document that the last call downloaded where a person's browser would have shown it. */
  savedDocument: Download | undefined;
  heldWrites = 0;
  guardFailure: unknown;
  hasCrashed = false;
  /** Set once a navigation has put the document in place. */
  hasNavigated = false;
  /** The last action changed the page's address or document. */
  hasJustNavigated = false;
  private readonly sleepers = new Set<() => void>();
  private readonly guarded = new Set<(error: Error) => void>();
  private blockPatterns = '[]';
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly context: BrowserContext,
    readonly session: CdpSession,
    readonly targetId: string,
    /** `t1`, `t2` and so on. Empty for a scratch tab. */
    readonly id: string,
  ) {
    this.traffic = new Traffic(targetId, context.gate, this.wake);
    this.dialogs = new Dialogs(this);
    this.frames = new Frames(this);
    this.followPage();
    this.prepare(session, 'page');
    this.ready = this.catchUp();
  }

  get main(): Frame {
    return this.frames.byId(this.targetId) as Frame;
  }

  get url(): string {
    return this.unreachableUrl ?? this.main.url;
  }

  /** The HTTP status of the document on show. */
  get status(): number | undefined {
    return this.document?.status;
  }

  get isClosed(): boolean {
    return this.session.isClosed || this.hasCrashed;
  }

  /** A command to the tab's own target, under `guard`. */
  readonly send: Send = (method, ...params) => this.guard(() => this.session.send(method, ...params));

  /** The policy may have been reloaded, or have come to trust another origin. */
  updateBlockPatterns(): void {
    const urlPatterns = this.context.gate.blockPatterns();
    const wanted = JSON.stringify(urlPatterns);
    if (wanted !== this.blockPatterns) this.session.post('Network.setBlockedURLs', { urlPatterns });
    this.blockPatterns = wanted;
  }

  /** Runs `work` after the calls that came before it. */
  inTurn<T>(call: ToolContext, work: () => Promise<T>): Promise<T> {
    const turn = this.queue.then(async () => {
      call.signal.throwIfAborted();
      this.call = call;
      this.turns++;
      this.updateBlockPatterns();
      this.savedDocument = undefined;
      const stopListening = call.whenStopped(this.interrupt);
      try {
        return await work();
      } finally {
        stopListening();
        this.call = undefined;
      }
    });
    this.queue = turn.catch(ignore);
    return turn;
  }

  /** Waits for a reply from the page, which would never come while it shows a dialog or runs an endless script. */
  guard<T>(send: () => Promise<T>, limitMs = HUNG_MS): Promise<T> {
    if (this.dialogs.open) return Promise.reject(this.dialogs.blocked());
    if (this.call?.signal.aborted) return Promise.reject(this.call.signal.reason);
    return new Promise((resolve, reject) => {
      const finish = (): void => {
        clearTimeout(timer);
        this.guarded.delete(fail);
      };
      const fail = (error: Error): void => {
        finish();
        reject(error);
      };
      const timer = setTimeout(() => {
        if (this.heldWrites > 0) return void timer.refresh();
        this.session.post('Runtime.terminateExecution');
        fail(
          new ToolError(
            'page_unresponsive',
            'The page does not respond, so its script was stopped.',
            'Take a snapshot to see what happened.',
          ),
        );
      }, limitMs);
      this.guarded.add(fail);
      send().then((value) => {
        finish();
        resolve(value);
      }, fail);
    });
  }

  /** A reply from the page, or undefined once it starts to navigate: from then on the browser holds its replies back. */
  async unlessLeaving<T>(reply: Promise<T>): Promise<T | undefined> {
    let answer: { value: T } | undefined;
    const answered = reply.then((value) => {
      answer = { value };
    });
    answered.catch(ignore).finally(this.wake);
    while (!answer && !this.traffic.navigation) await Promise.race([answered, this.nextEvent(100)]);
    return answer?.value;
  }

  readonly interrupt = (error: Error): void => {
    for (const fail of this.guarded) fail(error);
    this.wake();
  };

  /** Resolves at the tab's next event, or after `ms`. */
  nextEvent(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        clearTimeout(timer);
        this.sleepers.delete(done);
        resolve();
      };
      const timer = setTimeout(done, ms);
      this.sleepers.add(done);
    });
  }

  readonly wake = (): void => {
    for (const done of this.sleepers) done();
  };

  /** Asks the browser, not the page, so it works whatever the page is doing. */
  async title(): Promise<string> {
    const info = await this.context.chrome.root.send('Target.getTargetInfo', { targetId: this.targetId }).catch(ignore);
    return info?.targetInfo.title ?? '';
  }

  async close(): Promise<void> {
    this.context.chrome.root.post('Target.closeTarget', { targetId: this.targetId });
    const endsAt = performance.now() + CLOSING_MS;
    while (!this.session.isClosed && performance.now() < endsAt) await this.nextEvent(CLOSING_MS);
  }

  /** Ends the refs of a tab that has closed. */
  end(): void {
    this.frames.end();
    this.wake();
  }

  /** A new target waits until it is told to run, so it can make no request before these are in force. */
  private prepare(session: CdpSession, type: string): void {
    const isDocument = type === 'page' || type === 'iframe';
    this.traffic.follow(session);
    session.post('Network.enable', NETWORK_LIMITS);
    session.post('Runtime.enable');
    intercept(this, session);
    if (isDocument) {
      this.frames.follow(session);
      this.followDocuments(session);
      session.post('Page.enable');
      session.post('Page.addScriptToEvaluateOnNewDocument', { source: assetSource('timers'), runImmediately: true });
      if (!this.context.chrome.settings.headed) session.post('Page.setInterceptFileChooserDialog', { enabled: true });
    }
    if (type === 'page') session.post('Emulation.setFocusEmulationEnabled', { enabled: true });
    session.on('Target.attachedToTarget', ({ sessionId, targetInfo }) => {
      const child = session.child(sessionId);
      if (targetInfo.type === 'iframe')
        this.frames.replace(child, targetInfo.targetId, targetInfo.url, targetInfo.parentFrameId);
      this.prepare(child, targetInfo.type);
    });
    session.post('Target.setAutoAttach', AUTO_ATTACH);
    session.post('Runtime.runIfWaitingForDebugger');
  }

  /** A popup may have its first document before it has taken our commands, and then never reports it. */
  private async catchUp(): Promise<void> {
    const { frameTree } = (await this.session.send('Page.getFrameTree').catch(ignore)) ?? {};
    if (!frameTree || this.hasNavigated || !/^(?:http|blob|chrome-error)/.test(frameTree.frame.url)) return;
    this.frames.addTree(frameTree);
    this.committed(frameTree.frame, 'Navigation');
    this.readiness = 'parsed';
    this.wake();
  }

  private followDocuments(session: CdpSession): void {
    session.on('Page.frameNavigated', ({ frame, type }) => {
      if (frame.id === this.targetId) this.committed(frame, type);
      this.wake();
    });
    session.on('Page.navigatedWithinDocument', ({ frameId }) => {
      if (frameId === this.targetId) this.announced.navigation = 0;
      this.wake();
    });
    session.on('Page.frameRequestedNavigation', ({ frameId, disposition, url }) => {
      if (frameId === this.targetId && disposition === 'currentTab' && /^(?:https?|blob):/.test(url))
        this.announced.navigation = performance.now();
    });
    session.on('Page.windowOpen', () => {
      this.announced.popup = performance.now();
    });
    session.on('Page.fileChooserOpened', ({ frameId, backendNodeId }) => {
      const frame = this.frames.byId(frameId);
      if (frame && backendNodeId) this.chooser = { frame, backendNodeId };
    });
  }

  private committed(frame: Protocol.Page.Frame, type: Protocol.Page.NavigationType): void {
    this.document = this.traffic.navigation;
    this.unreachableUrl = frame.unreachableUrl;
    this.readiness = type === 'BackForwardCacheRestore' ? 'loaded' : 'loading';
    this.committedAt = performance.now();
    this.announced.navigation = 0;
    this.hasNavigated ||= frame.url !== 'about:blank';
    this.traffic.documentReplaced();
    if (this.call && !frame.unreachableUrl) this.main.prepare();
  }

  private followPage(): void {
    const { session } = this;
    const reached = (readiness: Tab['readiness']): void => {
      if (this.readiness !== 'loaded') this.readiness = readiness;
      this.wake();
    };
    session.on('Page.domContentEventFired', () => reached('parsed'));
    session.on('Page.loadEventFired', () => reached('loaded'));
    session.on('Page.frameStoppedLoading', ({ frameId }) => frameId === this.targetId && reached('loaded'));
    session.on('Inspector.targetCrashed', () => {
      this.hasCrashed = true;
      this.interrupt(
        new ToolError('tab_crashed', 'The tab crashed.', 'Open the page again, and check what took effect.'),
      );
      void this.close();
    });
  }
}
