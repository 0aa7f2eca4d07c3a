// The reader's use of the browser. Nothing here starts one until a page is to be rendered.
import type { Session } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import { loadBrowser } from '../browser/access.js';
import type { RenderedPage } from '../browser/browser.js';
import { sessionSlot } from '../browser/hooks.js';
import type { Tab } from '../browser/tab.js';
import type { CookieStore } from '../net/http.js';
import type { Runtime } from '../runtime.js';

function openTab(session: Session): Tab | undefined {
  const tab = session.use(sessionSlot).browser?.current;
  return tab?.url === 'about:blank' ? undefined : tab;
}

/** Changes whenever the session's current tab comes to show another page. */
export function tabState(session: Session): string | undefined {
  const tab = openTab(session);
  return tab && `${tab.id} ${tab.committedAt} ${tab.url}`;
}

/** Whether the operator has given the browser logins that outlast a session. */
export function hasKeptLogins({ settings }: Runtime): boolean {
  return (settings.browser.profile_dir ?? settings.browser.cdp_url) !== undefined;
}

/** Lends the cookies of the session's browser to a plain request, as for a PDF behind a login. */
export function browserCookies(session: Session): CookieStore | undefined {
  const tab = session.use(sessionSlot).browser?.current;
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
  const mayBeSignedIn = hasKeptLogins(runtime) || openTab(context.session) !== undefined;
  return (await loadBrowser(runtime)).render(url, context, { cookies: mayBeSignedIn ? 'session' : 'none' });
}

export async function currentPage(runtime: Runtime, context: ToolContext): Promise<RenderedPage> {
  return (await loadBrowser(runtime)).currentPage(context);
}
