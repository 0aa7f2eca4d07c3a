import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolOutput } from '../../core/tool.js';
import { act, type Outcome } from '../../engines/browser/action.js';
import { ignore } from '../../engines/browser/cdp.js';
import * as input from '../../engines/browser/input.js';
import * as navigation from '../../engines/browser/navigation.js';
import type { ScrollPosition } from '../../engines/browser/page-types.js';
import { type PageElement, Refs } from '../../engines/browser/refs.js';
import type { Tab } from '../../engines/browser/tab.js';
import type { View } from '../../engines/browser/view.js';
import { findSelector, waitForSelector } from '../../engines/browser/waiting.js';
import { asideOf, verdictOf } from './aside.js';
import { lineOf } from './lines.js';
import { perform, reportOn, timing } from './perform.js';
import { type Observe, seen, showPage, type Visit, viewIfReadable } from './report.js';
import { statusText, warningsAbout } from './signs.js';

export interface Target {
  ref?: string;
  selector?: string;
  observe?: Observe;
}

const SELECTOR_WAIT_MS = 3000;

export async function elementOf(tab: Tab, { ref, selector }: Target): Promise<PageElement> {
  const asRef = ref ?? (/^@?e\d+$/.test(selector ?? '') ? selector : undefined);
  if (asRef !== undefined) {
    const element = tab.context.refs.locate(asRef);
    if (element.frame.tab === tab) return element;
    throw new ToolError('stale_ref', `${asRef} is in tab ${element.frame.tab.id}, not in ${tab.id}.`, 'Leave out tab.');
  }
  if (!selector) throw new ToolError('invalid_arguments', 'No element was named.', 'Give ref or selector.');
  const found = (await waitForSelector(tab, selector, SELECTOR_WAIT_MS)) ?? (await findSelector(tab, selector));
  if (found) return found;
  throw new ToolError(
    'not_found',
    `Nothing on the page matches ${JSON.stringify(clip(selector, 200))}.`,
    'Take a snapshot, and use a ref.',
  );
}

export async function navigate(
  visit: Visit,
  { url, observe = 'interactive' }: { url: string; observe?: Observe },
): Promise<ToolOutput> {
  const { tab } = visit;
  const startedAt = performance.now();
  const asked = navigation.toUrl(url);
  const outcome = await navigation.navigate(tab, asked);
  const answer = outcome.requests.findLast(({ isNavigation }) => isNavigation);
  const isShown = outcome.navigated || answer === undefined;
  const view = isShown ? await viewIfReadable(tab, { isBrief: observe !== 'full' }) : undefined;
  const { news, content, visual, caveat } = await asideOf(tab, outcome);
  if (!isShown) tab.savedDocument = news.downloads.at(-1);
  const instead = verdictOf(tab, outcome, news).join(', ') || `the server sent no page (HTTP ${answer?.status})`;
  const headline = isShown ? `Navigated${statusText(tab)}${caveat}` : `The tab stays where it was: ${instead}.`;
  const page = view
    ? [...warningsAbout(tab, view, asked), headline, ...showPage(visit, view, observe, asked)]
    : [headline];
  return {
    content: [...page, ...content, view ? seen(visit, view) : '', timing(tab, startedAt)],
    visual,
    data: { tab: tab.id, url: tab.url, status: isShown ? tab.status : answer?.status, title: view?.title },
  };
}

export async function back(visit: Visit): Promise<ToolOutput> {
  const step = await navigation.stepBack(visit.tab);
  return step
    ? perform(visit, step, {})
    : { content: "This is the start of the tab's history: there is no page to go back to." };
}

/** Whether the open dialog was answered with OK or Cancel by this ref. Any other ref passes the dialog over. */
function dialogChoice({ dialogs: { open } }: Tab, ref = ''): boolean | undefined {
  const given = Refs.normal(ref);
  return given === open?.refs.ok ? true : given === open?.refs.cancel ? false : undefined;
}

function answerDialog(visit: Visit, accept: boolean, observe?: Observe): Promise<ToolOutput> {
  return perform(visit, () => visit.tab.dialogs.answer(accept), {
    observe,
    confirm: async () => `dialog ${accept ? 'accepted' : 'dismissed'}`,
  });
}

export async function click(visit: Visit, target: Target): Promise<ToolOutput> {
  const choice = dialogChoice(visit.tab, target.ref);
  if (choice !== undefined) return answerDialog(visit, choice, target.observe);
  await visit.tab.dialogs.dismiss();
  const element = await elementOf(visit.tab, target);
  return perform(visit, () => input.click(element), { observe: target.observe, clicked: element });
}

export async function hover(visit: Visit, target: Target): Promise<ToolOutput> {
  const element = await elementOf(visit.tab, target);
  return perform(visit, () => input.hover(element), target);
}

export async function press(visit: Visit, { key, observe }: { key: string; observe?: Observe }): Promise<ToolOutput> {
  const { tab } = visit;
  if (tab.dialogs.open && /^(?:enter|return|esc|escape)$/i.test(key))
    return answerDialog(visit, !/^esc/i.test(key), observe);
  await tab.dialogs.dismiss();
  return perform(visit, () => input.press(tab, key), { observe, remark: /tab$/i.test(key) ? focusLine : undefined });
}

async function focusLine({ main, items }: View): Promise<string> {
  const id = await main.page('focused');
  const item = items.find((each) => each.id === id && each.frame === main && each.kind !== 'text');
  return item ? `Focus: ${lineOf(item, { maxText: 60, maxOptions: 0 })}` : '';
}

export async function type(visit: Visit, args: Target & { text: string; submit?: boolean }): Promise<ToolOutput> {
  const { tab } = visit;
  const { text, submit, observe } = args;
  const dialog = tab.dialogs.open;
  if (dialog?.refs.text && dialog.refs.text === Refs.normal(args.ref ?? '')) {
    dialog.text = text;
    return submit
      ? answerDialog(visit, true, observe)
      : { content: `Result: typed into the dialog. Click ${dialog.refs.ok} to send it.` };
  }
  await tab.dialogs.dismiss();
  const element = await elementOf(tab, args);
  let achieved = 'typed';
  const typeAndCheck = async (): Promise<Outcome> => {
    let filled: input.Filled | undefined;
    const enter = async (): Promise<void> => {
      filled = await input.fill(element, text);
      achieved = { keys: 'typed', direct: 'set', select: 'chosen', file: 'attached' }[filled.entry];
      if (!submit) return;
      // The page may clear the field as it takes the value, so this is the last moment to read it.
      achieved += await input.readBack(element, filled);
      await input.press(tab, 'Enter');
      achieved += ', Enter pressed';
    };
    const outcome = await act(tab, enter);
    if (!submit && filled && !tab.dialogs.open) achieved += await input.readBack(element, filled);
    return outcome;
  };
  return reportOn(visit, typeAndCheck, { observe, confirm: async () => achieved });
}

interface ScrollArgs extends Target {
  direction?: 'up' | 'down' | 'top' | 'bottom';
  amount?: number;
}

export async function scroll(visit: Visit, args: ScrollArgs): Promise<ToolOutput> {
  const { tab } = visit;
  const named = args.ref || args.selector ? await elementOf(tab, args) : undefined;
  const inFrame = named && (args.direction || args.amount) ? await named.frame.childAt(named.id) : undefined;
  const frame = inFrame ?? named?.frame ?? tab.main;
  let position: ScrollPosition | undefined;
  const move = async (): Promise<void> => {
    const id = named && !inFrame ? named.id : null;
    position = input.unlessObstacle(
      await frame.page('scroll', id, args.direction ?? null, args.amount ?? null),
      named ?? { frame, id: 0 },
    );
    await frame.page('nextFrame');
  };
  const confirm = async (): Promise<string> => {
    if (!position) return '';
    // An endless list grows once its end is in view.
    const { at, max } = (await frame.page('scrollPosition', position.area ?? null).catch(ignore)) ?? position;
    const where = position.area === undefined ? '' : ` in ${frame.refOf(position.area)}`;
    const edge = at >= max - 1 ? ' (the end)' : '';
    return `${position.hasMoved ? 'scrolled' : 'did not move: scrolled'} ${at}/${max}${where}${edge}`;
  };
  return perform(visit, move, { observe: args.observe, confirm });
}
