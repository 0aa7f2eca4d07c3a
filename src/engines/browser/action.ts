import { ToolError } from '../../core/errors.js';
import { CdpError } from './cdp.js';
import { DIALOG_OPEN } from './dialogs.js';
import { isUnderWay } from './downloads.js';
import type { Watched } from './page-types.js';
import type { Tab } from './tab.js';
import { isFromScript, isStream, type PageRequest } from './traffic.js';

/** What an action caused. `takeNews` has the dialogs, popups, downloads and failed writes. */
export interface Outcome extends Watched {
  /** The tab shows another document. Its address and status are `tab.url` and `tab.status`. */
  navigated: boolean;
  /** The address changed, with or without a new document. */
  urlChanged: boolean;
  /** Documents and script requests, in order, without the page's own polling. */
  requests: PageRequest[];
  /** Those of them that had no answer when the wait ended. */
  pending: PageRequest[];
  /** The document had not been parsed when the wait ended. */
  isStillLoading: boolean;
}

/** How long each kind of work is waited for, in milliseconds from the action or from the new document. */
const BOUNDS = {
  navigation: 30_000,
  parsing: 5000,
  write: 10_000,
  read: 3000,
  download: 15_000,
  timers: 2000,
  /** The load event waits for pictures, which the model does not need. */
  load: 500,
  changes: 150,
  /** From a page's word that it will navigate, open a window or download, to the browser's; and for a WebSocket's reply. */
  announced: 1000,
  /** From the last bytes of an answer that the page may never read. */
  unreadBody: 120,
  /** From the last bytes of an event stream. */
  stream: 1000,
};

const TICK_MS = 25;
const SHAPING_TYPES = /^(?:Document|Script|Stylesheet)$/;

class Settling {
  private startedAt = performance.now();
  private downloadExpectedAt = 0;
  private lastAnswerAge = 0;
  private readonly knownDownloads: number;

  constructor(
    private readonly tab: Tab,
    private readonly requests: PageRequest[],
    private readonly isNewDocument: () => boolean,
  ) {
    this.knownDownloads = tab.context.downloads.untold.length;
  }

  async wait(): Promise<void> {
    const { tab } = this;
    this.startedAt = performance.now();
    let changingSince: number | undefined;
    while (!tab.isClosed && !tab.dialogs.open) {
      tab.call?.signal.throwIfAborted();
      // A person's time to decide is not the page's.
      if (tab.heldWrites > 0) this.startedAt = performance.now();
      if (this.isBrowserBusy()) {
        await tab.nextEvent(TICK_MS);
        continue;
      }
      if (tab.traffic.navigation) return;
      const { main } = tab;
      const seen = this.requests.filter(isCaused).length;
      const work = await this.pageWork();
      tab.traffic.isInput = false;
      changingSince = work === 'changes' ? (changingSince ?? performance.now()) : undefined;
      const hasNews = tab.main !== main || (this.requests.filter(isCaused).length > seen && this.age < BOUNDS.read);
      const goesOn =
        work === 'timers' || (changingSince !== undefined && performance.now() - changingSince < BOUNDS.changes);
      if (!hasNews && !(goesOn && this.quietAge < BOUNDS.timers) && !this.isBrowserBusy()) return;
      if (performance.now() - this.startedAt > BOUNDS.navigation) return;
    }
  }

  private get age(): number {
    return performance.now() - Math.max(this.startedAt, this.tab.committedAt);
  }

  /** Timers get their time after the last answer, as what follows a slow request is part of the action too. */
  private get quietAge(): number {
    return this.age - Math.min(this.age, this.lastAnswerAge);
  }

  private isBrowserBusy(): boolean {
    const { tab, age } = this;
    const now = performance.now();
    const total = now - this.startedAt;
    if (total > BOUNDS.navigation) return false;
    if (tab.heldWrites > 0 || tab.traffic.navigation) return true;
    const downloads = tab.context.downloads.untold.slice(this.knownDownloads);
    const wasSavedInstead =
      !this.isNewDocument() && this.requests.some(({ isNavigation, status }) => isNavigation && status === 200);
    if (wasSavedInstead) this.downloadExpectedAt ||= now;
    if (downloads.some(isUnderWay) && total < BOUNDS.download) return true;
    if (downloads.length === 0 && this.downloadExpectedAt > 0 && now - this.downloadExpectedAt < BOUNDS.read)
      return true;
    const wasRequested = this.requests.some(({ isNavigation }) => isNavigation) && !this.isNewDocument();
    const announced = Math.max(
      tab.announced.popup,
      tab.traffic.socketSentAt,
      wasRequested || downloads.length > 0 ? 0 : tab.announced.navigation,
    );
    if (now - announced < BOUNDS.announced && announced > 0) return true;
    if (tab.context.popups.some((popup) => !popup.isClosed && isOpening(popup, total)) && age < BOUNDS.read)
      return true;
    if (
      this.isNewDocument() &&
      tab.readiness !== 'loaded' &&
      age < (tab.readiness === 'loading' ? BOUNDS.parsing : BOUNDS.load)
    )
      return true;
    const isWaiting = this.requests.some(
      (request) => isAwaited(request) && age < (request.isWrite ? BOUNDS.write : BOUNDS.read),
    );
    if (isWaiting) this.lastAnswerAge = age;
    return isWaiting;
  }

  private async pageWork(): Promise<'timers' | 'changes' | undefined> {
    const { tab } = this;
    const isLoading = this.isNewDocument();
    const frames = isLoading ? [tab.main] : [...new Set([tab.main, ...tab.frames.entered])];
    const asked = Promise.all(frames.map((frame) => frame.page('busyWith', isLoading).catch(ignoreUnlessHung)));
    const states = await tab.unlessLeaving(asked);
    if (states?.some((state) => state?.isDownloading)) this.downloadExpectedAt ||= performance.now();
    const works = states?.map((state) => state?.work) ?? [];
    return (['timers', 'changes'] as const).find((work) => works.includes(work));
  }
}

function ignoreUnlessHung(error: unknown): undefined {
  if (error instanceof ToolError && error.code !== DIALOG_OPEN) throw error;
  return undefined;
}

const isOpening = (popup: Tab, waitedMs: number): boolean =>
  popup.traffic.navigation !== undefined || popup.readiness === 'loading' || (!popup.hasNavigated && waitedMs < 200);

const isCaused = (request: PageRequest): boolean =>
  !request.isBackground && (isFromScript(request) || SHAPING_TYPES.test(request.type));

const isAwaited = (request: PageRequest): boolean =>
  isCaused(request) &&
  !request.isDone &&
  !request.isNavigation &&
  !(request.heardAt && performance.now() - request.heardAt > (isStream(request) ? BOUNDS.stream : BOUNDS.unreadBody));

/**
 * Does `input` in the tab, then waits for what it started: a navigation, requests, short timers and DOM changes, each within a bound.
 * A dialog ends the wait and stays open. Call it within the tab's turn, and not within another `act`.
 *
 * @example
 * const { navigated, requests } = await act(tab, () => click(element));
 */
export async function act(tab: Tab, input: () => Promise<unknown>, { watchesPage = true } = {}): Promise<Outcome> {
  const { main, url, traffic } = tab;
  const requests = traffic.record();
  const settling = new Settling(tab, requests, () => tab.main !== main);
  tab.guardFailure = undefined;
  tab.announced.navigation = 0;
  let watched: Watched[] = [];
  try {
    if (watchesPage && !tab.dialogs.open)
      await Promise.all(tab.frames.entered.map((frame) => frame.page('beginWatch').catch(ignoreUnlessHung)));
    traffic.isInput = watchesPage;
    await input().catch((error) => {
      const isCutShort =
        error instanceof CdpError ? tab.isClosed && tab.context.chrome.isAlive : error?.code === DIALOG_OPEN;
      if (!isCutShort) throw error;
    });
    await settling.wait();
  } finally {
    traffic.isInput = false;
    traffic.stopRecording();
    const ended = Promise.all(tab.frames.entered.map((frame) => frame.page('endWatch').catch(() => [])));
    watched = (await tab.unlessLeaving(ended))?.flat() ?? [];
  }
  if (tab.guardFailure) throw tab.guardFailure;
  if (tab.hasCrashed || !tab.context.chrome.isAlive) throw new CdpError('The target has closed.');
  tab.hasJustNavigated = tab.main !== main || tab.url !== url;
  const caused = requests.filter(
    (request) => !request.isBackground && (isFromScript(request) || request.type === 'Document'),
  );
  return {
    navigated: tab.main !== main,
    urlChanged: tab.url !== url,
    requests: caused,
    pending: caused.filter(({ isDone, status }) => !isDone && status === undefined),
    passingMessages: watched.flatMap(({ passingMessages }) => passingMessages),
    passingTexts: watched.flatMap(({ passingTexts }) => passingTexts),
    objections: watched.flatMap(({ objections }) => objections),
    isRestyled: watched.some(({ isRestyled }) => isRestyled),
    isStillLoading: tab.main !== main && tab.readiness === 'loading',
  };
}
