// A page may use an element again for something else, as a list does that shifts its rows. Its ref must not carry a click there.
import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { PageElement } from '../../engines/browser/refs.js';
import type { View } from '../../engines/browser/view.js';
import { lineOf, namesShown } from './lines.js';

/** What a control says, and the line of text that it is part of. */
type Meaning = { name: string; row: string | undefined };

const AGES = /\b(?:just now|yesterday|(?:about |less than )?(?:an?|a few|\d+) ?[a-z]+ ago)\b/gi;

/** By id, for the controls of one frame. */
function meaningsIn({ items }: View, { frame }: PageElement): Map<number, Meaning> {
  const meanings = new Map<number, Meaning>();
  let row = '';
  for (const item of items) {
    if (!item.isInline) row = item.text;
    if (item.kind === 'control' && item.frame === frame)
      meanings.set(item.id, { name: item.text, row: item.isInline ? row : undefined });
  }
  return meanings;
}

/** Counters, clocks and ages change, and stay what they were. */
const ageless = (text: string): string => text.replace(AGES, '');
const steady = (text: string): string => ageless(text).replace(/\d+/g, '0');

/** Whether a control's text has become another: by its words or, as with "Order 101", by having passed to or from another control. */
function isOther(
  id: number,
  before: (id: number) => string | undefined,
  now: (id: number) => string | undefined,
  ids: readonly number[],
): boolean {
  const [was, is] = [before(id), now(id)];
  if (was === undefined || is === undefined || ageless(was) === ageless(is)) return false;
  const hasTraded = (other: number): boolean =>
    before(other) !== now(other) && (now(other) === was || before(other) === is);
  return steady(was) !== steady(is) || ids.some(hasTraded);
}

/** The click that follows is taken as meant. */
export function acceptMeaning({ frame, id }: PageElement): void {
  namesShown.get(frame)?.delete(id);
}

/** Throws, once, if the control has another name than the model was shown, or is one of many like it and has another row. */
export function requireSameMeaning(control: PageElement, view: View, baseline: View | undefined): void {
  const item = view.items.find(
    ({ id, frame, kind }) => id === control.id && frame === control.frame && kind === 'control',
  );
  const shown = namesShown.get(control.frame);
  if (!item || !shown?.has(item.id)) return;
  const [before, now] = [baseline && meaningsIn(baseline, control), meaningsIn(view, control)];
  const ids = [...now.keys(), ...(before?.keys() ?? [])];
  const hasTwin = [...now].some(([id, { name }]) => id !== item.id && name === item.text);
  const hasOtherName = isOther(
    item.id,
    (id) => shown.get(id),
    (id) => now.get(id)?.name,
    ids,
  );
  const hasOtherRow =
    hasTwin &&
    isOther(
      item.id,
      (id) => before?.get(id)?.row,
      (id) => now.get(id)?.row,
      ids,
    );
  if (!hasOtherName && !hasOtherRow) return;
  const row = now.get(item.id)?.row;
  const detail = outside(`It is now: ${lineOf(item)}${row ? ` in ${JSON.stringify(clip(row, 150))}` : ''}`);
  acceptMeaning(control);
  throw new ToolError(
    'stale_ref',
    `${control.frame.refOf(control.id)} has changed since it was shown.`,
    'Nothing was clicked. Click it again if it is still the one you mean.',
    { detail },
  );
}
