import { head, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import { navigate, toUrl } from '../../engines/browser/navigation.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { Runtime } from '../../engines/runtime.js';
import type { BrowseArgs, BrowseConfig } from './playwright-browse.js';
import { elementFor, pageText, requireGoodPage } from './unseen-page.js';

export async function browse(
  runtime: Runtime,
  call: ToolContext,
  config: BrowseConfig,
  { url, wait_for, max_chars = 4000 }: BrowseArgs,
): Promise<ToolOutput> {
  const address = toUrl(url);
  const read = async (tab: Tab): Promise<ToolOutput> => {
    if (config.user_agent) await tab.send('Emulation.setUserAgentOverride', { userAgent: config.user_agent });
    if (config.viewport)
      await tab.send('Emulation.setDeviceMetricsOverride', { ...config.viewport, deviceScaleFactor: 1, mobile: false });
    if (!(await navigate(tab, address)).navigated)
      throw new ToolError(
        'not_a_page',
        `${address.host} answered with a file or with nothing, not with a page.`,
        'Use open_url for files.',
      );
    await requireGoodPage(tab);
    if (wait_for) await elementFor(tab, wait_for, config.timeout * 1000).then(() => requireGoodPage(tab));
    const { text: whole, title, note } = await pageText(tab);
    const text = head(whole, Math.floor(max_chars));
    const more =
      whole.length > text.length
        ? `[${whole.length - text.length} more characters. To read them, raise max_chars to ${whole.length}.]`
        : '';
    return {
      content: [text ? outside(text) : 'The page shows no text.', more, note],
      data: { text, title, url: tab.url },
      metadata: { url, final_url: tab.url, status_code: tab.status, title, max_chars, truncated: more !== '' },
    };
  };
  return (await loadBrowser(runtime)).inFreshContext(
    call,
    read,
    config.headless === undefined ? {} : { headed: !config.headless },
  );
}
