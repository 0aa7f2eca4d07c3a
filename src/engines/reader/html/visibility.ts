// Whether a person can see an element, as far as the markup and the style sheets tell.
import { Cascade } from './cascade.js';
import { rulesOf, type StyleRule } from './css.js';
import { type Match, Selectors } from './selectors.js';
import type { Element, Tree } from './tree.js';

/** Class names that mean the same in every CSS framework, whose sheets are seldom in the page. */
const FRAMEWORKS = `
  .hidden, .d-none, .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text { display: none }`;
const RESPONSIVE_CLASS = /(?:\b(?:sm|md|lg|xl):|\bd-(?:sm|md|lg|xl)-)(?:block|flex|grid|inline|table|contents)/;

const BACKGROUND = 'background(?:-color|-image)?';
const OWN_COLOUR = /(?<![\w-])color\s*:([^;!]+)/i;
const OWN_BACKGROUND = /background(?:-color)?\s*:([^;!]+)/i;

type Style = (property: string) => string;

interface Check {
  hiding: RegExp;
  confirm?(style: Style, element: Element): boolean;
}

/** What fades or slides in starts unseen, and is meant to be seen. */
const isAnimated = (style: Style): boolean =>
  !/^(?:none|)$/.test(style('(?:-webkit-)?(?:animation|transition|transform|will-change)[\\w-]*'));

const setsOwnStyle = (node: Element | string): boolean =>
  typeof node !== 'string' && Boolean(node.attributes.class ?? node.attributes.style);

/** A box of no height may get one from its padding, as frames for videos do. */
const clipsAll = (style: Style): boolean =>
  /hidden|clip/.test(style('overflow(?:-[xy])?')) && !style('padding[\\w-]*').includes('%') && !isAnimated(style);

const FAR_OFF = String.raw`-(?:\d{4,}|999)[a-z]+`;

/** The properties that can hide, the values with which they do, and what else must hold. */
const HIDINGS: [properties: string, values: string, confirm?: Check['confirm']][] = [
  ['display', 'none'],
  ['visibility content-visibility', 'hidden|collapse'],
  ['left top right text-indent margin-left margin-top', FAR_OFF],
  ['clip', String.raw`rect\((?:\s*[01](?:px)?[\s,]*){4}\)`],
  ['clip-path', String.raw`inset\((?:50|100)%\)|circle\(0\w*\)`],
  ['transform', String.raw`scale\(0\)|translate[xy]?\(${FAR_OFF}\)`],
  ['opacity', String.raw`0%?|0?\.0(?:[01]\d*)?`, (style) => !isAnimated(style)],
  ['height max-height width max-width', '0|[01]px', clipsAll],
  // A zero size on a wrapper only closes the gaps between children, which set their own.
  ['font-size', String.raw`0(?:\.0+)?[a-z%]*|1px`, (_, { children }) => !children.some(setsOwnStyle)],
  // Text without a colour may show its background through the letters.
  ['color', 'transparent', (style) => !style('(?:-webkit-)?(?:background-clip|text-stroke[\\w-]*)')],
];

const CHECKS = new Map<string, Check>(
  HIDINGS.flatMap(([properties, values, confirm]) =>
    properties.split(' ').map((property) => [property, { hiding: new RegExp(`^(?:${values})$`), confirm }] as const),
  ),
);
const DECLARES_HIDING = HIDINGS.map(
  ([properties, values]) => `(?:${properties.replaceAll(' ', '|')})\\s*:\\s*(?:${values})`,
);
const SUSPECT = new RegExp(`(?<![\\w-])(?:${DECLARES_HIDING.join('|')})\\s*(?:[;!]|$)`, 'gi');

function colourOf(written: string | undefined): string | undefined {
  const value = written?.replace(/\s/g, '').toLowerCase();
  if (value === 'white' || value === 'rgb(255,255,255)') return '#fff';
  if (value === 'black' || value === 'rgb(0,0,0)') return '#000';
  return value?.replace(/^#(.)\1(.)\2(.)\3$/, '#$1$2$3') || undefined;
}

/** React streams a page as hidden parts, each of which an inline script moves into place. */
const isStreamedPart = ({ attributes }: Element): boolean => /^S:[\da-f]+$/.test(attributes.id ?? '');

export class Visibility {
  private readonly cascade: Cascade;
  private readonly suspectsOf: (element: Element) => readonly Match[];
  /** Whether no sheet can have given anything a background, so that the page is white. */
  private readonly isWhite: boolean;

  constructor(tree: Tree, linkedStyles: readonly string[]) {
    const sheets = [FRAMEWORKS, ...linkedStyles, ...tree.styles];
    this.isWhite =
      tree.sheets.length === 0 && !sheets.some((sheet) => /background[^;}]{0,20}:(?!\s*(?:#fff|white))/.test(sheet));
    const all = sheets.flatMap(rulesOf);
    const suspects = new Set(all.filter((rule) => this.mayHide(rule)));
    // A rule that may or may not apply can show text, but cannot hide it.
    const rules = all.filter((rule) => rule.isCertain || !suspects.has(rule));
    const selectors = new Selectors(tree);
    this.cascade = new Cascade(rules, selectors);
    this.suspectsOf = selectors.index([...suspects].filter(({ isCertain }) => isCertain));
  }

  isHidden(element: Element): boolean {
    const { tag, attributes } = element;
    // A page that hides all of itself shows it once its scripts have loaded.
    if (tag === 'html' || tag === 'body') return false;
    if ('hidden' in attributes) return attributes.hidden !== 'until-found' && !isStreamedPart(element);
    if ((tag === 'dialog' && !('open' in attributes)) || 'popover' in attributes) return true;
    const matches = this.suspectsOf(element);
    if (matches.length === 0 && !attributes.style) return false;
    const style: Style = (property) => this.cascade.valueOf(element, property);
    const hides = (declarations: string, isInline: boolean): boolean =>
      declarations.match(SUSPECT)?.some((declaration) => {
        const property = (declaration.split(':')[0] as string).trim().toLowerCase();
        const { hiding, confirm } = CHECKS.get(property) as Check;
        return (isInline || hiding.test(style(property))) && (confirm?.(style, element) ?? true);
      }) ||
      (this.blendsIn(declarations, element) && this.staysBlended(element));
    if (attributes.style && hides(attributes.style, true)) return true;
    return (
      !RESPONSIVE_CLASS.test(attributes.class ?? '') && matches.some(({ rule }) => hides(rule.declarations, false))
    );
  }

  /** Whatever lifts the rules that hide an element lifts them for all. */
  reveal(element: Element): void {
    for (const { rule } of this.suspectsOf(element)) this.cascade.lifted.add(rule);
  }

  private mayHide({ declarations }: StyleRule): boolean {
    const mayBlend = this.isWhite || declarations.includes('background');
    return declarations.search(SUSPECT) >= 0 || (mayBlend && this.blendsIn(declarations, undefined));
  }

  /** Whether the declarations give text the colour of their own background, or of the one that inline styles put behind it. */
  private blendsIn(declarations: string, element: Element | undefined): boolean {
    const written = OWN_COLOUR.exec(declarations)?.[1];
    if (!written) return false;
    const background = colourOf(OWN_BACKGROUND.exec(declarations)?.[1]) ?? this.backgroundOf(element);
    return (
      background !== undefined && background === colourOf(written) && !/^(?:inherit|unset|initial)$/.test(background)
    );
  }

  /** Whether that still holds once every rule has had its say. */
  private staysBlended(element: Element): boolean {
    const background = colourOf(this.cascade.valueOf(element, BACKGROUND)) ?? this.backgroundOf(element);
    return background === colourOf(this.cascade.valueOf(element, 'color'));
  }

  private backgroundOf(element: Element | undefined): string | undefined {
    if (!element) return this.isWhite ? '#fff' : undefined;
    const { style = '', bgcolor } = element.attributes;
    return colourOf(OWN_BACKGROUND.exec(style)?.[1] ?? bgcolor) ?? this.backgroundOf(element.parent);
  }
}
