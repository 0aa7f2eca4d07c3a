import { clip } from '../../core/content.js';
import { codeOf, ToolError } from '../../core/errors.js';
import { parseUrl } from '../net/http.js';
import { act, type Outcome } from './action.js';
import type { Tab } from './tab.js';

const ANSWER_MS = 30_000;

const REASONS: [RegExp, string][] = [
  [/ENOTFOUND|EAI_AGAIN|NAME_NOT_RESOLVED/, 'its host name was not found'],
  [/REFUSED/, 'nothing listens at that address'],
  [/TIMEDOUT|TIMED_OUT|UNREACH/, 'the server cannot be reached'],
  [/CERT|SSL/, 'its certificate or TLS set-up is not valid'],
  [/TOO_MANY_REDIRECTS/, 'it redirects in a loop'],
  [/CACHE_MISS/, 'it was the answer to a form, which is not sent a second time'],
  [/UNSAFE_PORT/, 'browsers refuse that port'],
  [/AUTH/, 'it asks for a user name and password'],
  [/EMPTY_RESPONSE|RESET|CLOSED/, 'the server closed the connection'],
];

/** An address as people type it: without a scheme it is https, or http for this machine. */
export function toUrl(given: string): URL {
  const text = given.trim();
  if (/^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text)) return parseUrl(text);
  return parseUrl(`${/^(?:localhost|127\.|\[::1\])/i.test(text) ? 'http' : 'https'}://${text}`);
}

/** Why the tab shows the browser's error page, if it does. An HTTP error with an empty body is no such failure. */
export function navigationFailure(tab: Tab): ToolError | undefined {
  const { unreachableUrl: url, document } = tab;
  if (url === undefined || (document?.status ?? 0) >= 400) return undefined;
  return failureOf(tab, url, document?.failure ?? '');
}

function failureOf(tab: Tab, url: string, errorText: string): ToolError {
  const cause = tab.context.gate.failureOf(url);
  if (cause instanceof ToolError) return cause;
  const code = cause ? (codeOf(cause) ?? cause.message) : errorText.replace('net::', '');
  const reason = REASONS.find(([symptom]) => symptom.test(code))?.[1] ?? 'the request failed';
  return new ToolError(
    'navigation_failed',
    `${clip(url, 200)} did not load: ${reason}${code ? ` (${code})` : ''}.`,
    code.includes('CACHE_MISS') ? 'Go back once more.' : 'Check the address. It is safe to try again.',
  );
}

/** Loads an address and lets the page settle. Throws if it cannot be loaded; an HTTP error is a page like any other. */
export async function navigate(tab: Tab, url: URL): Promise<Outcome> {
  if (url.href !== 'about:blank') tab.context.gate.reachOf(url);
  tab.updateBlockPatterns();
  let errorText: string | undefined;
  const go = async (): Promise<void> => {
    const { main } = tab;
    let reply: { loaderId?: string; errorText?: string };
    try {
      reply = await tab.guard(() => tab.session.send('Page.navigate', { url: url.href }), ANSWER_MS);
    } catch (error) {
      tab.session.post('Page.stopLoading');
      if (codeOf(error) !== 'page_unresponsive') throw error;
      throw new ToolError(
        'navigation_failed',
        `${url.host} did not answer within ${ANSWER_MS / 1000} s.`,
        'It is safe to try again.',
      );
    }
    errorText = reply.errorText;
    // The reply may come before the events of the new document.
    if (reply.loaderId && !errorText?.includes('ABORTED') && tab.main === main)
      tab.announced.navigation = performance.now();
  };
  const outcome = await act(tab, go, { watchesPage: false });
  const last = outcome.requests.findLast(({ isNavigation }) => isNavigation);
  const failure = outcome.navigated
    ? navigationFailure(tab)
    : errorText && !last?.status && failureOf(tab, last?.url ?? url.href, errorText);
  if (failure) throw failure;
  return outcome;
}

/** The input that goes back one page. Undefined at the start of the tab's history. */
export async function stepBack(tab: Tab): Promise<(() => Promise<unknown>) | undefined> {
  const { currentIndex, entries } = await tab.send('Page.getNavigationHistory');
  const entry = entries[currentIndex - 1];
  if (!entry || entry.url === 'about:blank') return undefined;
  return () => {
    tab.announced.navigation = performance.now();
    return tab.send('Page.navigateToHistoryEntry', { entryId: entry.id });
  };
}
