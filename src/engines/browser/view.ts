import { ToolError } from '../../core/errors.js';
import { CdpError } from './cdp.js';
import type { Frame } from './frame.js';
import { MAX_FRAMES } from './frames.js';
import type { PageItem } from './page-types.js';
import type { PageElement } from './refs.js';
import type { Tab } from './tab.js';
import { within } from './within.js';

export type Item = PageItem & PageElement;

/** A page as lines, with its frames in their places. */
export interface View {
  main: Frame;
  title: string;
  items: Item[];
  hidden: number;
  /** How many far rows of long lists a brief view lacks. */
  unreadRows: number;
  isCut: boolean;
}

const FRAME_MS = 3000;
const MAX_TRIES = 4;

async function scanFrame(
  frame: Frame,
  budget: { frames: number },
  scope: { id?: number; isBrief?: boolean } = {},
): Promise<View> {
  await frame.discover(scope.isBrief);
  const { items: own, ...view } = await frame.page('scan', scope);
  const items = own as Item[];
  for (const item of items) item.frame = frame;
  const frames = items.filter(({ kind }) => kind === 'frame');
  const inner = new Map<Item, Item[]>();
  const open = async (item: Item): Promise<void> => {
    const child = budget.frames-- > 0 ? await frame.childAt(item.id) : undefined;
    const loads = child && !child.isUnreachable ? await within(FRAME_MS, scanFrame(child, budget)) : undefined;
    if (!loads) {
      item.state = child?.isUnreachable ? 'did not load' : 'could not be read';
      item.href = child?.url;
      return;
    }
    item.text ||= loads.title;
    if (loads.items.length > 0) item.state = undefined;
    for (const each of loads.items) {
      if (item.region !== 'body') each.region = item.region;
      each.isFar ||= item.isFar;
    }
    inner.set(item, loads.items);
    view.hidden += loads.hidden;
    view.isCut ||= loads.isCut;
  };
  await Promise.all(frames.map(open));
  const spliced = (item: Item): Item[] =>
    inner.get(item)?.length === 0 && !item.state ? [] : [item, ...(inner.get(item) ?? [])];
  return { ...view, main: frame, items: frames.length > 0 ? items.flatMap(spliced) : items };
}

/** Reads what a person can see of the tab, or of one element in it. A brief view is enough for an overview. */
export async function viewOf(tab: Tab, part?: PageElement, { isBrief = false } = {}): Promise<View> {
  if (part) return scanFrame(part.frame, { frames: MAX_FRAMES }, { id: part.id });
  for (let tries = 1; ; tries++) {
    const { main } = tab;
    if (tab.unreachableUrl) return { main, title: '', items: [], hidden: 0, unreadRows: 0, isCut: false };
    try {
      return await scanFrame(main, { frames: MAX_FRAMES }, { isBrief });
    } catch (error) {
      if (!(error instanceof CdpError) || tab.isClosed) throw error;
      if (tries === MAX_TRIES)
        throw new ToolError('action_uncertain', 'The page keeps reloading.', 'Wait, then take a snapshot.');
      // The page navigated by itself meanwhile.
      const endsAt = performance.now() + FRAME_MS;
      do await tab.nextEvent(50);
      while (tab.readiness === 'loading' && performance.now() < endsAt);
    }
  }
}
