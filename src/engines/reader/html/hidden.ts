// Finds text that a person cannot see, as far as the markup and its own style sheets tell.
import { textWithin } from './tables.js';
import type { Element, Tree } from './tree.js';

const declaration = (pattern: string): RegExp =>
  new RegExp(`(?:^|[;\\s])(?:${pattern})\\s*(?:!\\s*important\\s*)?(?:;|$)`, 'i');

const MIN_VEILED_CHARS = 2000;
const MAX_VEILS = 3;

const HIDES = declaration(
  [
    'display\\s*:\\s*none',
    'visibility\\s*:\\s*(?:hidden|collapse)',
    '(?:left|top|right|text-indent|margin-left|margin-top)\\s*:\\s*-(?:\\d{4,}|999)[a-z]+',
    'clip\\s*:\\s*rect\\((?:\\s*[01](?:px)?[\\s,]*){4}\\)',
    'clip-path\\s*:\\s*inset\\((?:50|100)%\\)',
    'transform\\s*:\\s*scale\\(0\\)',
  ].join('|'),
);
const TRANSPARENT = declaration('opacity\\s*:\\s*(?:0|0?\\.0(?:[01]\\d*)?)');
const COLOURLESS = declaration('color\\s*:\\s*transparent');
const RELEVANT =
  /^\s*(?:-webkit-|max-)?(?:display|visib|opac|clip|color|background|font-size|left|top|right|text-indent|margin|trans|anim|will|overflow|height|width)/i;
const MAX_RULE_CHARS = 1000;
const ANIMATED = /animation|transition|transform|will-change/i;
const FLAT = declaration('(?:max-)?(?:height|width)\\s*:\\s*[01](?:px)?');
const CLIPS = declaration('overflow\\s*:\\s*hidden');
const TINY_FONT = declaration('font-size\\s*:\\s*(?:0(?:\\.0+)?[a-z%]*|1px)');
const SHOWS = /display\s*:\s*(?!\s|none)|visibility\s*:\s*visible|opacity\s*:\s*1/i;
const MAY_MATTER =
  /display|visib|opacity|clip|font-size\s*:\s*[01](?![.\d]*r?em|\d)|-\d{3}|overflow|color\s*:\s*(?:#fff|white|transp)/i;
const COLOUR = /(?:^|[;\s])color\s*:\s*([^;!]+)/i;
const BACKGROUND = /background(?:-color)?\s*:\s*([^;!]+)/i;
const SIMPLE_SELECTOR = /^(?:[a-z\d]*\.[\w-]+|[a-z\d]*#[\w-]+)$/i;
/** Class names that mean the same in every CSS framework, whose sheets are seldom in the page. */
const HIDING_CLASSES = ['hidden', 'd-none', 'sr-only', 'visually-hidden', 'visuallyhidden', 'screen-reader-text'];
const RESPONSIVE_CLASS = /(?:\b(?:sm|md|lg|xl):|\bd-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents)/;

function colourIn(style: string, property: RegExp): string | undefined {
  const value = property.exec(style)?.[1]?.replace(/\s/g, '').toLowerCase();
  if (value === 'white' || value === 'rgb(255,255,255)') return '#fff';
  if (value === 'black' || value === 'rgb(0,0,0)') return '#000';
  return value?.replace(/^#(.)\1(.)\2(.)\3$/, '#$1$2$3');
}

function blendsIn(style: string): boolean {
  const background = colourIn(style, BACKGROUND);
  return background !== undefined && background === colourIn(style, COLOUR);
}

function hides(style: string): boolean {
  // Text without a colour may show its background through the letters.
  if (COLOURLESS.test(style) && !/clip|stroke/.test(style)) return true;
  // What fades in on scrolling starts transparent, and is meant to be seen.
  if (HIDES.test(style) || (TRANSPARENT.test(style) && !ANIMATED.test(style))) return true;
  return FLAT.test(style) && CLIPS.test(style) && !ANIMATED.test(style);
}

function merged(earlier: string | undefined, style: string): string {
  const declarations = new Set(`${earlier ?? ''};${style}`.split(';').filter((declared) => RELEVANT.test(declared)));
  return [...declarations].join(';').slice(-MAX_RULE_CHARS);
}

/** The declarations that bear on visibility, by class (`.a`) or id (`#a`). What any rule shows again is left out. */
function rulesOf(sheets: readonly string[]): Map<string, string> {
  const rules = new Map(HIDING_CLASSES.map((name) => [`.${name}`, 'display:none']));
  const shown = new Set<string>();
  for (const sheet of sheets) {
    let depth = 0;
    for (const rule of sheet.replace(/\/\*[\s\S]*?(?:\*\/|$)/g, '').split('}')) {
      const parts = rule.split('{');
      depth = Math.max(0, depth + parts.length - 2);
      const style = parts.at(-1) ?? '';
      if (parts.length < 2 || !(MAY_MATTER.test(style) || blendsIn(style))) continue;
      const selectors = (parts.at(-2)?.split(';').at(-1) ?? '').split(',').map((selector) => selector.trim());
      for (const selector of selectors) {
        if (depth === 0 && SIMPLE_SELECTOR.test(selector) && (hides(style) || !SHOWS.test(style)))
          rules.set(selector, merged(rules.get(selector), style));
        else if (SHOWS.test(style) && !hides(style))
          for (const name of selector.slice(selector.lastIndexOf(' ') + 1).match(/[.#][\w-]+/g) ?? []) shown.add(name);
      }
    }
  }
  for (const name of shown) rules.delete(name);
  return rules;
}

function styleOf({ tag, attributes }: Element, rules: Map<string, string>): string {
  let style = attributes.style ?? '';
  if (style && SHOWS.test(style)) return style;
  const add = (selector: string): void => {
    const rule = rules.get(selector) ?? rules.get(tag + selector);
    if (rule) style = `${rule};${style}`;
  };
  if (attributes.id) add(`#${attributes.id}`);
  if (attributes.class) for (const name of attributes.class.split(' ')) add(`.${name}`);
  return style && RESPONSIVE_CLASS.test(attributes.class ?? '') ? (attributes.style ?? '') : style;
}

/** The colour behind an element, where inline styles settle it. */
function backgroundOf(element: Element | undefined, isUnstyled: boolean): string | undefined {
  if (!element) return isUnstyled ? '#fff' : undefined;
  const { style = '', bgcolor, class: classes } = element.attributes;
  const own = colourIn(style, BACKGROUND) ?? bgcolor;
  return own ?? backgroundOf(element.parent, isUnstyled && !classes);
}

const charsIn = (node: Element | string): number =>
  typeof node === 'string' ? node.trim().length : node.children.reduce((sum, child) => sum + charsIn(child), 0);

function isHidden(element: Element, style: string, isUnstyled: boolean): boolean {
  const { tag, attributes } = element;
  // A page that hides all of itself shows it once its scripts have loaded.
  if (tag === 'html' || tag === 'body') return false;
  if ('hidden' in attributes) return attributes.hidden !== 'until-found' && !isStreamedPart(element);
  if (tag === 'dialog' && !('open' in attributes)) return true;
  if (!style) return false;
  // A zero size on a wrapper only closes the gaps between children, which set their own.
  if (hides(style) || (TINY_FONT.test(style) && !element.children.some(setsOwnStyle))) return true;
  const colour = colourIn(style, COLOUR);
  return colour !== undefined && colour === (colourIn(style, BACKGROUND) ?? backgroundOf(element.parent, isUnstyled));
}

const setsOwnStyle = (node: Element | string): boolean =>
  typeof node !== 'string' && Boolean(node.attributes.class ?? node.attributes.style);

/** React streams a page as hidden parts, each of which an inline script moves into place. */
const isStreamedPart = ({ attributes }: Element): boolean => /^S:[\da-f]+$/.test(attributes.id ?? '');

/**
 * Takes hidden elements out of the tree. One that holds most of a scripted page, or all of any, stays, and is returned:
 * it is the page itself, which its scripts reveal.
 */
export function removeHidden(tree: Tree): Element | undefined {
  const rules = rulesOf(tree.styles);
  const isUnstyled =
    tree.sheets.length === 0 && !tree.styles.some((sheet) => /background[^;}]{0,20}:(?!\s*(?:#fff|white))/.test(sheet));
  const removed: { element: Element; index: number; chars: number }[] = [];
  const prune = ({ children }: Element): void => {
    for (let index = 0; index < children.length; index++) {
      const element = children[index] as Element | string;
      if (typeof element === 'string' || element.children.length === 0) continue;
      if (isHidden(element, styleOf(element, rules), isUnstyled)) {
        removed.push({ element, index, chars: charsIn(element) });
        children[index] = '';
      } else prune(element);
    }
  };
  prune(tree.root);
  tree.hiddenText = removed.map(({ element }) => textWithin(element)).join('\n');
  let veiled: Element | undefined;
  // A veil may lie under another.
  for (let layer = 0; layer < MAX_VEILS; layer++) {
    const [largest] = removed.splice(0).sort((a, b) => b.chars - a.chars);
    if (!largest || largest.chars < MIN_VEILED_CHARS) break;
    const shown = charsIn(tree.root);
    if (shown > (tree.hasScripts ? largest.chars : 0)) break;
    (largest.element.parent as Element).children[largest.index] = largest.element;
    veiled ??= largest.element;
    // Whatever lifts a rule for this element lifts it for those within.
    for (const name of largest.element.attributes.class?.split(' ') ?? []) rules.delete(`.${name}`);
    prune(largest.element);
  }
  return veiled;
}

/** What a page offers in place of scripts is its text only if it has little other. */
export function settleNoscript(root: Element, fallbacks: readonly Element[]): void {
  const offered = fallbacks.reduce((sum, element) => sum + charsIn(element), 0);
  if (offered > 300 && offered * 2 > charsIn(root)) return;
  for (const element of fallbacks) element.children = [];
}
