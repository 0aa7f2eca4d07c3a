/** How many rows of a list are near its start. */
const NEAR_ROWS = 200;
const ROW_TAGS = /^(?:tr|li|div|p|article|section)$|-/;

/** Rows of a table or a list often take turns in their class. A wrapper with none, as that of a dialog, is known by what it wraps. */
function shapeOf(element: Element): string {
  const tag = element.localName;
  if (tag === 'tr' || tag === 'li') return tag;
  const inner = tag === 'div' && !element.className ? element.firstElementChild : null;
  return `${tag} ${element.getAttribute('class')} ${inner?.localName} ${inner?.getAttribute('role')}`;
}

/** Follows the children of one element, to find the far rows: those of a long run of like ones, but for its start and its last. */
export class Runs {
  private children = 0;
  private shape = '';
  private length = 0;

  /** Call it for each child in turn. */
  isFar(child: Element): boolean {
    // Most elements have few children, whose shapes need not be read.
    if (++this.children <= NEAR_ROWS / 2) return false;
    const shape = shapeOf(child);
    this.length = shape === this.shape ? this.length + 1 : 1;
    this.shape = shape;
    const next = child.nextElementSibling;
    return this.length > NEAR_ROWS / 2 && ROW_TAGS.test(child.localName) && next !== null && shapeOf(next) === shape;
  }
}
