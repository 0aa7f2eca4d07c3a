import { clip, outside, type Segment } from '../../core/content.js';
import type { VisualBlock } from '../../core/result.js';
import { fileBlock, mimeTypeOf } from '../files/file-block.js';
import { type Dialog, dialogLines, type OpenDialog } from './dialogs.js';
import { type Download, isUnderWay } from './downloads.js';
import { sessionSlot } from './hooks.js';
import type { Tab } from './tab.js';
import type { PageRequest } from './traffic.js';

/** What has happened beside the page's content, whether or not the last action caused it. */
export interface News {
  /** Dialogs that were closed for the model. */
  dialogs: Dialog[];
  openDialog: OpenDialog | undefined;
  popups: Tab[];
  downloads: Download[];
  failedWrites: PageRequest[];
  /** All of the above but the failed writes, with any change of tab or browser, as the model should read it. */
  content: Segment[];
  /** A file block for each download. */
  visual: VisualBlock[];
}

/** The address as short as it can be said on this tab's page. */
function shortUrl(url: string, tab: Tab): string {
  const origin = URL.canParse(tab.url) ? new URL(tab.url).origin : '';
  return clip(url.startsWith(`${origin}/`) ? url.slice(origin.length) : url, 120);
}

export function describeRequest({ method, url, status, failure }: PageRequest, tab: Tab): string {
  return `${method} ${shortUrl(url, tab)}: ${failure ?? (status === undefined ? 'no answer yet' : `HTTP ${status}`)}`;
}

function describeDownload({ name, path, size, failure }: Download): string {
  if (path) return `Downloaded ${path} (${mimeTypeOf(name)}, ${size} bytes)`;
  return `Download of ${JSON.stringify(name)} ${failure ? `failed: ${failure}` : `is still running (${size} bytes so far)`}`;
}

/** Each piece of news is given once. Call it within the tab's turn. */
export async function takeNews(tab: Tab): Promise<News> {
  const { context } = tab;
  const dialogs = tab.dialogs.untold.splice(0);
  const openDialog = tab.dialogs.open;
  const popups = context.popups.splice(0).filter(({ isClosed }) => !isClosed);
  const downloads = context.downloads.untold;
  context.downloads.untold = downloads.filter(isUnderWay);
  tab.savedDocument = downloads.findLast(({ path }) => /\.pdf$/i.test(path ?? ''));
  const notices = tab.call?.session.use(sessionSlot).browser?.notices.splice(0) ?? [];
  if (context.refusedPopups > 0) notices.push(`${context.refusedPopups} popups were closed: too many tabs are open.`);
  context.refusedPopups = 0;
  const lines = [
    ...dialogs.map(({ type, message, answer }) => `${type} dialog, ${answer}: ${JSON.stringify(message)}`),
    ...(await Promise.all(
      popups.map(
        async (popup) =>
          `New tab ${popup.id}: ${JSON.stringify(clip(await popup.title(), 80))} ${clip(popup.url, 150)}${popup.unreachableUrl ? ' (did not load)' : ''}`,
      ),
    )),
    ...downloads.map(describeDownload),
    ...(openDialog ? dialogLines(openDialog) : []),
  ];
  const saved = context.chrome.settings.cdp_url ? [] : downloads.flatMap(({ path }) => path ?? []);
  return {
    dialogs,
    openDialog,
    popups,
    downloads,
    failedWrites: tab.traffic.failedWrites.splice(0),
    content: [...notices, ...(lines.length > 0 ? [outside(lines.join('\n'))] : [])],
    visual: await Promise.all(saved.map((path) => fileBlock(path))),
  };
}
