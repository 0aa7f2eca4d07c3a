import { ToolError } from '../../core/errors.js';
import type { Session } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import { placement } from '../placement.js';
import type { Browser } from './browser.js';
import { CdpError, ignore } from './cdp.js';
import { type BrowserContext, MAX_TABS } from './context.js';
import { Refs } from './refs.js';
import type { Tab } from './tab.js';

export interface TabChoice {
  /** Such as `t2`. Default: the tab of `ref`, else the current one. */
  tab?: string;
  ref?: string;
  /** Opens a tab if there is none, where that would be an error. */
  opens?: boolean;
  /** Leaves an open dialog for `work` to show or answer. Otherwise it is dismissed. */
  keepsDialog?: boolean;
}

const CRASHED = 'The browser crashed or was closed, and is started again. Its tabs and page state are lost.';

/** Says in a model's terms why the browser refused a command. */
export function explained(error: unknown, tab: Tab): unknown {
  if (!(error instanceof CdpError)) return error;
  if (!tab.context.chrome.isAlive)
    return new ToolError('browser_crashed', CRASHED, 'Navigate again, and check what took effect.');
  if (tab.isClosed)
    return new ToolError(
      'tab_closed',
      `The tab ${tab.hasCrashed ? 'crashed' : 'closed'} during the call.`,
      'List the tabs, or navigate again.',
    );
  return new ToolError(
    'action_uncertain',
    `The page changed during the call (${error.message})`,
    'Take a snapshot to see what happened.',
  );
}

/** The tabs and refs of one session. */
export class SessionBrowser {
  readonly refs = new Refs();
  current: Tab | undefined;
  /** What has happened to the browser and its tabs that the model has not been told. */
  readonly notices: string[] = [];
  private context: BrowserContext | undefined;
  private opening: Promise<BrowserContext> | undefined;
  private firstTab: Promise<Tab> | undefined;
  private lastTabNumber = 0;
  private isClosed = false;

  constructor(
    private readonly browser: Browser,
    private readonly session: Session,
  ) {}

  get tabs(): Tab[] {
    return [...(this.context?.tabs ?? [])].filter(({ id, isClosed }) => id !== '' && !isClosed);
  }

  /** The browser's process, if we started one. */
  get pid(): number | undefined {
    return this.context?.chrome.isAlive ? this.context.chrome.connection.pid : undefined;
  }

  /** Runs `work` in a tab, after the calls that are queued there. */
  async use<T>(call: ToolContext, choice: TabChoice, work: (tab: Tab) => Promise<T>): Promise<T> {
    const tab = await this.choose(call, choice);
    return tab.inTurn(call, async () => {
      if (!choice.keepsDialog) await tab.dialogs.dismiss();
      return work(tab).catch((error) => Promise.reject(this.told(explained(error, tab))));
    });
  }

  /** Runs `work` in a tab that shares the session's cookies and that the model never sees. */
  async inScratchTab<T>(call: ToolContext, work: (tab: Tab) => Promise<T>): Promise<T> {
    const tab = await (await this.open(call)).newTab(true);
    try {
      return await tab.inTurn(call, () => work(tab));
    } catch (error) {
      throw explained(error, tab);
    } finally {
      void tab.close();
    }
  }

  async newTab(call: ToolContext): Promise<Tab> {
    if (this.tabs.length >= MAX_TABS)
      throw new ToolError('too_many_tabs', `${MAX_TABS} tabs are open.`, 'Close one first.');
    await this.browser.runtime.use(placement).claimForSession(this.session, 'tabs');
    this.current = await (await this.open(call)).newTab(false);
    return this.current;
  }

  /** Throws if the session has no tab here because another replica has them. */
  async refuseIfElsewhere(): Promise<void> {
    if (this.tabs.length === 0) await this.browser.runtime.use(placement).refuseIfElsewhere(this.session, 'tabs');
  }

  tabNamed(id: string): Tab {
    const tab = this.tabs.find((each) => each.id === id.trim().toLowerCase().replace(/^t?/, 't'));
    if (tab) return tab;
    const open = this.tabs.map((each) => each.id).join(', ');
    throw new ToolError(
      'not_found',
      `There is no tab ${JSON.stringify(id.slice(0, 40))}.`,
      open ? `Open tabs: ${open}.` : 'No tab is open.',
    );
  }

  async hasCookies(url: URL): Promise<boolean> {
    const reply = await this.tabs[0]?.session.send('Network.getCookies', { urls: [url.href] }).catch(ignore);
    return (reply?.cookies.length ?? 0) > 0;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await (await this.opening?.catch(ignore))?.close();
  }

  /** An error that tells of the crash needs no notice after it. */
  private told(error: unknown): unknown {
    if (error instanceof ToolError && error.code === 'browser_crashed') this.notices.length = 0;
    return error;
  }

  private async choose(call: ToolContext, { tab, ref, opens }: TabChoice): Promise<Tab> {
    if (this.current?.hasCrashed) await this.current.close();
    if (tab && this.tabs.length > 0) return this.tabNamed(tab);
    const hasRef = ({ dialogs }: Tab): boolean =>
      Object.values(dialogs.open?.refs ?? {}).includes(Refs.normal(ref ?? ''));
    const chosen = (ref && (this.refs.find(ref)?.frame.tab ?? this.tabs.find(hasRef))) || this.current;
    if (chosen) return chosen;
    if (!opens) await this.refuseIfElsewhere();
    if (!opens)
      throw new ToolError(
        'no_page',
        [...this.notices.splice(0), 'No page is open.'].join(' '),
        'Navigate to one first.',
      );
    this.firstTab ??= this.newTab(call).finally(() => {
      this.firstTab = undefined;
    });
    return this.firstTab;
  }

  private open(call: ToolContext): Promise<BrowserContext> {
    if (this.context && !this.context.chrome.isAlive) {
      void this.context.close();
      this.context = undefined;
      this.opening = undefined;
    }
    this.opening ??= this.browser
      .contextFor(call, {
        runtime: this.browser.runtime,
        session: this.session,
        refs: this.refs,
        nextTabId: () => `t${++this.lastTabNumber}`,
        onTabClosed: (tab) => this.tabClosed(tab),
      })
      .then(
        (context) => {
          this.context = context;
          return context;
        },
        (error) => {
          this.opening = undefined;
          throw error;
        },
      );
    return this.opening;
  }

  private tabClosed(tab: Tab): void {
    const wasCurrent = tab === this.current;
    if (wasCurrent) this.current = this.tabs.at(-1);
    if (this.isClosed) return;
    if (!tab.context.chrome.isAlive) this.notices.splice(0, this.notices.length, CRASHED);
    else {
      const next = wasCurrent && this.current ? ` The current tab is now ${this.current.id}.` : '';
      this.notices.push(`Tab ${tab.id} ${tab.hasCrashed ? 'crashed' : 'closed'}.${next}`);
    }
  }
}
