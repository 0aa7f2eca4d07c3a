import { outside, type Segment } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolOutput } from '../../core/tool.js';
import { type PageElement, staleRef } from '../../engines/browser/refs.js';
import { type Item, type View, viewOf } from '../../engines/browser/view.js';
import { asideOf } from './aside.js';
import { changesBetween, isEmpty } from './delta.js';
import { noSuchPage, pageOfLines } from './paging.js';
import {
  baselineFor,
  baselines,
  omissions,
  seen,
  showChanges,
  titleLine,
  type Visit,
  viewIfReadable,
} from './report.js';
import { warningsAbout } from './signs.js';

export interface SnapshotArgs {
  mode?: 'full' | 'delta' | 'interactive';
  ref?: string;
  query?: string;
  page?: number;
  max_chars?: number;
}

const WHOLE = { maxText: Number.POSITIVE_INFINITY, maxOptions: Number.POSITIVE_INFINITY };

/** A heading's section, up to the next heading of its rank. For any other element, what it holds. */
async function partOf(view: View, element: PageElement): Promise<Item[]> {
  const { frame, id } = element;
  const start = view.items.findIndex((item) => item.frame === frame && item.id === id && item.kind === 'heading');
  const heading = view.items[start];
  if (heading) {
    const end = view.items.findIndex(
      ({ kind, role = '' }, index) => index > start && kind === 'heading' && role <= (heading.role ?? ''),
    );
    return view.items.slice(start, end < 0 ? undefined : end);
  }
  if (!(await frame.objectIdOf(id))) throw staleRef(frame.refOf(id));
  return (await viewOf(frame.tab, element)).items;
}

/** Points at the place of a phrase that only hidden text holds, without giving that text. */
async function hiddenHint({ main, items }: View, query: string): Promise<string> {
  const phrase = query.trim().toLowerCase();
  if (items.some(({ text }) => text.toLowerCase().includes(phrase))) return '';
  const refs = (await main.page('hiddenMatches', phrase)).map((id) => main.refOf(id));
  return refs.length > 0
    ? `[Hidden text matches in ${refs.join(', ')}. It may show if you hover, scroll there or open a menu.]`
    : '';
}

async function matches(
  view: View,
  items: readonly Item[],
  query: string,
  page: number,
  tool: string,
): Promise<Segment[]> {
  const { lines, total, pages } = (await import('./query.js')).find(items, query, page);
  const hint = page === 1 ? await hiddenHint(view, query) : '';
  if (total === 0)
    return [
      `Nothing visible on the page matches. ${hint || 'Try other words, or open the menu or section that may hold it.'}`,
    ];
  if (page > pages || page < 1) throw noSuchPage(page, pages);
  return [
    outside(lines.join('\n')),
    page < pages ? `[${total} matches. For more, call ${tool} with page: ${page + 1}.]` : '',
    hint,
  ];
}

async function shown(visit: Visit, view: View, args: SnapshotArgs): Promise<Segment[]> {
  const { tab } = visit;
  const { mode = 'full', ref, query, page = 1 } = args;
  const unreadRows = baselines.get(tab)?.unreadRows ?? 0;
  const baseline = baselineFor(tab, view);
  if (mode === 'delta' && !ref && !query && baseline) {
    const unknown =
      unreadRows > 0 ? `[${unreadRows} rows had not been read before, so changes in them are not known.]` : '';
    const isSame = baseline.title === view.title && isEmpty(changesBetween(baseline, view));
    return [...(isSame ? ['No change.'] : showChanges(visit, baseline, view)), unknown, seen(visit, view)];
  }
  const part = ref ? await partOf(view, tab.context.refs.locate(ref)) : view.items;
  const items = mode === 'interactive' ? part.filter(({ kind }) => kind !== 'text') : part;
  // A look at one part must not swallow the changes elsewhere, which the next action should still report.
  const unlocked = (ref || query) && baseline ? '' : seen(visit, view);
  if (query?.trim())
    return [
      ...(await matches(view, items, query, page, visit.snapshot)),
      omissions({ hidden: 0, isCut: view.isCut }),
      unlocked,
    ];
  const { lines, more } = pageOfLines(items, args, visit.snapshot, items.length === 1 ? WHOLE : undefined);
  const isTop = !ref && page === 1;
  return [
    ...(isTop ? [...warningsAbout(tab, view), outside(titleLine(tab, view))] : []),
    lines.length > 0 ? outside(lines.join('\n')) : 'Nothing is visible there.',
    omissions({ hidden: isTop ? view.hidden : 0, isCut: view.isCut }, more),
    unlocked,
  ];
}

export async function snapshot(visit: Visit, args: SnapshotArgs): Promise<ToolOutput> {
  const { tab } = visit;
  const view = await viewIfReadable(tab);
  if (!view && !tab.dialogs.open)
    throw new ToolError(
      'action_uncertain',
      'The tab is waiting for its next page.',
      'Wait a moment, or navigate elsewhere.',
    );
  const lines = view ? await shown(visit, view, args) : ['A dialog blocks the page. Click its OK or Cancel.'];
  const { content, visual } = await asideOf(tab);
  return { content: [...lines, ...content], visual, data: { tab: tab.id, url: tab.url, title: view?.title } };
}
