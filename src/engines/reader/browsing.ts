// The reader's use of the browser. Nothing here starts one until a page is to be rendered.
import type { Session } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import { loadBrowser } from '../browser/access.js';
import type { RenderedPage } from '../browser/browser.js';
import { sessionSlot } from '../browser/hooks.js';
import type { Tab } from '../browser/tab.js';
import type { CookieStore } from '../net/http.js';
import type { Runtime } from '../runtime.js';

const tabOf = (session: Session): Tab | undefined => session.use(sessionSlot).browser?.current;

export interface TabPage {
  url: string;
  /** Changes whenever the tab is used. */
  state: string;
  isDownload: boolean;
  /** Where the download was saved. Its address may work only once. */
  path?: string;
}

/** What the session's current tab shows, or the document that it has just downloaded instead. */
export function tabPage(session: Session): TabPage | undefined {
  const tab = tabOf(session);
  if (!tab) return undefined;
  const { savedDocument: saved } = tab;
  const { url } = saved ?? tab;
  if (url === 'about:blank') return undefined;
  // The user's own browser saves to a folder that is not ours to read.
  const path = tab.context.chrome.settings.cdp_url ? undefined : saved?.path;
  return { url, state: `${tab.id} ${tab.turns}`, isDownload: saved !== undefined, path };
}

/** Whether the operator has given the browser logins that outlast a session. */
export function hasKeptLogins({ settings }: Runtime): boolean {
  return (settings.browser.profile_dir ?? settings.browser.cdp_url) !== undefined;
}

/** Lends the cookies of the session's browser to a plain request, as for a PDF behind a login. */
export function browserCookies(session: Session): CookieStore | undefined {
  const tab = tabOf(session);
  return (
    tab && {
      async headerFor(url) {
        const reply = await tab.session.send('Network.getCookies', { urls: [url.href] }).catch(() => undefined);
        return reply?.cookies.map(({ name, value }) => `${name}=${value}`).join('; ') ?? '';
      },
      save: async () => {},
    }
  );
}

export async function renderPage(runtime: Runtime, url: URL, context: ToolContext): Promise<RenderedPage> {
  const mayBeSignedIn = hasKeptLogins(runtime) || tabOf(context.session) !== undefined;
  return (await loadBrowser(runtime)).render(url, context, { cookies: mayBeSignedIn ? 'session' : 'none' });
}

export async function currentPage(runtime: Runtime, context: ToolContext): Promise<RenderedPage> {
  return (await loadBrowser(runtime)).currentPage(context);
}
