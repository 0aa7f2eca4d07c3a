import type { PageScan } from '../page-types.js';
import { Columns } from './columns.js';
import { figureText, isFigure } from './figures.js';
import { HAS_WORD, Lines } from './lines.js';
import {
  FIELD_ROLES,
  isSecretField,
  isUsableThoughHidden,
  liveValue,
  nameOf,
  optionText,
  roleOf,
  stateOf,
} from './names.js';
import { regionOf } from './regions.js';
import { shared } from './registry.js';
import { Runs } from './runs.js';
import { eachChild, FRAME_TAGS } from './tree.js';
import { conceals, foldsText, hidesOwnText, isDisplayed, scrollsInside, squeeze, UNRENDERED } from './visibility.js';

const MAX_ELEMENTS = 200_000;
const MAX_CHARS = 4_000_000;
const MAX_DEPTH = 600;
const MAX_NAME_CHARS = 150;
const LISTS = new Set(['ul', 'ol', 'table', 'tbody']);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);
const INNER_CONTROLS = 'a[href],button,input,select,textarea,[role=treeitem],[role=option],[role=menuitem]';

/** An element with what has been read of it: each read crosses into the browser's engine, and that is most of a scan's time. */
interface Met {
  element: Element;
  tag: string;
  statedRole: string | null;
  style: CSSStyleDeclaration;
  display: string;
}

/** What an element takes from those around it. */
interface Setting {
  depth: number;
  inPointer?: boolean;
  /** Its list listens for the clicks on it. */
  isDelegated?: boolean;
  /** Its words name a control. */
  inLabel?: boolean;
  isFolded?: boolean;
  isStruck?: boolean;
}

const shortened = (name: string): string =>
  name.length > MAX_NAME_CHARS ? `${name.slice(0, MAX_NAME_CHARS / 2)}…` : name;

function levelOf({ element, tag, statedRole }: Met): string | undefined {
  if (/^h[1-6]$/.test(tag)) return tag;
  return statedRole === 'heading' ? `h${element.getAttribute('aria-level') ?? 2}` : undefined;
}

/** A row of a table that lays out the page holds whole sections, and is no line. */
const isRow = ({ element, display, statedRole }: Met): boolean =>
  (display === 'table-row' || statedRole === 'row') && !element.querySelector('table,h1,h2,h3,ul,form,p+p');

function namesControl({ element, tag }: Met): boolean {
  const control = tag === 'label' ? (element as HTMLLabelElement).control : null;
  return (
    control !== null &&
    !control.hasAttribute('aria-label') &&
    (control.checkVisibility() || isUsableThoughHidden(control))
  );
}

/** One walk over the rendered tree, which makes a line of each block of text and an item of each control. */
class Scanner {
  readonly lines: Lines;
  hidden = 0;
  unreadRows = 0;
  isCut = false;
  private readonly columns = new Columns();
  private elements = 0;
  private chars = 0;

  constructor(
    root: Element,
    private readonly isBrief: boolean,
  ) {
    this.lines = new Lines(root);
    if (isDisplayed(root, getComputedStyle(root))) this.visit(root, { depth: 0 });
    this.lines.end();
  }

  private addText(text: string, keepsLines: boolean, isStruck = false): void {
    this.chars += text.length;
    if (this.chars > MAX_CHARS) this.isCut = true;
    const kept = this.isCut ? text.slice(0, Math.max(0, MAX_CHARS - this.chars + text.length)) : text;
    for (const [index, part] of (keepsLines ? kept.split('\n') : [kept]).entries()) {
      if (index > 0) this.lines.break();
      this.lines.addWords(isStruck ? part.replace(/\S(?:.*\S)?/s, '~~$&~~') : part);
    }
  }

  private addControl(element: Element, role: string, name: string): void {
    const item = this.lines.addControl(element, role, name);
    this.chars += name.length;
    // A field that the page has emptied has nothing left to give away.
    if (shared.concealed.has(element) && !(FIELD_ROLES.has(role) && liveValue(element) === '')) {
      item.state = 'from memory';
      if (!FIELD_ROLES.has(role)) item.text = '';
      return;
    }
    item.state = stateOf(element, role) || undefined;
    if (FIELD_ROLES.has(role) && !isSecretField(element)) item.value = liveValue(element).slice(0, MAX_CHARS >> 4);
    if (element instanceof HTMLSelectElement)
      item.options = [...element.options].filter((option) => !option.hidden).map(optionText);
    const href = role === 'link' ? (element.getAttribute('href') ?? '') : '';
    // A click on a mail or phone link shows nothing, so its address is what there is to see.
    const address = /^(?:mailto|tel):([^?]+)/.exec(href)?.[1];
    if (href && (name === '' || (address && !name.includes(address)))) item.href = href.slice(0, MAX_NAME_CHARS);
  }

  private passOver(): void {
    this.unreadRows++;
    const last = this.lines.items.at(-1);
    if (last) last.precedesGap = true;
  }

  private visit(element: Element, setting: Setting): void {
    const tag = element.localName;
    if (UNRENDERED.has(tag) || this.isCut) return;
    if (++this.elements > MAX_ELEMENTS || setting.depth > MAX_DEPTH) {
      this.isCut = true;
      return;
    }
    const style = getComputedStyle(element);
    const { display } = style;
    const statedRole = element.getAttribute('role');
    const role = roleOf(element, statedRole);
    // The walk enters only what is displayed, so `display` decides, but for what an ancestor folds away.
    const isLaidOut =
      display !== 'none' && ((!setting.isFolded && !(element instanceof SVGElement)) || isDisplayed(element, style));
    if (!isLaidOut || conceals(element, style, display) || (role && style.visibility !== 'visible')) {
      if (role && isUsableThoughHidden(element)) this.addControl(element, role, nameOf(element, role));
      else if (HAS_WORD.test(element.textContent ?? '')) this.hidden++;
      return;
    }
    const { lines } = this;
    const { region, block } = lines;
    const isCell = display === 'table-cell' || (statedRole !== null && CELL_ROLES.has(statedRole));
    const isBlock = tag === 'br' || !(isCell || display.startsWith('inline') || display === 'contents');
    if (isBlock) {
      lines.break();
      if (lines.joining === 0 && tag !== 'br') lines.block = element;
      lines.region = regionOf(element, statedRole ?? tag, style, region);
    } else if (isCell) lines.text += lines.joining > 0 ? this.columns.barsBefore(element) : ' ';
    else if (display !== 'inline') lines.text += ' ';
    else if (tag === 'sup' && /\d$/.test(lines.text) && /^[-−\d]/.test(element.textContent ?? '')) lines.text += '^';

    const met = { element, tag, statedRole, style, display };
    if (FRAME_TAGS.includes(tag)) this.visitFrame(met);
    else if (role) this.visitControl(met, role, setting);
    else this.visitContainer(met, setting);

    if (isBlock || (isCell && lines.joining === 0)) lines.break();
    lines.region = region;
    lines.block = block;
  }

  private visitFrame({ element, style }: Met): void {
    if (element.clientWidth < 4 || element.clientHeight < 4 || style.visibility !== 'visible') return;
    const item = this.lines.addFrame(
      element,
      element.getAttribute('title') ?? element.getAttribute('aria-label') ?? '',
    );
    if (element.getAttribute('loading') === 'lazy') item.state = 'loads when scrolled to';
  }

  private visitControl(met: Met, role: string, setting: Setting): void {
    const { element, style } = met;
    const isLeaf = element.firstElementChild === null;
    const isPlainLink = role === 'link' && isLeaf && !element.matches('[aria-label],[aria-labelledby]');
    const name =
      (isPlainLink && !hidesOwnText(element, style) && squeeze(element.textContent ?? '')) || nameOf(element, role);
    const isField = FIELD_ROLES.has(role);
    const holdsMore =
      !isLeaf && !(element as HTMLElement).isContentEditable && element.querySelector(INNER_CONTROLS) !== null;
    const isLong = !isField && name.length > MAX_NAME_CHARS;
    this.addControl(element, role, isField ? name : shortened(name));
    if (shared.concealed.has(element)) return;
    if (holdsMore || isLong) this.visitChildren(met, { ...setting, inPointer: true, isDelegated: false });
    else if (!isField && !(element instanceof HTMLInputElement))
      this.lines.text += role === 'link' ? name : ` ${name} `;
  }

  private visitContainer(met: Met, setting: Setting): void {
    const { lines } = this;
    const { element, tag, style, display } = met;
    const isRoot = tag === 'body' || tag === 'html';
    const isPointer = style.cursor === 'pointer';
    const listens = !isRoot && (setting.isDelegated === true || shared.listening.has(element));
    const inLabel = setting.inLabel || namesControl(met);
    const level = lines.joining === 0 ? levelOf(met) : undefined;
    if (!isRoot && display !== 'inline' && scrollsInside(element, style)) {
      this.addControl(element, 'scrollable', squeeze(element.getAttribute('aria-label') ?? element.id));
      lines.break();
    }
    if (level) lines.end();
    const { controlCount, hasOwnWords } = lines;
    const itemCount = lines.items.length;
    const startsRow = isRow(met);
    if (startsRow) this.columns.startRow(element);
    const joins = Number(level !== undefined || startsRow);
    lines.joining += joins;
    if (!isFigure(element, tag, met.statedRole))
      this.visitChildren(met, { ...setting, inLabel, inPointer: isPointer, isDelegated: listens && LISTS.has(tag) });
    else if (!inLabel && style.visibility === 'visible')
      this.addText(` ${figureText(element, tag, met.statedRole)} `, false);
    lines.joining -= joins;

    const isClickable = !isRoot && !inLabel && (listens || (isPointer && !setting.inPointer)) && !LISTS.has(tag);
    if (isClickable && style.visibility === 'visible') {
      const isLeaf = lines.controlCount === controlCount;
      const name = isLeaf || (isPointer && listens) ? nameOf(element) : '';
      const isShort = name.length <= MAX_NAME_CHARS;
      if (isLeaf && isShort && !level && lines.items.length === itemCount) lines.hasOwnWords = hasOwnWords;
      const isWorthALine = isLeaf ? (isShort ? name !== '' || listens : isPointer) : name !== '';
      if (isWorthALine && element.getClientRects().length > 0) this.addControl(element, 'clickable', shortened(name));
    }
    if (level) lines.end(element, level);
  }

  private visitChildren({ element, style, display }: Met, setting: Setting): void {
    const { lines } = this;
    const folds = display !== 'inline' && foldsText(element, style);
    const isStruck = setting.isStruck || style.textDecorationLine.includes('line-through');
    const inner = { ...setting, depth: setting.depth + 1, isFolded: setting.isFolded || folds, isStruck };
    const runs = new Runs();
    let isHidden: boolean | undefined;
    eachChild(element, (child) => {
      const { nodeType } = child;
      if (nodeType === Node.ELEMENT_NODE) {
        const far = Number(lines.joining === 0 && runs.isFar(child as Element));
        if (far && this.isBrief) return this.passOver();
        lines.far += far;
        this.visit(child as Element, inner);
        lines.far -= far;
      }
      if (nodeType !== Node.TEXT_NODE || setting.inLabel || this.isCut) return;
      const { data } = child as Text;
      const isBlank = data.trim() === '';
      // Only a line with something on it can be broken, and most blanks lie between blocks.
      if (isBlank && lines.text === '') return;
      if (!isBlank && isHidden === undefined) {
        isHidden = folds || hidesOwnText(element, style);
        if (isHidden) this.hidden++;
      }
      if (!isHidden) this.addText(data, data.includes('\n') && style.whiteSpaceCollapse !== 'collapse', isStruck);
    });
  }
}

/** A brief scan passes over the far rows of long lists, and counts them. */
export function scan(root: Element | null, isBrief: boolean): PageScan {
  const { lines, hidden = 0, unreadRows = 0, isCut = false } = root ? new Scanner(root, isBrief) : {};
  return { title: document.title, items: lines?.items ?? [], hidden, unreadRows, isCut };
}
