import { setTimeout as sleep } from 'node:timers/promises';
import { collapseSpaces } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolOutput } from '../../core/tool.js';
import { viewOf } from '../../engines/browser/view.js';
import { findSelector, waitUntil } from '../../engines/browser/waiting.js';
import { textOf } from './lines.js';
import { perform } from './perform.js';
import { baselines, type Visit } from './report.js';
import { isChallenge } from './signs.js';

export interface WaitArgs {
  text?: string;
  text_gone?: string;
  selector?: string;
  ms?: number;
  timeout_ms?: number;
}

const MAX_PAUSE_MS = 10_000;
const MAX_TIMEOUT_MS = 60_000;

const comparable = (text: string): string => collapseSpaces(text.toLowerCase());

const waitLimit = (timeoutMs = 10_000): number => Math.min(timeoutMs, MAX_TIMEOUT_MS);

const timedOut = (what: string, ms: number): ToolError =>
  new ToolError('wait_timeout', `After ${ms} ms, ${what}.`, 'Take a snapshot to see the page as it is, or wait again.');

export async function waitFor(
  visit: Visit,
  { text, text_gone, selector, ms, timeout_ms }: WaitArgs,
): Promise<ToolOutput> {
  const { tab, call } = visit;
  const hasCondition = Boolean(text || text_gone || selector);
  if (!hasCondition && ms === undefined)
    throw new ToolError('invalid_arguments', 'There is nothing to wait for.', 'Give text, text_gone, selector or ms.');
  const pause = Math.max(0, Math.min(ms ?? 0, MAX_PAUSE_MS));
  let unmet = 'the next page has not come';
  const check = async (): Promise<boolean> => {
    const shown = text || text_gone ? comparable(textOf((await viewOf(tab)).items)) : '';
    if (text && !shown.includes(comparable(text))) unmet = `${JSON.stringify(text)} has not appeared`;
    else if (text_gone && shown.includes(comparable(text_gone))) unmet = `${JSON.stringify(text_gone)} is still there`;
    else if (selector && !(await findSelector(tab, selector))?.isVisible)
      unmet = `nothing visible matches ${JSON.stringify(selector)}`;
    else return true;
    return false;
  };
  const wait = async (): Promise<void> => {
    if (pause > 0) await sleep(pause, undefined, { signal: call.signal });
    if (hasCondition && !(await waitUntil(tab, waitLimit(timeout_ms), check)))
      throw timedOut(unmet, waitLimit(timeout_ms));
  };
  const met = [
    text && 'the text appeared',
    text_gone && 'the text is not on the page',
    selector && 'the selector is visible',
  ]
    .filter(Boolean)
    .join(', ');
  const waited = `waited ${pause} ms${pause < (ms ?? 0) ? ', the longest pause' : ''}`;
  return perform(visit, wait, {
    isPassive: true,
    confirm: async () => (tab.dialogs.open ? 'the wait was cut short' : met || waited),
  });
}

export async function waitForHuman(visit: Visit, { timeout_s = 120 }: { timeout_s?: number }): Promise<ToolOutput> {
  const { tab, call } = visit;
  const { headed, cdp_url } = tab.context.chrome.settings;
  if (!headed && !cdp_url)
    throw new ToolError(
      'not_headed',
      'The browser has no window in which a person could act.',
      'Ask the user to start Toolrig with --headed.',
    );
  if (!isChallenge(await viewOf(tab)))
    return {
      content: 'The page shows no human check, so there is nothing to wait for. To wait for a login, use wait_for.',
    };
  const ms = Math.max(1, Math.min(timeout_s, 600)) * 1000;
  const wait = async (): Promise<void> => {
    tab.session.post('Page.bringToFront');
    call.progress({ message: 'Waiting for a person to complete the check in the browser window.' });
    if (!(await waitUntil(tab, ms, async () => !isChallenge(await viewOf(tab)))))
      throw timedOut('the check is still there', ms);
  };
  return perform(visit, wait, {
    isPassive: true,
    confirm: async () => (tab.dialogs.open ? 'the wait was cut short' : 'the check is gone'),
  });
}

/** An action already waits for its navigation, so one that the last call reported counts too. */
export async function waitForNavigation(visit: Visit, { timeout_ms }: { timeout_ms?: number }): Promise<ToolOutput> {
  const { tab } = visit;
  const { main, url, hasJustNavigated } = tab;
  const hasMoved = (): boolean =>
    hasJustNavigated || baselines.get(tab)?.main !== main || tab.main !== main || tab.url !== url;
  const wait = async (): Promise<void> => {
    if (!(await waitUntil(tab, waitLimit(timeout_ms), async () => hasMoved() && tab.readiness !== 'loading')))
      throw timedOut('no new page has loaded', waitLimit(timeout_ms));
  };
  return perform(visit, wait, { isPassive: true, observe: 'interactive', confirm: async () => 'the page has loaded' });
}
