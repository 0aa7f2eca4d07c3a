import { readFile } from 'node:fs/promises';
import { counted, outside } from '../../core/content.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { ignore } from '../../engines/browser/cdp.js';
import type { SessionBrowser } from '../../engines/browser/session-browser.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { Runtime } from '../../engines/runtime.js';
import type { Visit } from './report.js';

const MAX_COUNTED_CALLS = 10_000;
const CHARS_PER_TOKEN = 4;

/** How many of each tab's problems have been reported. */
const reported = new WeakMap<Tab, number>();

export async function diagnostics(
  { tab }: Visit,
  { all, from_start, limit = 20 }: { all?: boolean; from_start?: boolean; limit?: number },
): Promise<ToolOutput> {
  const { problems: kept, problemCount } = tab.traffic;
  const wanted = problemCount - (from_start ? 0 : (reported.get(tab) ?? 0));
  reported.set(tab, problemCount);
  const fresh = kept.slice(Math.max(0, kept.length - wanted));
  const matching = fresh.filter(({ kind }) => all || kind !== 'warning');
  const problems = matching.slice(-Math.max(1, limit));
  const notes = [
    matching.length > problems.length &&
      `${matching.length - problems.length} earlier: use from_start and a higher limit.`,
    fresh.length > matching.length && `${counted(fresh.length - matching.length, 'warning')}: use all and from_start.`,
    wanted > kept.length && `${wanted - kept.length} older ones are no longer kept.`,
  ].filter(Boolean);
  const lines = problems.map(
    ({ kind, text }) => `${kind === 'request' ? 'failed request' : `console ${kind}`}: ${text}`,
  );
  const none = `No console errors or failed requests${wanted < problemCount ? ' since the last check' : ''}.`;
  return {
    content: [lines.length > 0 ? outside(lines.join('\n')) : none, notes.length > 0 ? `[${notes.join(' ')}]` : ''],
    data: { problems },
  };
}

/** Proportional set size, which counts the pages that the browser's processes share once. Only Linux tells it. */
async function browserMegabytes({ pid, tabs: [tab] }: SessionBrowser): Promise<number | undefined> {
  if (!pid || !tab || process.platform !== 'linux') return undefined;
  const { processInfo = [] } = (await tab.context.chrome.root.send('SystemInfo.getProcessInfo').catch(ignore)) ?? {};
  const reports = await Promise.all(
    processInfo.map(({ id }) => readFile(`/proc/${id}/smaps_rollup`, 'utf8').catch(() => '')),
  );
  return (
    Math.round(reports.reduce((sum, report) => sum + Number(/^Pss:\s+(\d+)/m.exec(report)?.[1] ?? 0), 0) / 1024) ||
    undefined
  );
}

export async function stats(
  browser: SessionBrowser,
  runtime: Runtime,
  { user, session }: ToolContext,
): Promise<ToolOutput> {
  const calls = await runtime.store.calls.list({ user, session: session.id, limit: MAX_COUNTED_CALLS });
  const data = {
    calls: calls.length,
    failed: calls.filter(({ errorCode }) => errorCode !== null).length,
    ms: Math.round(calls.reduce((sum, { durationMs }) => sum + durationMs, 0)),
    estimated_tokens: Math.round(calls.reduce((sum, { resultChars }) => sum + resultChars, 0) / CHARS_PER_TOKEN),
    tabs: browser.tabs.length,
    browser_mb: await browserMegabytes(browser),
  };
  const memory = data.browser_mb ? `, browser memory ${data.browser_mb} MB` : '';
  const count = `${calls.length === MAX_COUNTED_CALLS ? 'The last ' : ''}${counted(data.calls, 'call')} (${data.failed} failed)`;
  return {
    content: `${count}, ${data.ms} ms, about ${data.estimated_tokens} tokens returned, ${counted(data.tabs, 'tab')}${memory}.`,
    data,
  };
}
