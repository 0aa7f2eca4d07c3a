import type { Session } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import type { Runtime } from '../runtime.js';
import { ignore } from './cdp.js';
import type { Chrome } from './chrome.js';
import { BrowserContext } from './context.js';
import { Pool } from './pool.js';
import { Refs } from './refs.js';
import { explained } from './session-browser.js';
import type { Tab } from './tab.js';

const SPARE_KEPT_MS = 60_000;

/** A tab that has never been used, and what it was opened for. */
interface Spare {
  chrome: Chrome;
  session: Session;
  settings: Runtime['settings'];
  tab: Promise<Tab | undefined>;
  expiry: NodeJS.Timeout;
}

/**
 * Tabs that each have a context of their own and last for one call. Starting one costs more than loading a small page,
 * so once a session has asked twice in a row, its next one is started ahead.
 */
export class FreshTabs {
  private readonly pool = new Pool(Number(process.env.TOOLRIG_MAX_BROWSERS) || 4);
  private spare: Spare | undefined;
  private lastSession: Session | undefined;

  constructor(private readonly runtime: Runtime) {}

  /** Calls beyond the pool's size wait. */
  use<T>(call: ToolContext, chromeOf: () => Promise<Chrome>, work: (tab: Tab) => Promise<T>): Promise<T> {
    return this.pool.run(call, async () => {
      const { session } = call;
      const chrome = await chromeOf();
      const isRepeat = this.lastSession === session;
      this.lastSession = session;
      const tab = (await this.takeSpare(chrome, session)) ?? (await this.open(chrome, session));
      try {
        return await tab.inTurn(call, () => work(tab)).catch((error) => Promise.reject(explained(error, tab)));
      } finally {
        // The context's network is cut at once. The caller need not wait for its process to end.
        tab.context.close().catch(ignore);
        if (isRepeat) this.spare ??= this.newSpare(chrome, session);
      }
    });
  }

  dropSpare(): void {
    clearTimeout(this.spare?.expiry);
    this.spare?.tab.then((tab) => tab?.context.close()).catch(ignore);
    this.spare = undefined;
  }

  private newSpare(chrome: Chrome, session: Session): Spare {
    const expiry = setTimeout(() => this.dropSpare(), SPARE_KEPT_MS).unref();
    return { chrome, session, settings: this.runtime.settings, tab: this.open(chrome, session).catch(ignore), expiry };
  }

  private async takeSpare(chrome: Chrome, session: Session): Promise<Tab | undefined> {
    const { spare } = this;
    if (spare?.chrome !== chrome || spare.session !== session || spare.settings !== this.runtime.settings)
      return void this.dropSpare();
    clearTimeout(spare.expiry);
    this.spare = undefined;
    const tab = await spare.tab;
    if (!tab?.isClosed) return tab;
    await tab.context.close().catch(ignore);
  }

  private async open(chrome: Chrome, session: Session): Promise<Tab> {
    const context = await BrowserContext.fresh(chrome, { runtime: this.runtime, session, refs: new Refs() });
    try {
      return await context.newTab(true);
    } catch (error) {
      await context.close();
      throw error;
    }
  }
}
