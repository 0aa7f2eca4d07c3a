// TeX builds ≠ and ↦ by drawing a stroke of no width over the next sign. Its fonts keep those strokes where others have 6 and 7.

interface Item {
  str: string;
  width: number;
  transform: number[];
}

const STROKE = /(?<!\d)[67]$/;
const NEGATING_SLASH = '\u0338';

/** The parser reports the kern before a stroke as a space, which then starts to the left of where the stroke ends. */
function isStrokeOver(item: Item, next: Item, sign: Item): boolean {
  const leftOf = ({ transform }: Item): number => transform[4] as number;
  const end = leftOf(item) + item.width;
  return Math.abs(leftOf(sign) - end) < 0.5 && (item.width === 0 || (next !== sign && leftOf(next) < end - 1));
}

/** Mends the runs of text of a PDF's page in place, and returns them. */
export function withSignsJoined<T extends Item>(items: T[]): T[] {
  for (const [index, item] of items.entries()) {
    const next = items[index + 1];
    const sign = next?.str === ' ' ? items[index + 2] : next;
    if (!next || !sign || !STROKE.test(item.str) || !isStrokeOver(item, next, sign)) continue;
    const joined = item.str.endsWith('7')
      ? sign.str.replace(/^→/, '↦')
      : sign.str.replace(/^\p{Sm}/u, (plain) => (plain + NEGATING_SLASH).normalize());
    if (joined === sign.str) continue;
    next.str = '';
    sign.str = joined;
    item.str = item.str.slice(0, -1);
  }
  return items;
}
