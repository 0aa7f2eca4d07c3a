// What a control with no label is called, and what a group of fields is, going by the words that a person reads around them.
import { labelsOf } from '../../browser/page/names.js';
import { eachChild, parentOf } from '../../browser/page/tree.js';
import { isVisible, squeeze, visibleText } from '../../browser/page/visibility.js';

const CONTROL = 'input:not([type=hidden]),select,textarea,button';
const BOX = '[type=checkbox],[type=radio]';
const NO_TITLE = 'label[for],a[href]';
const MAX_WRAPPED_NODES = 10;
const MAX_CAPTION_CHARS = 60;
const MAX_GROUP_DEPTH = 4;
/** A box of a code, a date or a telephone number. */
const MAX_PART_CHARS = 6;

export const hasWords = (text: string): boolean => /[\p{L}\p{N}]/u.test(text);

const holdsControl = (element: Element): boolean => element.matches(CONTROL) || element.querySelector(CONTROL) !== null;

/** Words, or an element that is or holds a control. */
type Piece = { text: string; isLabel: boolean } | Element;

const isText = (piece: Piece | undefined): piece is Exclude<Piece, Element> =>
  piece !== undefined && !(piece instanceof Element);

function pieceOf(node: Node): Piece | undefined {
  if (node instanceof Element && holdsControl(node)) return node;
  const text =
    node instanceof Text ? squeeze(node.data) : node instanceof Element && isVisible(node) ? visibleText(node) : '';
  return hasWords(text) ? { text, isLabel: node instanceof HTMLLabelElement } : undefined;
}

const endsLine = (node: Node): boolean =>
  node instanceof Element &&
  (node.localName === 'br' || !/^(?:inline|none|contents)/.test(getComputedStyle(node).display));

interface Line {
  pieces: Piece[];
  places: Map<Piece, number>;
  lastBox: number;
}

function textOfCell(cell: HTMLTableCellElement | undefined): string {
  return cell && !holdsControl(cell) ? visibleText(cell, MAX_CAPTION_CHARS) : '';
}

/** Made anew for each reading of the page. */
export class Captions {
  private readonly lines = new Map<Node, Line>();
  private readonly siblings = new Map<Node, Line>();
  private readonly leads = new Map<Element, string>();

  /**
   * Words usually follow a box and precede any other field. Where a line starts and ends the other way round,
   * the usual guess would give each control its neighbour's name.
   * @param isNameless No words were found in the usual place.
   */
  onUnusualSide(control: Element, isBox: boolean, isNameless: boolean): string {
    const unit = isBox ? wordlessWrapperOf(control) : control;
    if (unit.matches('dd')) return wordsBefore(unit);
    const { pieces, places, lastBox } = this.lineOf(unit, isBox && !endsLine(unit));
    const last = pieces[isBox ? lastBox + 1 : pieces.length - 1];
    // Words that end in a colon name what follows them.
    const endsInWords = isText(last) && !last.text.endsWith(':');
    if (isText(pieces[0]) !== isBox || endsInWords === isBox) return '';
    const beside = pieces[(places.get(unit) ?? Number.NaN) + (isBox ? -1 : 1)];
    if (!isText(beside) || beside.text.length > MAX_CAPTION_CHARS) return '';
    // What follows a named field is more often its unit.
    return isBox || isNameless || beside.isLabel ? beside.text : '';
  }

  /** The headings of a control's row and column. The column counts only in a grid, or where nothing else names the cell. */
  inTable(control: Element): { row: string; column: string } {
    const cell = control.closest<HTMLTableCellElement>('td,th');
    const row = cell?.parentElement;
    if (!cell || !(row instanceof HTMLTableRowElement)) return { row: '', column: '' };
    const cells = [...row.cells];
    const isGrid = cells.filter(holdsControl).length > 1;
    const header = [row.previousElementSibling, row.closest('table')?.rows[0]].find(
      (each) => each instanceof HTMLTableRowElement && each.cells.length === cells.length && !holdsControl(each),
    ) as HTMLTableRowElement | undefined;
    const column = isGrid ? textOfCell(header?.cells[cell.cellIndex]) : '';
    const before = cells.slice(0, cell.cellIndex).map(textOfCell).filter(hasWords);
    return { row: (column ? before[0] : before.at(-1)) ?? '', column };
  }

  /** The words that open the nearest part of the page which holds the field, as a bold "Billing address" does. */
  ofGroup(field: Element): string {
    let outer = parentOf(field);
    for (let depth = 0; outer && depth < MAX_GROUP_DEPTH && !outer.matches('form,body'); depth++) {
      if (!this.leads.has(outer)) this.leads.set(outer, leadOf(outer));
      const lead = this.leads.get(outer);
      if (lead) return lead;
      outer = parentOf(outer);
    }
    return '';
  }

  /** The control's siblings: all of them, or only those on its line. */
  private lineOf(control: Element, isOneLine: boolean): Line {
    const known = isOneLine ? this.lines : this.siblings;
    const empty = (): Line => ({ pieces: [], places: new Map(), lastBox: -1 });
    let line = empty();
    if (!known.has(control))
      eachChild(parentOf(control) ?? control, (child) => {
        if (isOneLine && endsLine(child)) {
          line = empty();
          return;
        }
        const piece = pieceOf(child);
        if (piece) line.places.set(piece, line.pieces.push(piece) - 1);
        if (piece instanceof Element && piece.matches(`${BOX},:has(${BOX})`)) line.lastBox = line.pieces.length - 1;
        known.set(child, line);
      });
    return known.get(control) ?? line;
  }
}

/** The outermost element that holds nothing but this box, such as its cell or the drawing of a switch. */
function wordlessWrapperOf(box: Element): Element {
  const outer = box.parentElement;
  const isAlone = outer && outer.childNodes.length <= MAX_WRAPPED_NODES && outer.querySelectorAll(CONTROL).length === 1;
  return isAlone && !outer.matches('form,body') && !hasWords(outer.textContent ?? '') ? wordlessWrapperOf(outer) : box;
}

/** The nearest words before an element, however deep it is wrapped, unless another control comes between. */
export function wordsBefore(element: Element): string {
  for (let node = element.previousSibling; node; node = node.previousSibling) {
    const piece = pieceOf(node);
    if (piece) return isText(piece) && piece.text.length <= MAX_CAPTION_CHARS ? piece.text : '';
  }
  const outer = element.parentElement;
  return outer && !outer.matches('form,body') ? wordsBefore(outer) : '';
}

function leadOf(box: Element): string {
  if (box.matches('label,table,tbody,tr')) return '';
  const pieces: Piece[] = [];
  for (let child = box.firstChild; child && pieces.length < 2; child = child.nextSibling) {
    // Neither another field's label nor a menu is a title.
    if (pieces.length === 0 && child instanceof Element && child.matches(`${NO_TITLE},:has(${NO_TITLE})`)) break;
    const piece = pieceOf(child);
    if (piece) pieces.push(piece);
  }
  const [lead, next] = pieces;
  // Words right before a control that has no others are its name, and say nothing of the rest.
  const first =
    next instanceof Element &&
    (next.matches(CONTROL) ? next : !hasWords(next.textContent ?? '') && next.querySelector(CONTROL));
  if (!isText(lead) || (first && !first.matches('[placeholder],[aria-label]'))) return '';
  return lead.text.length <= MAX_CAPTION_CHARS && !/[.!]$/.test(lead.text) ? lead.text : '';
}

const holdsNumbersOrMonths = ({ options }: HTMLSelectElement): boolean =>
  options.length === 12 || options.length === 13 || /^\d/.test(options[options.length - 1]?.text ?? '');

const isPart = (field: Element): boolean =>
  (field instanceof HTMLSelectElement && holdsNumbersOrMonths(field)) ||
  (field instanceof HTMLInputElement && field.maxLength > 0 && field.maxLength <= MAX_PART_CHARS);

/** Whether a field is a further box for the value that `previous` starts, with nothing but punctuation between them. */
export function continues(field: Element, previous: Element | undefined): boolean {
  if (!previous || !isPart(field) || !isPart(previous) || previous.getRootNode() !== field.getRootNode()) return false;
  if (labelsOf(field).length > 0 || field.matches('[aria-label],[aria-labelledby]')) return false;
  const between = new Range();
  between.setStartAfter(previous);
  between.setEndBefore(field);
  return !hasWords(between.toString()) && previous.closest('tr,form') === field.closest('tr,form');
}
