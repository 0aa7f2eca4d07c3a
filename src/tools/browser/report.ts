// Shows the model a page, or what has changed on it.
import { clip, counted, outside, type Segment } from '../../core/content.js';
import type { ToolContext } from '../../core/tool.js';
import { DIALOG_OPEN } from '../../engines/browser/dialogs.js';
import type { Tab } from '../../engines/browser/tab.js';
import { type View, viewOf } from '../../engines/browser/view.js';
import { changesBetween, deltaLines, withFarRows } from './delta.js';
import { overview } from './overview.js';
import { pageOfLines } from './paging.js';
import { hasFormFields } from './signs.js';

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

/** The baseline of the document in `view`. Rows that it lacks are taken from `view`, and compared from now on. */
export function baselineFor(tab: Tab, view: View): View | undefined {
  const baseline = baselines.get(tab);
  if (baseline?.main !== view.main) return undefined;
  return baselines.set(tab, withFarRows(baseline, view)).get(tab);
}

/** Undefined if the page cannot be read now: it has closed, shows a dialog, or waits for its next document. */
export async function viewIfReadable(tab: Tab, { isBrief = false } = {}): Promise<View | undefined> {
  if (tab.isClosed || tab.dialogs.open) return undefined;
  return tab
    .unlessLeaving(viewOf(tab, undefined, { isBrief }))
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

function briefly({ items, title, unreadRows }: View, visit: Visit): { lines: string[]; more: string } {
  const { lines, leftOut } = overview(items, title);
  const parts = [leftOut, unreadRows > 0 && counted(unreadRows, 'further row')];
  return { lines, more: howToSee(parts.filter(Boolean).join(', '), visit) };
}

/** A page that is new to the model. */
export function showPage(visit: Visit, view: View, observe: Observe, asked?: URL): Segment[] {
  if (observe === 'none') return [outside(titleLine(visit.tab, view, asked))];
  const { lines, more } = observe === 'full' ? pageOfLines(view.items, {}, visit.snapshot) : briefly(view, visit);
  const opensWithTitle = lines[0]?.replace(/^e\d+ h\d /, '') === JSON.stringify(view.title);
  return [
    outside(titleLine(visit.tab, opensWithTitle ? { ...view, title: '' } : view, asked)),
    outside(lines.join('\n')),
    lines.length === 0 ? 'Nothing is visible on the page. If it is still loading, use wait_for.' : '',
    omissions(view, more),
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
