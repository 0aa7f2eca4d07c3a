import { clip, counted } from '../../core/content.js';
import type { Item, View } from '../../engines/browser/view.js';
import { lineOf } from './lines.js';
import { overview } from './overview.js';

const MAX_LISTED_REMOVALS = 3;

export interface Changes {
  /** New, changed and reordered items, in page order. */
  present: Item[];
  changed: Set<Item>;
  removed: Item[];
  /** The stretch of the page in which lines have changed places, as it reads now. */
  reordered: Item[];
}

const placeOf = ({ frame, id, kind }: Item): string => `${frame.serial} ${id} ${kind}`;

/** A control is its element and all that is said of it. Text that is drawn again unchanged is no change. */
function identityOf(item: Item): string {
  const { kind, role, text, value, state, options } = item;
  return kind === 'control'
    ? `${placeOf(item)} ${role} ${state} ${options} ${text}\n${value}`
    : `${kind} ${state} ${text}`;
}

/** The items of `some` beyond those of `others`. Among equal lines, one in the same element is matched first. */
function beyond(some: readonly Item[], others: readonly Item[]): Item[] {
  let [mine, theirs] = [some, others];
  for (const keyOf of [(item: Item) => `${placeOf(item)} ${identityOf(item)}`, identityOf]) {
    const without = (items: readonly Item[], matched: readonly Item[]): Item[] => {
      const counts = new Map<string, number>();
      for (const key of matched.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
      return items.filter((item) => {
        const key = keyOf(item);
        return (counts.set(key, (counts.get(key) ?? 0) - 1).get(key) as number) < 0;
      });
    };
    [mine, theirs] = [without(mine, theirs), without(theirs, mine)];
  }
  return [...mine];
}

const isSame = (a: Item | undefined, b: Item | undefined): boolean =>
  a !== undefined &&
  b !== undefined &&
  a.id === b.id &&
  a.frame === b.frame &&
  a.text === b.text &&
  identityOf(a) === identityOf(b);

/** A brief view, with the rows that it passed over taken from a whole one: they are not new. */
export function withFarRows(brief: View, whole: View): View {
  if (brief.unreadRows === 0 || whole.unreadRows > 0) return brief;
  const known = new Map(brief.items.map((item, index) => [placeOf(item), index]));
  // The list may have shifted since, so a gap is found by the nearest lines around it that both views have.
  const fillings = new Map<Item, Item[]>();
  let [from, rows]: [number, Item[]] = [0, []];
  const fillUpTo = (to: number): void => {
    const around = rows.length > 0 ? brief.items.slice(Math.min(from, to), Math.max(from, to)) : [];
    const gap = around.find((item) => item.precedesGap && !fillings.has(item));
    if (gap) fillings.set(gap, beyond(rows, around));
    [from, rows] = [to, []];
  };
  for (const item of whole.items) {
    const index = known.get(placeOf(item));
    if (index !== undefined) fillUpTo(index);
    else if (item.isFar) rows.push(item);
  }
  fillUpTo(brief.items.length);
  const items = brief.items.flatMap((item) => [item, ...(fillings.get(item) ?? [])]);
  return { ...brief, items, unreadRows: 0 };
}

/** Only a line that stands once before and once after can be said to have moved. */
function reorderedIn(old: readonly Item[], now: readonly Item[]): Item[] {
  const placesIn = (items: readonly Item[]): Map<string, number> => {
    const places = new Map<string, number>();
    for (const [index, key] of items.map(identityOf).entries()) places.set(key, places.has(key) ? -1 : index);
    return places;
  };
  const earlier = placesIn(old);
  const kept = [...placesIn(now)].flatMap(([key, place]) => {
    const from = earlier.get(key) ?? -1;
    return place >= 0 && from >= 0 ? { place, from } : [];
  });
  const inOldOrder = kept.toSorted((a, b) => a.from - b.from);
  const moved = kept.filter((each, index) => each !== inOldOrder[index]);
  return now.slice(moved[0]?.place ?? 0, (moved.at(-1)?.place ?? -1) + 1);
}

export function changesBetween(before: View, after: View): Changes {
  // Most actions change one place of a page, so the rest need not be hashed.
  let [start, end] = [0, 0];
  const shorter = Math.min(before.items.length, after.items.length);
  while (start < shorter && isSame(before.items[start], after.items[start])) start++;
  while (start + end < shorter && isSame(before.items.at(-1 - end), after.items.at(-1 - end))) end++;
  const [old, now] = [before, after].map(({ items }) => items.slice(start, items.length - end)) as [Item[], Item[]];
  const [fresh, gone] = [new Set(beyond(now, old)), beyond(old, now)];
  const reordered = reorderedIn(old, now);
  const inStretch = new Set(reordered);
  const present = now.filter((item) => fresh.has(item) || inStretch.has(item));
  const [gonePlaces, presentPlaces] = [new Set(gone.map(placeOf)), new Set([...fresh].map(placeOf))];
  return {
    present,
    changed: new Set(present.filter((item) => !fresh.has(item) || gonePlaces.has(placeOf(item)))),
    reordered,
    removed: gone.filter((item) => !presentPlaces.has(placeOf(item))),
  };
}

export const isEmpty = ({ present, removed }: Changes): boolean => present.length + removed.length === 0;

/** `+` is new, `~` has changed and `-` has gone. */
export function deltaLines({ present, changed, removed }: Changes): { lines: string[]; leftOut: string } {
  const { lines, leftOut } = overview(present, '', 0.7, (item) => (changed.has(item) ? '~ ' : '+ '));
  const listed = removed.length > MAX_LISTED_REMOVALS ? removed.slice(0, MAX_LISTED_REMOVALS - 1) : removed;
  const goneLine = (item: Item): string =>
    item.kind === 'text'
      ? clip(item.text, 60)
      : lineOf(item, { ref: item.frame.shownRef(item.id) ?? '', maxText: 60, maxOptions: 0 }).trim();
  const more = removed.length > listed.length ? [`- and ${counted(removed.length - listed.length, 'more line')}`] : [];
  return { lines: [...lines, ...listed.map((item) => `- ${goneLine(item)}`), ...more], leftOut };
}
