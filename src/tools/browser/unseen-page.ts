// Checks on a page that no model looks at, so that a wrong one does not pass for a result.
import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { navigationFailure } from '../../engines/browser/navigation.js';
import type { PageElement } from '../../engines/browser/refs.js';
import type { Tab } from '../../engines/browser/tab.js';
import { viewOf } from '../../engines/browser/view.js';
import { findSelector, waitForSelector, waitUntil } from '../../engines/browser/waiting.js';
import { textOf } from './lines.js';
import { omissions } from './report.js';
import { isChallenge, statusText } from './signs.js';

/** Leaves a step the time to say what it waited for, before the call's deadline says only that it was late. */
const MARGIN_MS = 300;

export const timeLeft = ({ call }: Tab, timeoutMs: number): number =>
  Math.min(timeoutMs, (call?.remainingMs() ?? Number.POSITIVE_INFINITY) - MARGIN_MS);

export async function elementFor(
  tab: Tab,
  selector: string,
  timeoutMs: number,
  { mayBeHidden = false } = {},
): Promise<PageElement> {
  const ms = timeLeft(tab, timeoutMs);
  const found = await (mayBeHidden
    ? waitUntil(tab, ms, () => findSelector(tab, selector))
    : waitForSelector(tab, selector, ms));
  if (found) return found;
  const message = `Nothing visible matched ${JSON.stringify(clip(selector, 200))} within ${Math.round(ms)} ms.`;
  throw new ToolError('wait_timeout', message, 'Check the selector against the page.');
}

export async function requireGoodPage(tab: Tab): Promise<void> {
  const failure = navigationFailure(tab);
  if (failure) throw failure;
  if ((tab.status ?? 0) < 400) return;
  const detail = outside(clip(textOf((await viewOf(tab)).items), 500));
  const message = `${new URL(tab.url).host} answered with an error${statusText(tab)}.`;
  throw new ToolError('http_error', message, 'Check the address, or try again later.', {
    detail,
    metadata: { status_code: tab.status },
  });
}

/** The page's text, and what must be said of it. */
export async function pageText(tab: Tab): Promise<{ text: string; title: string; note: string }> {
  const view = await viewOf(tab);
  if (isChallenge(view))
    throw new ToolError(
      'challenge',
      'The page asks for proof of a human.',
      'Tell the user. It is not solved automatically.',
    );
  return { text: textOf(view.items), title: view.title, note: omissions(view) };
}
