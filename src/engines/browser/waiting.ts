import { ToolError } from '../../core/errors.js';
import { CdpError } from './cdp.js';
import type { PageElement } from './refs.js';
import type { Tab } from './tab.js';

const POLL_MS = 40;

/** Checks until `check` gives a value, also across navigations. Undefined if it has given none in time. */
export async function waitUntil<T>(
  tab: Tab,
  timeoutMs: number,
  check: () => Promise<T | undefined | false>,
): Promise<T | undefined> {
  const endsAt = performance.now() + timeoutMs;
  for (;;) {
    const startedAt = performance.now();
    const value = await tab.unlessLeaving(check()).catch((error) => {
      if (!(error instanceof CdpError) || tab.isClosed) throw error;
    });
    if (value) return value;
    const now = performance.now();
    if (now >= endsAt) return undefined;
    // A page that is slow to check is left at least as much time for its own work.
    const restsUntil = Math.min(endsAt, now + Math.max(POLL_MS, now - startedAt));
    do {
      await tab.nextEvent(restsUntil - performance.now());
      tab.call?.signal.throwIfAborted();
    } while (performance.now() < restsUntil || (tab.traffic.navigation && performance.now() < endsAt));
  }
}

/** The first match of a CSS selector in any frame or shadow root. A visible one is preferred. */
export async function findSelector(
  tab: Tab,
  selector: string,
): Promise<(PageElement & { isVisible: boolean }) | undefined> {
  let hidden: (PageElement & { isVisible: boolean }) | undefined;
  for (const frame of await tab.frames.visible()) {
    const found = await frame.page('select', selector);
    if (found === false)
      throw new ToolError(
        'invalid_arguments',
        `${JSON.stringify(selector.slice(0, 200))} is not a CSS selector.`,
        'Give one such as #id or .class.',
      );
    if (found?.isVisible) return { frame, ...found };
    if (found) hidden ??= { frame, ...found };
  }
  return hidden;
}

/** Undefined if no match has become visible in time. */
export function waitForSelector(tab: Tab, selector: string, timeoutMs: number): Promise<PageElement | undefined> {
  return waitUntil(tab, timeoutMs, async () => {
    const found = await findSelector(tab, selector);
    return found?.isVisible && found;
  });
}
