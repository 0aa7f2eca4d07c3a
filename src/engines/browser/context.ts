import type { Session } from '../../core/session.js';
import type { Runtime } from '../runtime.js';
import type { CdpSession } from './cdp.js';
import type { Chrome } from './chrome.js';
import { Downloads } from './downloads.js';
import { Gate } from './gate.js';
import type { Refs } from './refs.js';
import { CLOSING_MS, Tab } from './tab.js';
import { within } from './within.js';

export interface ContextOwner {
  runtime: Runtime;
  session: Session;
  refs: Refs;
  /** Names the tabs of a session. Without it the context lasts for one call, and all its tabs are scratch tabs. */
  nextTabId?(): string;
  onTabClosed?(tab: Tab): void;
}

export const MAX_TABS = 20;

const VIEWPORT = { width: 1280, height: 800 };

/** Tabs that share cookies and storage. */
export class BrowserContext {
  readonly tabs = new Set<Tab>();
  /** Popups that the model has not been told of. */
  readonly popups: Tab[] = [];
  refusedPopups = 0;
  readonly downloads: Downloads;
  readonly runtime: Runtime;
  readonly refs: Refs;

  private constructor(
    readonly chrome: Chrome,
    readonly gate: Gate,
    private readonly owner: ContextOwner,
    /** Absent for the browser's own context. */
    readonly id?: string,
  ) {
    this.runtime = owner.runtime;
    this.refs = owner.refs;
    this.downloads = new Downloads(this, owner.session);
  }

  /** The context that has the logins of `profile_dir` or `cdp_url`. */
  static kept(chrome: Chrome, owner: ContextOwner): BrowserContext {
    return new BrowserContext(chrome, chrome.gate, owner);
  }

  static async fresh(chrome: Chrome, owner: ContextOwner): Promise<BrowserContext> {
    const gate = new Gate(owner.runtime);
    try {
      const proxy = chrome.settings.cdp_url ? {} : { proxyServer: await gate.listen(), proxyBypassList: '<-loopback>' };
      const { browserContextId } = await chrome.root.send('Target.createBrowserContext', {
        ...proxy,
        disposeOnDetach: true,
      });
      return new BrowserContext(chrome, gate, owner, browserContextId);
    } catch (error) {
      gate.close();
      throw error;
    }
  }

  get isSessions(): boolean {
    return this.owner.nextTabId !== undefined;
  }

  async newTab(isScratch: boolean): Promise<Tab> {
    const { headed, cdp_url } = this.chrome.settings;
    const window = headed || cdp_url ? { background: isScratch } : { ...VIEWPORT, newWindow: true };
    const { session, targetId } = await this.chrome.newPage({ browserContextId: this.id, ...window });
    const tab = this.adopt(session, targetId, isScratch);
    await tab.ready;
    return tab;
  }

  async close(): Promise<void> {
    this.downloads.stop();
    if (this.id === undefined) await Promise.all([...this.tabs].map((tab) => tab.close()));
    else {
      this.gate.close();
      await within(CLOSING_MS, this.chrome.root.send('Target.disposeBrowserContext', { browserContextId: this.id }));
    }
  }

  private adopt(session: CdpSession, targetId: string, isScratch: boolean): Tab {
    const tab = new Tab(this, session, targetId, isScratch ? '' : (this.owner.nextTabId?.() ?? ''));
    this.tabs.add(tab);
    this.chrome.openers.set(targetId, (popupSession, popupId) => {
      const isWanted = tab.id !== '' && this.tabs.size < MAX_TABS;
      const popup = this.adopt(popupSession, popupId, !isWanted);
      if (isWanted) this.popups.push(popup);
      else void popup.close();
      if (!isWanted && tab.id !== '') this.refusedPopups++;
      tab.announced.popup = 0;
      tab.wake();
    });
    session.onClose(() => {
      this.tabs.delete(tab);
      this.chrome.openers.delete(targetId);
      tab.end();
      if (tab.id !== '') this.owner.onTabClosed?.(tab);
    });
    return tab;
  }
}
