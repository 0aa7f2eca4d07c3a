// What others may know or set of the browser without loading it.
import type { Session, SessionSlot } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import type { Engine } from '../runtime.js';
import type { SessionBrowser } from './session-browser.js';
import type { Tab } from './tab.js';

export const sessionSlot: SessionSlot<{ browser?: SessionBrowser }> = {
  create: () => ({}),
  dispose: (held) => held.browser?.close(),
};

/** The address of the session's current tab, if it has one. */
export const currentUrl = (session: Session): string | undefined => session.use(sessionSlot).browser?.current?.url;

/** Whether the session's browser, if it is running, would send cookies to this address. */
export const hasCookies = async (session: Session, url: URL): Promise<boolean> =>
  (await session.use(sessionSlot).browser?.hasCookies(url)) ?? false;

export interface PageWrite {
  method: string;
  url: string;
  /** Absent where the browser does not hand it over, as for a file. */
  body?: string;
  headers: Record<string, string>;
  tab: Tab;
}

/** Decides whether a page's writing request is sent. It is held meanwhile. `call` is the one at work in that tab, if any. */
export type WriteGuard = (request: PageWrite, call: ToolContext | undefined) => Promise<boolean> | boolean;

/** Set `guard` before the first page opens. A guard that throws refuses the request, and the action throws the same. */
export const pageWrites: Engine<{ guard?: WriteGuard }> = () => ({});

/** `progress` is set while a browser is being downloaded, which goes on after the call that began it. */
export const installation: Engine<{ progress?: string }> = () => ({});
