// What a page is, where that is not what the model asked for.
import { STATUS_CODES } from 'node:http';
import { SIGN_IN } from '../../engines/browser/site.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { View } from '../../engines/browser/view.js';
import { CHALLENGE_WORDS } from '../../engines/reader/challenge.js';
import { isField, textOf } from './lines.js';

const CHALLENGE_TITLE = /^just a moment/i;
const CHALLENGE_FRAME =
  /recaptcha\/(?:api2|enterprise)\/(?!.*size=invisible)|hcaptcha\.com|challenges\.cloudflare\.com|captcha-delivery\.com|arkoselabs\.com/;
/** An article may well speak of such checks. A wall says little else. */
const MAX_WALL_CHARS = 1500;

export function isChallenge({ items, title, main }: View): boolean {
  if (items.length > 150) return false;
  const text = textOf(items);
  const hasWidget = items.some(({ frame, href = '' }) => frame !== main && CHALLENGE_FRAME.test(frame.url + href));
  return (
    hasWidget ||
    (text.length < MAX_WALL_CHARS && (CHALLENGE_TITLE.test(title) || CHALLENGE_WORDS.test(`${title}\n${text}`)))
  );
}

/** A search box alone is no form. */
export const hasFormFields = ({ items }: View): boolean =>
  items.some((item) => isField(item) && item.role !== 'searchbox' && !/^(?:q|s)$|search/i.test(item.text));

export function statusText({ status }: Tab): string {
  if (status === undefined) return '';
  return status < 400 ? ` (HTTP ${status})` : ` (HTTP ${status}): ${STATUS_CODES[status] ?? 'an error'}`;
}

function missesQuery(url: URL, view: View): boolean {
  const query = ['q', 'query', 'search', 'search_query'].map((name) => url.searchParams.get(name)).find(Boolean);
  const words = query?.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? [];
  if (words.length === 0 || view.unreadRows > 0) return false;
  const text = textOf(view.items.filter((item) => !isField(item))).toLowerCase();
  return words.filter((word) => text.includes(word)).length < words.length / 2;
}

/** Lines that go above a new page. `asked` is the address that the model gave. */
export function warningsAbout(tab: Tab, view: View, asked?: URL): string[] {
  const { headed, cdp_url } = tab.context.chrome.settings;
  const way =
    headed || cdp_url
      ? 'Ask the user to complete it, and call wait_for_human.'
      : 'Do not try to solve it. Tell the user, who can pass it with --headed.';
  const url = new URL(tab.url);
  const isElsewhere =
    asked !== undefined &&
    (asked.host !== url.host || asked.pathname.replace(/\/$/, '') !== url.pathname.replace(/\/$/, ''));
  const asksPassword = view.items.some(({ state }) => state?.includes('password'));
  const isSignIn =
    isElsewhere &&
    !/log-?in|sign-?in/i.test(asked.pathname) &&
    (SIGN_IN.test(url.host + url.pathname) || (asksPassword && view.items.length < 60));
  return [
    isChallenge(view) && `CHALLENGE: the page asks for proof of a human. ${way}`,
    isSignIn && 'Redirected to a sign-in page: what you asked for needs a login.',
    tab.document?.mimeType === 'application/pdf' && 'This is a PDF. Use read for its text.',
    asked && missesQuery(url, view) && 'Warning: results do not seem to match the query.',
  ].filter((line) => typeof line === 'string');
}
