import type { PageItem, PageScan, Region } from '../page-types.js';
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
import { idOf, shared } from './registry.js';
import { eachChild } from './tree.js';
import { conceals, foldsText, hidesOwnText, isDisplayed, squeeze, UNRENDERED, visibleText } from './visibility.js';

const MAX_ELEMENTS = 200_000;
const MAX_CHARS = 4_000_000;
const MAX_DEPTH = 600;
const MAX_NAME_CHARS = 150;
const OPAQUE = new Set(['video', 'audio', 'canvas', 'object', 'embed']);
const LISTS = new Set(['ul', 'ol', 'table', 'tbody']);
const HAS_WORD = /[\p{L}\p{N}]/u;

function regionOf(element: Element, tag: string, style: CSSStyleDeclaration, outer: Region): Region {
  if (outer === 'dialog') return outer;
  const role = element.getAttribute('role') ?? tag;
  if (role === 'dialog' || role === 'alertdialog') return 'dialog';
  if (role === 'main' || (role === 'article' && outer === 'body')) return 'main';
  if (role === 'contentinfo' || role === 'footer') return outer === 'main' ? 'body' : 'footer';
  if (outer === 'footer') return outer;
  if (/^(?:nav|navigation|aside|complementary|banner|menubar)$/.test(role) || (role === 'header' && outer !== 'main'))
    return 'chrome';
  if (style.position === 'fixed' && element !== document.body) {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    const isOverMiddle =
      left < innerWidth / 2 && right > innerWidth / 2 && top < innerHeight / 2 && bottom > innerHeight / 2;
    if (isOverMiddle && Number(style.zIndex) > 0 && !element.querySelector('main')) return 'dialog';
  }
  return outer;
}

export const scrollsInside = (element: Element, style: CSSStyleDeclaration): boolean =>
  /auto|scroll/.test(style.overflowY) && element.scrollHeight > element.clientHeight + 4 && element.clientHeight > 20;

/** One walk over the rendered tree, which makes a line of each block of text and an item of each control. */
class Scanner {
  readonly items: PageItem[] = [];
  hidden = 0;
  isCut = false;
  private elements = 0;
  private chars = 0;
  private controlCount = 0;
  private region: Region = 'body';
  private block: Element;
  private line = '';
  /** Whether the line has words beside the names of its controls. */
  private hasOwnWords = false;
  private controls: PageItem[] = [];
  /** Above zero inside a table row or a heading, which stay on one line, and inside a label, whose words name its control. */
  private joining = 0;
  private labelling = 0;
  private folding = 0;

  constructor(root: Element) {
    this.block = root;
    if (isDisplayed(root, getComputedStyle(root))) this.visit(root, 0, false, false);
    this.endLine();
  }

  private endLine(heading?: Element, role?: string): void {
    if (this.line === '' && this.controls.length === 0) return;
    const text = squeeze(this.line).replace(/^(?:\| ?)+|(?: ?\|)+$/g, '');
    const isShown = text !== '' && (heading !== undefined || this.hasOwnWords || this.controls.length === 0);
    if (isShown)
      this.items.push({
        kind: heading ? 'heading' : 'text',
        id: idOf(heading ?? this.block),
        text,
        region: this.region,
        role,
      });
    for (const control of this.controls) {
      if (isShown) control.isInline = true;
      this.items.push(control);
    }
    this.line = '';
    this.hasOwnWords = false;
    this.controls = [];
  }

  private breakLine(): void {
    if (this.joining > 0) this.line += ' ';
    else this.endLine();
  }

  private addText(text: string, keepsLines: boolean): void {
    this.chars += text.length;
    if (this.chars > MAX_CHARS) this.isCut = true;
    const kept = this.isCut ? text.slice(0, Math.max(0, MAX_CHARS - this.chars + text.length)) : text;
    for (const [index, part] of (keepsLines ? kept.split('\n') : [kept]).entries()) {
      if (index > 0) this.breakLine();
      this.line += part;
      this.hasOwnWords ||= HAS_WORD.test(part);
    }
  }

  private addControl(element: Element, role: string, name: string): PageItem {
    const item: PageItem = { kind: 'control', id: idOf(element), text: name, region: this.region, role };
    const state = stateOf(element, role);
    if (state) item.state = state;
    if (FIELD_ROLES.has(role) && !isSecretField(element)) item.value = liveValue(element).slice(0, MAX_CHARS >> 4);
    if (element instanceof HTMLSelectElement)
      item.options = [...element.options].filter((option) => !option.hidden).map(optionText);
    if (role === 'link' && name === '') item.href = element.getAttribute('href')?.slice(0, MAX_NAME_CHARS);
    this.controls.push(item);
    this.controlCount++;
    this.chars += name.length;
    return item;
  }

  private visit(element: Element, depth: number, inPointer: boolean, isDelegated: boolean): void {
    const tag = element.localName;
    if (UNRENDERED.has(tag) || this.isCut) return;
    if (++this.elements > MAX_ELEMENTS || depth > MAX_DEPTH) {
      this.isCut = true;
      return;
    }
    const style = getComputedStyle(element);
    const role = roleOf(element);
    const { display } = style;
    // The walk enters only what is displayed, so `display` decides, but for what an ancestor folds away.
    const isLaidOut =
      display !== 'none' && ((this.folding === 0 && !(element instanceof SVGElement)) || isDisplayed(element, style));
    if (!isLaidOut || conceals(element, style) || (role && style.visibility !== 'visible')) {
      if (role && isUsableThoughHidden(element)) this.addControl(element, role, nameOf(element, role));
      else if (HAS_WORD.test(element.textContent ?? '')) this.hidden++;
      return;
    }
    const isCell = display === 'table-cell';
    const isBlock = tag === 'br' || !(isCell || display.startsWith('inline') || display === 'contents');
    const { region, block } = this;
    if (isBlock) {
      this.breakLine();
      if (this.joining === 0 && tag !== 'br') this.block = element;
      this.region = regionOf(element, tag, style, region);
    } else if (isCell) this.line += this.joining > 0 ? ' | ' : ' ';
    else if (display !== 'inline') this.line += ' ';

    if (tag === 'iframe' || tag === 'frame') this.visitFrame(element, style);
    else if (role) this.visitControl(element, role, style, depth);
    else if (!OPAQUE.has(tag)) this.visitContainer(element, style, depth, inPointer, isDelegated);

    if (isBlock || (isCell && this.joining === 0)) this.breakLine();
    this.region = region;
    this.block = block;
  }

  private visitFrame(element: Element, style: CSSStyleDeclaration): void {
    if (element.clientWidth < 4 || element.clientHeight < 4 || style.visibility !== 'visible') return;
    this.endLine();
    const text = element.getAttribute('title') ?? element.getAttribute('aria-label') ?? '';
    this.items.push({ kind: 'frame', id: idOf(element), text, region: this.region, role: 'frame' });
    this.controlCount++;
  }

  private visitControl(element: Element, role: string, style: CSSStyleDeclaration, depth: number): void {
    const isPlainLink = role === 'link' && element.firstElementChild === null && element.attributes.length === 1;
    const name =
      (isPlainLink && !hidesOwnText(element, style) && squeeze(element.textContent ?? '')) || nameOf(element, role);
    const isField = FIELD_ROLES.has(role);
    const holdsMore =
      element.firstElementChild !== null &&
      !(element as HTMLElement).isContentEditable &&
      element.querySelector('a[href],button,input,select,textarea,[role=treeitem],[role=option],[role=menuitem]') !==
        null;
    const isLong = !isField && name.length > MAX_NAME_CHARS;
    this.addControl(element, role, isLong ? `${name.slice(0, MAX_NAME_CHARS / 2)}…` : name);
    if (holdsMore || isLong) this.visitChildren(element, style, depth, true, false);
    else if (!isField && !(element instanceof HTMLInputElement)) this.line += role === 'link' ? name : ` ${name} `;
  }

  private visitContainer(
    element: Element,
    style: CSSStyleDeclaration,
    depth: number,
    inPointer: boolean,
    isDelegated: boolean,
  ): void {
    const tag = element.localName;
    const isRoot = tag === 'body' || tag === 'html';
    const isPointer = style.cursor === 'pointer';
    const listens = !isRoot && (isDelegated || shared.listening.has(element));
    const labelled = tag === 'label' ? (element as HTMLLabelElement).control : null;
    const isNamingLabel =
      labelled !== null &&
      !labelled.hasAttribute('aria-label') &&
      (labelled.checkVisibility() || isUsableThoughHidden(labelled));
    const isClickable = !isRoot && !isNamingLabel && this.labelling === 0 && (listens || (isPointer && !inPointer));
    const level = /^h[1-6]$/.test(tag)
      ? tag
      : element.getAttribute('role') === 'heading'
        ? `h${element.getAttribute('aria-level') ?? 2}`
        : '';
    const isHeading = level !== '' && this.joining === 0;
    // A row of a table that lays out the page holds whole sections, and is no line.
    const isRow = style.display === 'table-row' && !element.querySelector('table,h1,h2,h3,ul,form,p+p');
    if (!isRoot && scrollsInside(element, style)) {
      this.addControl(element, 'scrollable', squeeze(element.getAttribute('aria-label') ?? element.id));
      this.breakLine();
    }
    if (isHeading) this.endLine();
    const before = {
      items: this.items.length,
      controls: this.controlCount,
      chars: this.chars,
      line: this.line,
      hasOwnWords: this.hasOwnWords,
    };
    const joins = Number(isHeading || isRow);
    this.joining += joins;
    this.labelling += Number(isNamingLabel);
    this.visitChildren(element, style, depth, isPointer, listens && LISTS.has(tag));
    this.joining -= joins;
    this.labelling -= Number(isNamingLabel);

    if (isClickable && !LISTS.has(tag) && style.visibility === 'visible') {
      const isLeaf = this.controlCount === before.controls;
      const name = isLeaf || (isPointer && listens) ? nameOf(element) : '';
      const isShort = name.length <= MAX_NAME_CHARS;
      if (isLeaf && isShort && !isHeading && this.items.length === before.items) this.hasOwnWords = before.hasOwnWords;
      const isWorthALine = isLeaf ? (isShort ? name !== '' || listens : isPointer) : name !== '';
      if (isWorthALine && element.getClientRects().length > 0)
        this.addControl(element, 'clickable', isShort ? name : `${name.slice(0, MAX_NAME_CHARS / 2)}…`);
    }
    if (isHeading) this.endLine(element, level);
  }

  private visitChildren(
    element: Element,
    style: CSSStyleDeclaration,
    depth: number,
    inPointer: boolean,
    isDelegated: boolean,
  ): void {
    let isHidden: boolean | undefined;
    const folds = Number(foldsText(element, style));
    this.folding += folds;
    eachChild(element, (child) => {
      if (child.nodeType === Node.ELEMENT_NODE) return this.visit(child as Element, depth + 1, inPointer, isDelegated);
      if (child.nodeType !== Node.TEXT_NODE || this.labelling > 0 || this.isCut) return;
      const { data } = child as Text;
      if (data.trim() === '' && !data.includes('\n')) {
        this.line += ' ';
        return;
      }
      if (isHidden === undefined && data.trim() !== '') {
        isHidden = folds > 0 || hidesOwnText(element, style);
        if (isHidden) this.hidden++;
      }
      if (!isHidden) this.addText(data, data.includes('\n') && style.whiteSpaceCollapse !== 'collapse');
    });
    this.folding -= folds;
  }
}

export function scan(root: Element | null): PageScan {
  const { items, hidden, isCut } = root ? new Scanner(root) : { items: [], hidden: 0, isCut: false };
  return { title: document.title, items, hidden, isCut };
}

export const describe = (element: Element): string => {
  const text = visibleText(element, 80);
  const tag = `<${element.localName}${element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : ''}>`;
  return text ? `${tag} ${JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text)}` : tag;
};
