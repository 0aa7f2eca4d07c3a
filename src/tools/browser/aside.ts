// What is said beside the page itself: requests that failed, dialogs, popups and downloads.
import { clip, outside, type Segment } from '../../core/content.js';
import type { Outcome } from '../../engines/browser/action.js';
import { isUnderWay } from '../../engines/browser/downloads.js';
import { describeRequest, type News, takeNews } from '../../engines/browser/news.js';
import { siteOf } from '../../engines/browser/site.js';
import type { Tab } from '../../engines/browser/tab.js';
import { hasFailed, type PageRequest } from '../../engines/browser/traffic.js';
import { statusText } from './signs.js';

const MAX_LISTED_REQUESTS = 3;

/** Failed requests that bear on the action. A new page's calls to other sites are mostly its ads and trackers. */
function failuresOf(tab: Tab, outcome: Outcome | undefined, news: News): PageRequest[] {
  const isOwn = ({ url }: PageRequest): boolean => siteOf(url) === siteOf(tab.url);
  // An action's own calls may well go to an API on another site.
  const bears = (request: PageRequest): boolean =>
    isOwn(request) || (!outcome?.navigated && request.status !== undefined);
  const reads =
    outcome?.requests.filter((request) => hasFailed(request) && request !== tab.document && bears(request)) ?? [];
  const writes = news.failedWrites.filter(
    (request) => request !== tab.document && (isOwn(request) || request.isRefused || !outcome?.navigated),
  );
  return [...new Set([...writes, ...reads])];
}

function requestLines(label: string, requests: readonly PageRequest[], tab: Tab): string[] {
  const more = requests.length > MAX_LISTED_REQUESTS ? [`${label}: ${requests.length - MAX_LISTED_REQUESTS} more`] : [];
  return [
    ...requests.slice(0, MAX_LISTED_REQUESTS).map((request) => `${label}: ${describeRequest(request, tab)}`),
    ...more,
  ];
}

export const momentLine = (text: string): string => `Shown for a moment: ${JSON.stringify(clip(text, 200))}`;

export interface Aside extends Pick<News, 'visual'> {
  news: News;
  content: Segment[];
  /** What goes on the `Result:` line after the verdict. */
  caveat: string;
}

/** All that must be said beside the page itself. */
export async function asideOf(tab: Tab, outcome?: Outcome): Promise<Aside> {
  const news = await takeNews(tab);
  const failures = failuresOf(tab, outcome, news);
  const pending =
    outcome?.pending.filter(
      ({ isWrite, isNavigation, url }) =>
        isNavigation || siteOf(url) === siteOf(tab.url) || (isWrite && !outcome.navigated),
    ) ?? [];
  const { verbose } = tab.context.runtime.settings.browser;
  const lines = [
    ...(outcome?.passingMessages.map(momentLine) ?? []),
    ...(outcome?.objections.map((text) => `Not sent: ${clip(text, 200)}`) ?? []),
    ...requestLines('Failed', failures, tab),
    ...requestLines('Pending', pending, tab),
    ...(verbose ? (outcome?.requests.map((request) => `Request: ${describeRequest(request, tab)}`) ?? []) : []),
  ];
  const status = failures.find(({ status = 0 }) => status >= 400)?.status;
  const caveats = [
    failures.length > 0 &&
      `${failures.length === 1 ? 'a request' : `${failures.length} requests`} failed${status ? ` (HTTP ${status})` : ''}`,
    pending.length > 0 && 'a request has no answer yet, so its outcome is unknown',
    outcome?.objections[0] !== undefined && 'the form was not sent',
    outcome?.isStillLoading && 'the page is still loading',
  ].filter(Boolean);
  const content = [
    ...news.content,
    outside(lines.join('\n')),
    tab.savedDocument ? 'It is a PDF: read gives its text.' : '',
  ];
  return { news, content, visual: news.visual, caveat: caveats.length > 0 ? `, but ${caveats.join(' and ')}` : '' };
}

export function verdictOf(tab: Tab, outcome: Outcome, news: News): string[] {
  const download = news.downloads.at(-1);
  return [
    tab.isClosed && 'the tab closed',
    outcome.navigated ? `navigated${statusText(tab)}` : outcome.urlChanged && 'navigated within the page',
    ...news.popups.map(({ id }) => `popup opened as tab ${id}`),
    news.openDialog && 'dialog opened: click its OK or Cancel',
    download && (download.path ? 'file downloaded' : isUnderWay(download) ? 'download started' : 'download failed'),
  ].filter((part) => typeof part === 'string');
}
