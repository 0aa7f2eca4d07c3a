import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import type { Session } from '../../core/session.js';
import { SHARED } from '../../core/store.js';
import type { ToolContext } from '../../core/tool.js';
import { hasNamedCallers } from '../access/rules.js';
import type { Engine, Runtime } from '../runtime.js';
import { Chrome } from './chrome.js';
import { BrowserContext, type ContextOwner } from './context.js';
import { FreshTabs } from './fresh-tabs.js';
import { installation, sessionSlot } from './hooks.js';
import { navigate } from './navigation.js';
import { SessionBrowser, type TabChoice } from './session-browser.js';
import type { BrowserSettings } from './settings.js';
import type { Tab } from './tab.js';
import { waitForSelector } from './waiting.js';
import { within } from './within.js';

export interface RenderedPage {
  /** After redirects. */
  url: string;
  status: number | undefined;
  title: string;
  contentType: string;
  /** What a person can see: shadow roots flattened, hidden parts and scripts left out. Frames are not included. */
  html: string;
}

export interface RenderOptions {
  /** `session` shares the session's cookies. Default: `none`, a fresh context. */
  cookies?: 'session' | 'none';
  /** A CSS selector to wait for. The page is returned as it is if that has not shown in `waitMs`. */
  waitFor?: string;
  waitMs?: number;
  /** An origin that the operator wrote in the tool's config. Only for a fresh context. */
  trustedOrigin?: string;
}

/** Leaves a call the time to say that the download goes on. */
const MARGIN_MS = 500;
const MAX_START_MS = 50_000;

async function rendered(tab: Tab): Promise<RenderedPage> {
  const { main } = tab;
  await main.discover();
  const [html, contentType, title] = await Promise.all([
    main.page('visibleHtml'),
    main.page('contentType'),
    tab.title(),
  ]);
  return { url: tab.url, status: tab.status, title, contentType, html: tab.unreachableUrl ? '' : html };
}

/** The browser that all tools of a toolkit share. Get it with `loadBrowser`. */
export class Browser {
  private readonly chromes = new Map<string, Promise<Chrome>>();
  private readonly freshTabs: FreshTabs;
  private isClosed = false;

  constructor(readonly runtime: Runtime) {
    this.freshTabs = new FreshTabs(runtime);
  }

  /** A session's tabs. Asking for them starts nothing. */
  of(session: Session): SessionBrowser {
    const held = session.use(sessionSlot);
    held.browser ??= new SessionBrowser(this, session);
    return held.browser;
  }

  /** Runs `work` in one of the session's tabs, in its turn. */
  use<T>(call: ToolContext, choice: TabChoice, work: (tab: Tab) => Promise<T>): Promise<T> {
    return this.of(call.session).use(call, choice, work);
  }

  /** Runs `work` in the only tab of a context with no cookies, which is gone afterwards. Calls beyond the pool's size wait. */
  inFreshContext<T>(
    call: ToolContext,
    work: (tab: Tab) => Promise<T>,
    overrides: Partial<BrowserSettings> = {},
  ): Promise<T> {
    return this.freshTabs.use(call, () => this.chrome(call, overrides), work);
  }

  /** What the session's current tab shows. Throws `no_page` if there is none. */
  currentPage(call: ToolContext, tab?: string): Promise<RenderedPage> {
    return this.use(call, { tab, keepsDialog: true }, rendered);
  }

  /** Loads an address in a tab that the model never sees. */
  render(
    url: URL,
    call: ToolContext,
    { cookies = 'none', waitFor, waitMs = 10_000, trustedOrigin }: RenderOptions = {},
  ): Promise<RenderedPage> {
    const work = async (tab: Tab): Promise<RenderedPage> => {
      if (trustedOrigin && cookies === 'none') tab.context.gate.trust(new URL(trustedOrigin));
      const { navigated } = await navigate(tab, url);
      if (!navigated)
        throw new ToolError(
          'not_a_page',
          `${url.host} answered with a file or with nothing, not with a page.`,
          'Fetch it over plain HTTP.',
        );
      if (waitFor) await waitForSelector(tab, waitFor, waitMs);
      return rendered(tab);
    };
    return cookies === 'session' ? this.of(call.session).inScratchTab(call, work) : this.inFreshContext(call, work);
  }

  /** The kept logins belong to one user. Every other session has a context of its own. */
  async contextFor(call: ToolContext, owner: ContextOwner): Promise<BrowserContext> {
    const chrome = await this.chrome(call);
    const kept = chrome.settings.cdp_url ?? chrome.settings.profile_dir;
    if (kept === undefined) return BrowserContext.fresh(chrome, owner);
    const user = await this.userOfLogins(kept, call);
    if (user === call.user) return BrowserContext.kept(chrome, owner);
    if (user !== undefined)
      this.of(call.session).notices.push("The browser's kept logins belong to another user, so this session has none.");
    return BrowserContext.fresh(chrome, owner);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.freshTabs.dropSpare();
    await Promise.all(
      [...this.chromes.values()].map(async (chrome) => (await within(MAX_START_MS / 10, chrome))?.close()),
    );
  }

  /** On a team's server, being first must not win anyone the operator's logins. */
  private async userOfLogins(kept: string, call: ToolContext): Promise<string | undefined> {
    const { settings, store } = this.runtime;
    if (settings.browser.profile_user !== undefined) return settings.browser.profile_user;
    if (hasNamedCallers(settings.access)) return undefined;
    return store.collection<string>(SHARED, 'browser-profiles').update(digest(kept), (user) => user ?? call.user);
  }

  /** One process for each way of starting it, started again when it has ended. */
  private async chrome(call: ToolContext, overrides: Partial<BrowserSettings> = {}): Promise<Chrome> {
    if (this.isClosed) throw new ToolError('cancelled', 'The toolkit has closed.', 'Load it again.');
    const settings = { ...this.runtime.settings.browser, ...overrides };
    const key = JSON.stringify([
      settings.headed,
      settings.lean,
      settings.profile_dir,
      settings.cdp_url,
      settings.chrome_path,
    ]);
    const known = this.chromes.get(key);
    const starting = known ?? Chrome.start(this.runtime, settings);
    this.chromes.set(key, starting);
    starting.catch(() => this.chromes.get(key) === starting && this.chromes.delete(key));
    const chrome = await within(Math.min(call.remainingMs() - MARGIN_MS, MAX_START_MS), starting);
    const { progress } = this.runtime.use(installation);
    if (!chrome && progress)
      throw new ToolError('busy', `The browser is not ready yet. ${progress}`, 'The download goes on: call again.');
    if (!chrome) return starting;
    if (chrome.isAlive || !known) return chrome;
    await chrome.close();
    if (this.chromes.get(key) === starting) this.chromes.delete(key);
    return this.chrome(call, overrides);
  }
}

export const browser: Engine<Browser> = (runtime) => new Browser(runtime);
