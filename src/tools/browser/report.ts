import { clip, outside, type Segment } from '../../core/content.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { act, type Outcome } from '../../engines/browser/action.js';
import { DIALOG_OPEN } from '../../engines/browser/dialogs.js';
import { isUnderWay } from '../../engines/browser/downloads.js';
import { sessionSlot } from '../../engines/browser/hooks.js';
import { navigationFailure } from '../../engines/browser/navigation.js';
import { describeRequest, type News, takeNews } from '../../engines/browser/news.js';
import type { Tab } from '../../engines/browser/tab.js';
import { hasFailed, type PageRequest } from '../../engines/browser/traffic.js';
import { type View, viewOf } from '../../engines/browser/view.js';
import { changesBetween, deltaLines, isEmpty } from './delta.js';
import { counted } from './lines.js';
import { overview } from './overview.js';
import { pageOfLines } from './paging.js';
import { hasFormFields, statusText, warningsAbout } from './signs.js';

export type Observe = 'delta' | 'interactive' | 'full' | 'none';

/** A call at work in a tab, for one of the browser's faces. */
export interface Visit {
  tab: Tab;
  call: ToolContext;
  /** What this face calls its snapshot tool. */
  snapshot: string;
  /** Returns the line that names tools which a form unlocks. */
  onForm?(call: ToolContext): string;
}

/** What the model was last shown of each tab. */
export const baselines = new WeakMap<Tab, View>();

const MAX_LISTED_REQUESTS = 3;
/** Up to this size a page is read before an action too, to tell the action's changes from earlier ones. */
const MAX_REREAD_ITEMS = 3000;

/** Undefined if the page cannot be read now: it has closed, shows a dialog, or waits for its next document. */
export async function viewIfReadable(tab: Tab): Promise<View | undefined> {
  if (tab.isClosed || tab.dialogs.open) return undefined;
  return tab
    .unlessLeaving(viewOf(tab))
    .catch((error) =>
      error?.code === DIALOG_OPEN || (tab.isClosed && !tab.hasCrashed) ? undefined : Promise.reject(error),
    );
}

export const titleLine = (tab: Tab, { title }: View, asked?: URL): string =>
  [title && `Title: ${clip(title, 150)}`, tab.url !== asked?.href && `URL: ${clip(tab.url, 300)}`]
    .filter(Boolean)
    .join('\n');

/** The closing note on what the model has not been shown. */
export function omissions({ hidden, isCut }: Pick<View, 'hidden' | 'isCut'>, rest = ''): string {
  const notes = [
    rest,
    hidden > 0 && `${counted(hidden, 'hidden text')} left out.`,
    isCut && 'The page is too large: its end was not read.',
  ].filter(Boolean);
  return notes.length > 0 ? `[${notes.join(' ')}]` : '';
}

const howToSee = (leftOut: string, { snapshot }: Visit): string =>
  leftOut && `Not shown: ${leftOut}. Use ${snapshot} with query, a heading's ref, or alone for all.`;

/** A page that is new to the model. */
export function showPage(visit: Visit, view: View, observe: Observe, asked?: URL): Segment[] {
  if (observe === 'none') return [outside(titleLine(visit.tab, view, asked))];
  const {
    lines,
    leftOut = '',
    more = '',
  } = (observe === 'full' ? pageOfLines(view.items, {}, visit.snapshot) : overview(view.items, view.title)) as {
    lines: string[];
    leftOut?: string;
    more?: string;
  };
  const opensWithTitle = lines[0]?.replace(/^e\d+ h\d /, '') === JSON.stringify(view.title);
  return [
    outside(titleLine(visit.tab, opensWithTitle ? { ...view, title: '' } : view, asked)),
    outside(lines.join('\n')),
    lines.length === 0 ? 'Nothing is visible on the page. If it is still loading, use wait_for.' : '',
    omissions(view, more || howToSee(leftOut, visit)),
  ];
}

export function showChanges(visit: Visit, before: View, view: View): Segment[] {
  const changes = changesBetween(before, view);
  const title = view.title === before.title ? '' : `Title: ${clip(view.title, 150)}`;
  // When most of the page is new, as after a route change, the differences say less than the page does.
  if (changes.removed.length > Math.max(10, before.items.length / 2)) return showPage(visit, view, 'interactive');
  const { lines, leftOut } = deltaLines(changes);
  return [
    outside(title),
    outside(lines.join('\n')),
    omissions({ hidden: 0, isCut: view.isCut }, howToSee(leftOut, visit)),
  ];
}

/** Records that the model has seen the page, and returns the line about any tools that it unlocks. */
export function seen({ tab, call, onForm }: Visit, view: View): string {
  baselines.set(tab, view);
  return onForm && hasFormFields(view) ? onForm(call) : '';
}

const siteOf = (url: string): string => new URL(url).hostname.split('.').slice(-2).join('.');

/** Failed requests that bear on the action. A new page's calls to other sites are mostly its ads and trackers. */
function failuresOf(tab: Tab, outcome: Outcome | undefined, news: News): PageRequest[] {
  const isOwn = ({ url }: PageRequest): boolean => siteOf(url) === siteOf(tab.url);
  const reads =
    outcome?.requests.filter((request) => hasFailed(request) && request !== tab.document && isOwn(request)) ?? [];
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
    ...(outcome?.passingMessages.map((text) => `Shown for a moment: ${JSON.stringify(clip(text, 200))}`) ?? []),
    ...requestLines('Failed', failures, tab),
    ...requestLines('Pending', pending, tab),
    ...(verbose ? (outcome?.requests.map((request) => `Request: ${describeRequest(request, tab)}`) ?? []) : []),
  ];
  const status = failures.find((request) => request.status)?.status;
  const caveats = [
    failures.length > 0 &&
      `${failures.length === 1 ? 'a request' : `${failures.length} requests`} failed${status ? ` (HTTP ${status})` : ''}`,
    pending.length > 0 && 'a request has no answer yet, so its outcome is unknown',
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

async function chooserLine(tab: Tab): Promise<string> {
  const { chooser } = tab;
  tab.chooser = undefined;
  if (!chooser || chooser.frame.isGone || tab.dialogs.open) return '';
  return `The page asks for a file: type its path into ${chooser.frame.refOf(await chooser.frame.idOfNode(chooser.backendNodeId))}.`;
}

interface Performance {
  observe?: Observe;
  /** The input only waits, so what starts meanwhile is not its doing. */
  isPassive?: boolean;
  /** Says what the action itself achieved, once the page has settled. It may throw. */
  confirm?(outcome: Outcome): Promise<string>;
}

/** Runs `action`, which includes its own wait, and reports what changed. */
export async function reportOn(
  visit: Visit,
  action: () => Promise<Outcome>,
  { observe = 'delta', confirm }: Performance,
): Promise<ToolOutput> {
  const { tab, call } = visit;
  const startedAt = performance.now();
  const baseline = baselines.get(tab)?.main === tab.main ? baselines.get(tab) : undefined;
  const before =
    baseline && baseline.items.length > MAX_REREAD_ITEMS ? baseline : ((await viewIfReadable(tab)) ?? baseline);
  const { problemCount } = tab.traffic;
  const outcome = await action();
  const failure = outcome.navigated && navigationFailure(tab);
  if (failure) throw failure;
  const achieved = await confirm?.(outcome);
  const view = await viewIfReadable(tab);
  const { news, content: aside, visual, caveat } = await asideOf(tab, outcome);
  const chooser = await chooserLine(tab);

  const isNew = view !== undefined && view.main !== before?.main;
  const isUpdated = view && before && !isNew && (view.title !== before.title || !isEmpty(changesBetween(before, view)));
  const verdict = [
    achieved,
    ...verdictOf(tab, { ...outcome, navigated: outcome.navigated || (isNew && before !== undefined) }, news),
  ].filter(Boolean);
  if (isUpdated && !outcome.urlChanged) verdict.push('page updated');
  else if (verdict.length === 0 && (news.dialogs.length > 0 || chooser))
    verdict.push(chooser ? 'file chooser opened' : 'dialog shown');
  const hasThrown = tab.traffic.problemCount > problemCount && tab.traffic.problems.at(-1)?.text.startsWith('Uncaught');
  if (verdict.length === 0 && hasThrown) verdict.push("no visible change, and the page's script threw an error");
  const sent = outcome.requests.find(({ isWrite, status = 500 }) => isWrite && status < 400);
  const result = `${verdict.join(', ') || `no visible change${sent ? `, though a ${sent.method} was sent (HTTP ${sent.status})` : ''}`}${caveat}`;

  const shown: Segment[] = [];
  if (view && (isNew || !baseline || observe === 'full' || observe === 'interactive'))
    shown.push(...(isNew ? warningsAbout(tab, view) : []), ...showPage(visit, view, observe));
  else if (view && baseline && observe !== 'none')
    shown.push(outside(outcome.urlChanged ? `URL: ${clip(tab.url, 300)}` : ''), ...showChanges(visit, baseline, view));
  const isElsewhere = !tab.isClosed && call.session.use(sessionSlot).browser?.current !== tab;
  const timing = tab.context.runtime.settings.browser.verbose
    ? `Took ${Math.round(performance.now() - startedAt)} ms.`
    : '';
  return {
    content: [
      isElsewhere ? `In tab ${tab.id}:` : '',
      ...shown,
      ...aside,
      chooser,
      view ? seen(visit, view) : '',
      timing,
      `Result: ${result}`,
    ],
    visual,
    data: { tab: tab.id, url: tab.url, status: tab.status, result },
  };
}

/** Sends input, waits for what it causes, and reports what changed. */
export const perform = (visit: Visit, input: () => Promise<unknown>, options: Performance): Promise<ToolOutput> =>
  reportOn(visit, () => act(visit.tab, input, { watchesPage: !options.isPassive }), options);
