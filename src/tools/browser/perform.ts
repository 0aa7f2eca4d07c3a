// Does an action between two looks at the page, and says how it went.
import { clip, outside, type Segment } from '../../core/content.js';
import type { ToolOutput } from '../../core/tool.js';
import { act, type Outcome } from '../../engines/browser/action.js';
import { sessionSlot } from '../../engines/browser/hooks.js';
import { navigationFailure } from '../../engines/browser/navigation.js';
import type { PageElement } from '../../engines/browser/refs.js';
import { followReplies } from '../../engines/browser/replies.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { View } from '../../engines/browser/view.js';
import { type Aside, asideOf, momentLine, verdictOf } from './aside.js';
import { changesBetween, isEmpty } from './delta.js';
import { acceptMeaning, requireSameMeaning } from './meaning.js';
import {
  baselineFor,
  baselines,
  type Observe,
  seen,
  showChanges,
  showPage,
  type Visit,
  viewIfReadable,
} from './report.js';
import { warningsAbout } from './signs.js';

/** Up to this size a page is read before an action too, to tell the action's changes from earlier ones. */
const MAX_REREAD_ITEMS = 3000;

interface Performance {
  observe?: Observe;
  /** The input only waits, so what starts meanwhile is not its doing. */
  isPassive?: boolean;
  /** What is clicked, which must still be what the model took it for. */
  clicked?: PageElement;
  /** Says what the action itself achieved, once the page has settled. It may throw. */
  confirm?(outcome: Outcome): Promise<string>;
  /** A line about the page as the action left it. */
  remark?(view: View): Promise<string>;
}

export const timing = (tab: Tab, startedAt: number): string =>
  tab.context.runtime.settings.browser.verbose ? `Took ${Math.round(performance.now() - startedAt)} ms.` : '';

async function viewBefore(tab: Tab, isPassive: boolean): Promise<View | undefined> {
  const baseline = baselines.get(tab)?.main === tab.main ? baselines.get(tab) : undefined;
  const willDo = baseline?.unreadRows === 0 && (isPassive || baseline.items.length > MAX_REREAD_ITEMS);
  return willDo ? baseline : ((await viewIfReadable(tab)) ?? baseline);
}

/** A server may refuse a write in the body of a 200 answer, while the page says "Saved". */
async function checkingReplies(tab: Tab, action: () => Promise<Outcome>): Promise<Outcome> {
  const replies = followReplies(tab.frames.entered);
  const outcome = await action().finally(replies.stop);
  if (outcome.navigated) return outcome;
  for (const { request, answer } of await replies.refusalsOf(outcome.requests))
    request.failure = `HTTP ${request.status}, but it answered ${answer}`;
  return outcome;
}

async function chooserLine(tab: Tab): Promise<string> {
  const { chooser } = tab;
  tab.chooser = undefined;
  if (!chooser || chooser.frame.isGone || tab.dialogs.open) return '';
  return `The page asks for a file: type its path into ${chooser.frame.refOf(await chooser.frame.idOfNode(chooser.backendNodeId))}.`;
}

/** The verdict on an action after which the page reads as before. */
function quietVerdict({ requests, isRestyled }: Outcome, { news }: Aside, hasChooser: boolean): string {
  if (hasChooser) return 'file chooser opened';
  if (news.dialogs.length > 0) return 'dialog shown';
  const sent = requests.find(({ isWrite, failure, status = 500 }) => isWrite && status < 400 && !failure);
  const though = sent ? `, though a ${sent.method} was sent (HTTP ${sent.status})` : '';
  return `${isRestyled ? 'only its look changed' : 'no visible change'}${though}`;
}

function pageAfter(visit: Visit, view: View, outcome: Outcome, observe: Observe, isNew: boolean): Segment[] {
  const { tab } = visit;
  const baseline = isNew ? undefined : baselineFor(tab, view);
  if (!baseline || observe === 'full' || observe === 'interactive')
    return [...(isNew ? warningsAbout(tab, view) : []), ...showPage(visit, view, observe)];
  if (observe === 'none') return [];
  return [outside(outcome.urlChanged ? `URL: ${clip(tab.url, 300)}` : ''), ...showChanges(visit, baseline, view)];
}

/** Runs `action`, which includes its own wait, and reports what changed. */
export async function reportOn(
  visit: Visit,
  action: () => Promise<Outcome>,
  { observe = 'delta', isPassive = false, clicked, confirm, remark }: Performance,
): Promise<ToolOutput> {
  const { tab, call } = visit;
  const startedAt = performance.now();
  const before = await viewBefore(tab, isPassive);
  const baseline = before && baselineFor(tab, before);
  if (clicked && before) requireSameMeaning(clicked, before, baseline);
  const { thrownCount } = tab.traffic;
  const outcome = await (isPassive ? action() : checkingReplies(tab, action));
  const failure = outcome.navigated && navigationFailure(tab);
  if (failure) throw failure;
  const achieved = await confirm?.(outcome);
  const view = await viewIfReadable(tab, { isBrief: outcome.navigated && observe !== 'full' });
  const aside = await asideOf(tab, outcome);
  const chooser = await chooserLine(tab);
  if (clicked) acceptMeaning(clicked);

  const isNew = view !== undefined && view.main !== before?.main;
  const changes = view && before && !isNew ? changesBetween(before, view) : undefined;
  const isUpdated = changes !== undefined && (view?.title !== before?.title || !isEmpty(changes));
  const verdicts = [
    achieved,
    ...verdictOf(tab, { ...outcome, navigated: outcome.navigated || (isNew && before !== undefined) }, aside.news),
    isUpdated && !outcome.urlChanged && `page updated${changes.reordered.length > 0 ? ' (the order changed)' : ''}`,
  ].filter(Boolean);
  const hasThrown = tab.traffic.thrownCount > thrownCount && !outcome.navigated && !isPassive;
  const verdict = verdicts.join(', ') || quietVerdict(outcome, aside, chooser !== '');
  const result = `${verdict}${aside.caveat}${hasThrown ? ", and the page's script threw an error" : ''}`;
  // Where something else changed, such texts are mostly the "Loading" before it.
  const glimpsed = isUpdated || isNew ? [] : outcome.passingTexts;
  const isElsewhere = !tab.isClosed && call.session.use(sessionSlot).browser?.current !== tab;
  return {
    content: [
      isElsewhere ? `In tab ${tab.id}:` : '',
      ...(view ? pageAfter(visit, view, outcome, observe, isNew) : []),
      outside(view && remark && !isNew ? await remark(view) : ''),
      outside(glimpsed.map(momentLine).join('\n')),
      ...aside.content,
      chooser,
      view ? seen(visit, view) : '',
      timing(tab, startedAt),
      `Result: ${result}`,
    ],
    visual: aside.visual,
    data: { tab: tab.id, url: tab.url, status: tab.status, result },
  };
}

/** Sends input, waits for what it causes, and reports what changed. */
export const perform = (visit: Visit, input: () => Promise<unknown>, options: Performance): Promise<ToolOutput> =>
  reportOn(visit, () => act(visit.tab, input, { watchesPage: !options.isPassive }), options);
