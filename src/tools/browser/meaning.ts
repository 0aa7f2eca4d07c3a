// A page may use an element again for something else, as a list does that shifts its rows. Its ref must not carry a click there.
import { clip, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { PageElement } from '../../engines/browser/refs.js';
import type { Item, View } from '../../engines/browser/view.js';
import { lineOf, namesShown } from './lines.js';

const placeIn = ({ items }: View, { frame, id }: PageElement): number =>
  items.findIndex((item) => item.id === id && item.frame === frame && item.kind === 'control');

/** The line of text that the control is part of. */
function rowOf(view: View, control: PageElement): string | undefined {
  const place = placeIn(view, control);
  return view.items[place]?.isInline
    ? view.items.findLast((item, index) => index < place && !item.isInline)?.text
    : undefined;
}

/** Counters and clocks change their digits, and stay what they were. */
const differ = (then: string | undefined, now: string | undefined): boolean =>
  then !== undefined && now !== undefined && then.replace(/\d+/g, '0') !== now.replace(/\d+/g, '0');

/** The click that follows is taken as meant. */
export function acceptMeaning({ frame, id }: PageElement): void {
  namesShown.get(frame)?.delete(id);
}

/** Throws, once, if the control has another name than the model was shown, or is one of many like it and has another row. */
export function requireSameMeaning(control: PageElement, now: View, baseline: View | undefined): void {
  const item = now.items[placeIn(now, control)];
  const shown = namesShown.get(control.frame)?.get(control.id);
  if (!item || shown === undefined) return;
  const isTwin = (other: Item): boolean => other !== item && other.kind === 'control' && other.text === item.text;
  const row = rowOf(now, control);
  const hasOtherRow = baseline && now.items.some(isTwin) && differ(rowOf(baseline, control), row);
  if (!differ(shown, item.text) && !hasOtherRow) return;
  const detail = outside(`It is now: ${lineOf(item)}${row ? ` in ${JSON.stringify(clip(row, 150))}` : ''}`);
  acceptMeaning(control);
  throw new ToolError(
    'stale_ref',
    `${control.frame.refOf(control.id)} has changed since it was shown.`,
    'Nothing was clicked. Click it again if it is still the one you mean.',
    { detail },
  );
}
