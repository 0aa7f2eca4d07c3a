import { clip, outside, toSegments } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { toUrl } from '../../engines/browser/navigation.js';
import type { SessionBrowser } from '../../engines/browser/session-browser.js';
import { navigate } from './actions.js';
import { asideOf } from './aside.js';
import { seen, showPage, type Visit, viewIfReadable } from './report.js';

export interface TabsArgs {
  action: 'list' | 'new' | 'switch' | 'close';
  tab?: string;
  url?: string;
}

async function list(browser: SessionBrowser): Promise<ToolOutput> {
  const tabs = await Promise.all(
    browser.tabs.map(async (tab) => ({
      tab: tab.id,
      title: await tab.title(),
      url: tab.url,
      current: tab === browser.current,
    })),
  );
  const lines = tabs.map(
    ({ tab, title, url, current }) =>
      `${tab}${current ? ' (current)' : ''} ${JSON.stringify(clip(title, 80))} ${clip(url, 150)}`,
  );
  return {
    content: [...browser.notices.splice(0), lines.length > 0 ? outside(lines.join('\n')) : 'No tab is open.'],
    data: { tabs },
  };
}

export async function tabs(
  browser: SessionBrowser,
  face: Omit<Visit, 'tab'> & { call: ToolContext },
  { action, tab: id, url }: TabsArgs,
): Promise<ToolOutput> {
  const { call } = face;
  await browser.refuseIfElsewhere();
  if (action === 'list') return list(browser);
  if (action === 'new') {
    if (url) toUrl(url);
    const opened = await browser.newTab(call);
    const headline = `Opened tab ${opened.id}, now the current one.`;
    if (!url) return { content: headline, data: { tab: opened.id } };
    const output = await browser
      .use(call, { tab: opened.id }, (tab) => navigate({ ...face, tab }, { url }))
      .catch((error) => {
        throw error instanceof ToolError
          ? new ToolError(error.code, `${headline} ${error.message}`, error.hint, error.extras)
          : error;
      });
    return { ...output, content: [headline, ...toSegments(output.content)] };
  }
  if (!id) throw new ToolError('invalid_arguments', `To ${action} a tab, name it.`, 'Give tab, such as t2.');
  const named = browser.tabNamed(id);
  if (action === 'close') {
    await named.close();
    return list(browser);
  }
  browser.current = named;
  return browser.use(call, { tab: id, keepsDialog: true }, async (tab) => {
    tab.session.post('Page.bringToFront');
    const visit = { ...face, tab };
    const view = await viewIfReadable(tab, { isBrief: true });
    const page = view ? [...showPage(visit, view, 'interactive'), seen(visit, view)] : [];
    return {
      content: [`Switched to tab ${tab.id}.`, ...page, ...(await asideOf(tab)).content],
      data: { tab: tab.id, url: tab.url },
    };
  });
}
