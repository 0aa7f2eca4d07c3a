import { Parser } from 'htmlparser2';
import { ToolError } from '../../../core/errors.js';
import { matchesScreen } from './css.js';

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  parent: Element | undefined;
  /** The element before it in the markup, seen or not. */
  previous: Element | undefined;
  children: (Element | string)[];
  depth: number;
  /** The blocks that it holds, as a range of the page's. Set by `toBlocks`. */
  from: number;
  to: number;
  /** The images that it holds. Set by `toBlocks`. */
  images: number;
}

/** A page's elements, and what it says of itself outside its text. */
export interface Tree {
  root: Element;
  title: string;
  base: string | undefined;
  /** By `name` or `property`, in lower case. */
  meta: Map<string, string>;
  /** The text of style sheets and of JSON-LD scripts. */
  styles: string[];
  linkedData: string[];
  /** What `removeHidden` took out. */
  hiddenText: string;
  /** Scripts, images and the like. They stay in the tree, empty, until selectors have counted them. */
  opaque: Set<Element>;
  /** The names in each different `class` attribute. */
  classLists: Map<string | undefined, string[]>;
  /** Every class and id. */
  names: Set<string | undefined>;
  hasScripts: boolean;
  /** The addresses of linked style sheets, as written. */
  sheets: string[];
  hasPasswordField: boolean;
}

/** Elements whose contents are no part of a page's text. */
const OPAQUE = new Set(
  'script style title template svg iframe object canvas audio video select datalist textarea noembed noframes annotation rp'.split(
    ' ',
  ),
);
/** Deeper elements become siblings, as in browsers, so that walking the tree cannot overflow the stack. */
const MAX_DEPTH = 400;
const MAX_OPEN_ELEMENTS = 5000;
const MAX_ELEMENTS = 500_000;

/** Often left unclosed, which does no harm in a browser that runs scripts but would swallow the rest of the page here. */
const TRACKING_FRAME = /<noscript>\s*<iframe\b[^<]*<\/noscript>/g;

function newElement(tag: string, attributes: Record<string, string>, parent?: Element): Element {
  const previous = parent?.children.findLast((child) => typeof child !== 'string');
  const depth = parent ? parent.depth + 1 : 0;
  return { tag, attributes, parent, previous, children: [], depth, from: 0, to: 0, images: 0 };
}

export function tooComplex(what: string): ToolError {
  return new ToolError('too_large', `The page has ${what}.`, 'Look for a smaller page with the same content.');
}

const isForScreens = ({ media }: Record<string, string>): boolean => matchesScreen(media) === true;

function noteNames({ names, classLists }: Tree, { id, class: written }: Record<string, string>): void {
  if (id) names.add(id);
  if (classLists.has(written)) return;
  const list = written?.match(/\S+/g) ?? [];
  classLists.set(written, list);
  for (const name of list) names.add(name);
}

function noteTag(tree: Tree, tag: string, attributes: Record<string, string>): void {
  if (tag === 'meta') {
    const name = attributes.property ?? attributes.name;
    if (name && attributes.content) tree.meta.set(name.toLowerCase(), attributes.content);
  } else if (tag === 'base') tree.base ??= attributes.href;
  else if (tag === 'script') tree.hasScripts ||= !attributes.type?.includes('json');
  else if (tag === 'link' && attributes.rel === 'canonical') tree.meta.set('canonical', attributes.href ?? '');
  else if (tag === 'link' && /^(?:preload )?stylesheet/i.test(attributes.rel ?? '') && isForScreens(attributes))
    tree.sheets.push(attributes.href ?? '');
  else if (tag === 'input') tree.hasPasswordField ||= attributes.type === 'password';
}

function noteOpaque(tree: Tree, { tag, attributes, parent }: Element, text: string): void {
  if (tag === 'title') tree.title ||= text;
  else if (tag === 'script') tree.linkedData.push(text);
  else if (parent?.tag !== 'noscript' && isForScreens(attributes)) tree.styles.push(text);
}

/** Raised digits that follow a number would otherwise join it: 10³ is not 103, and 1887² is not 18872. */
function raised(text: string, { tag, parent }: Element): string {
  const before = tag === 'sup' && parent?.children.at(-2);
  if (typeof before !== 'string' || !/\d/.test(before.at(-1) ?? '') || !/^\d+$/.test(text)) return text;
  return text.replace(/\d/g, (digit) => '⁰¹²³⁴⁵⁶⁷⁸⁹'.charAt(Number(digit)));
}

export function parseTree(html: string): Tree {
  const root = newElement('', {});
  const tree: Tree = {
    root,
    title: '',
    base: undefined,
    meta: new Map(),
    styles: [],
    linkedData: [],
    hiddenText: '',
    opaque: new Set(),
    classLists: new Map(),
    names: new Set(),
    hasScripts: false,
    sheets: [],
    hasPasswordField: false,
  };
  const open: Element[] = [];
  let current = root;
  let count = 0;
  let opaque: { element: Element; openTags: number; text: string | undefined } | undefined;

  const parser = new Parser({
    onopentag(tag, attributes) {
      if (++count > MAX_ELEMENTS) throw tooComplex(`over ${MAX_ELEMENTS} elements`);
      if (open.length + (opaque?.openTags ?? 0) > MAX_OPEN_ELEMENTS)
        throw tooComplex(`elements nested over ${MAX_OPEN_ELEMENTS} deep`);
      if (opaque) return void opaque.openTags++;
      noteTag(tree, tag, attributes);
      noteNames(tree, attributes);
      const parent = current.depth < MAX_DEPTH ? current : (current.parent ?? root);
      const element = newElement(tag, attributes, parent);
      parent.children.push(element);
      if (OPAQUE.has(tag) && !(tag === 'template' && 'shadowrootmode' in attributes)) {
        const isWanted = tag === 'title' || tag === 'style' || attributes.type === 'application/ld+json';
        opaque = { element, openTags: 1, text: isWanted ? '' : undefined };
        tree.opaque.add(element);
        return;
      }
      open.push(element);
      current = element;
    },
    ontext(text) {
      if (opaque) {
        if (opaque.text !== undefined) opaque.text += text;
        return;
      }
      const last = current.children.length - 1;
      if (last >= 0 && typeof current.children[last] === 'string') current.children[last] += text;
      else current.children.push(raised(text, current));
    },
    onclosetag() {
      if (!opaque) {
        open.pop();
        current = open.at(-1) ?? root;
      } else if (--opaque.openTags === 0) {
        if (opaque.text) noteOpaque(tree, opaque.element, opaque.text);
        opaque = undefined;
      }
    },
  });
  parser.end(html.replace(TRACKING_FRAME, ''));
  return tree;
}

export const childElements = (element: Element): Element[] =>
  element.children.filter((child) => typeof child !== 'string');

/** The nearest of an element and its ancestors that passes `test`. */
export function closest(element: Element | undefined, test: (element: Element) => boolean): Element | undefined {
  let candidate = element;
  while (candidate && !test(candidate)) candidate = candidate.parent;
  return candidate;
}

/** The elements under `root` that pass `test`, in page order, without looking inside those. */
export function findAll(root: Element, test: (element: Element) => boolean, found: Element[] = []): Element[] {
  for (const child of root.children) {
    if (typeof child === 'string') continue;
    if (test(child)) found.push(child);
    else findAll(child, test, found);
  }
  return found;
}

export function removeAll(elements: ReadonlySet<Element>): void {
  for (const parent of new Set(Array.from(elements, (element) => element.parent as Element)))
    parent.children = parent.children.filter((child) => typeof child === 'string' || !elements.has(child));
}

export function commonAncestor(first: Element, second: Element): Element {
  let [a, b] = [first, second];
  while (a !== b) {
    if (a.depth >= b.depth) a = a.parent as Element;
    else b = b.parent as Element;
  }
  return a;
}
