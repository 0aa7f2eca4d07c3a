// The words that authors use in tags, roles, classes and ids, and in headings and notices, grouped by what they tell.
import { anyOf } from '../patterns.js';
import type { Element } from './tree.js';

/** A word in angle brackets is a tag or an ARIA role. At most 31 groups, as a set of them is kept in one integer. */
const NAMES = {
  navigation: '<nav> <navigation> <menu> <menubar> <search>',
  footer: '<footer> <contentinfo>',
  header: '<header> <banner>',
  aside: '<aside> <complementary>',
  main: '<main>',
  article: '<article>',
  concealed: 'hide hidden invisible mobile error alert notice notification',
  control: '<button> <label> <tab> <tablist> btn button cta toggle actions toolbar controls',
  caption: '<figcaption> caption credit credits cutline',
  figure: '<figure> photo image img gallery video',
  menuName: 'nav navbar navigation menu menus submenu megamenu dropdown topbar masthead skip',
  footerName: 'footer foot colophon copyright legal disclaimer disclosure',
  sidebarName: 'sidebar side rail aside secondary widget widgets',
  overlay:
    '<dialog> <alertdialog> modal popup popover overlay drawer lightbox tooltip cookie cookies consent gdpr offcanvas',
  related:
    'related recommended recommendations recommend similar popular trending latest recent upsell upsells crosssell recirc more next prev previous',
  promotion:
    'ad ads advert advertisement advertising sponsor sponsored promo banner newsletter subscribe subscription signup announcement',
  sharing: 'share sharing social follow print reactions reaction likes vote',
  comments: 'comment comments respond disqus replies commentlist',
  byline: '<time> byline author bio meta date time timestamp published dateline username user',
  trail: 'breadcrumb breadcrumbs crumbs pagination pager toc tags tag categories',
  filters: '<form> <fieldset> filter filters facet facets sort sorting refine refinement swatch variant option options',
  account: 'cart minicart login account register search signature wishlist shipping delivery payment usp trust',
  body: 'articlebody body entry story prose markdown richtext rte wysiwyg description text',
  content: 'content main article post page',
  post: 'message reply answer question topic thread discussion postbit',
  product: 'product products price pdp sku collection',
  card: 'card item tile teaser grid list listing result results excerpt',
  reviews: 'review reviews rating testimonial testimonials',
  details: '<details> <tabpanel> <dl> faq faqs accordion specs specification specifications features details',
  carousel: 'carousel slider swiper slick slide slides',
  lead: 'hero intro lead subtitle standfirst dek summary headline title',
};

export type Name = keyof typeof NAMES;

export const NAME_GROUPS = Object.keys(NAMES) as Name[];

export const bitsOf = (...names: Name[]): number =>
  names.reduce((bits, name) => bits | (1 << NAME_GROUPS.indexOf(name)), 0);

/** An aside that belongs to the text. */
const NOTE = /\b(?:note|footnote|tip|warning|caution|admonition|callout)\b/;
const CONCEALED = bitsOf('concealed');
const BY_TAG = new Map<string, number>();
const BY_WORD = new Map<string, number>();
for (const name of NAME_GROUPS) {
  for (const word of NAMES[name].split(' ')) {
    if (word.startsWith('<')) BY_TAG.set(word.slice(1, -1), bitsOf(name));
    else BY_WORD.set(word, bitsOf(name));
  }
}

/** Makes a function from an element to the set of groups that name it. It remembers the page's class lists, which repeat. */
export function nameReader(): (element: Element) => number {
  const known = new Map<string, number>();
  const inWords = (words: string | undefined): number => {
    if (!words) return 0;
    let bits = known.get(words);
    if (bits === undefined) {
      bits = 0;
      for (const word of words.match(/[A-Z]?[a-z]+/g) ?? []) bits |= BY_WORD.get(word.toLowerCase()) ?? 0;
      known.set(words, bits);
    }
    return bits;
  };
  return ({ tag, attributes }) => {
    if (tag === 'body' || tag === 'html') return 0;
    const { role = '', id, itemprop, class: classes } = attributes;
    // A manual makes the ids of its sections from their headings, so they name a topic and not a part of the page.
    const isSection = /^(?:section|h\d|dt)$/.test(tag) || classes === 'section';
    if (tag === 'aside' && NOTE.test(classes ?? '')) return 0;
    const ofCustomTag = tag.includes('-') ? inWords(tag) : 0;
    const ofTag = (BY_TAG.get(tag) ?? 0) | (BY_TAG.get(role) ?? 0) | ofCustomTag;
    return (
      ofTag |
      (attributes['aria-hidden'] === 'true' ? CONCEALED : 0) |
      inWords(classes) |
      inWords(isSection ? undefined : id) |
      inWords(itemprop) |
      inWords(attributes['data-testid'])
    );
  };
}

export const PHRASES = {
  legal: /©|copyright|rights reserved|privacy|cookie|terms (?:of|and|&)|affiliate|commission|javascript|browser/,
  appeal:
    /subscri|newsletter|sign (?:up|in)|log ?in|register|follow (?:us|him|her|@)|click here|e-?mail|contact|twitter|facebook/,
  action:
    /^(?:read|see|view|show|learn|load|shop|add|buy|share|reply|quote|report|like|back|skip|go|close|next|previous|select|sort|filter|click|quick)\b/,
  credit:
    /^(?:by|posted|published|updated|written|source|photo|image|credit|tags?|filed|advertisement|joined|last edited)\b|getty|reporting by|contributed to/,
  elsewhere: anyOf(
    '',
    /related|also (?:like|read|bought|viewed)|(?:read|see) (?:also|more|next)|recommended/,
    /similar|popular|trending|latest|recent|more (?:from|stories|on|in)|might|about the author/,
  ),
  discussion: /comments?\b|reviews?\b|repl(?:y|ies)\b|responses?\b/,
  shopping: /shipping|delivery|returns?\b|refund|checkout|cart\b|in stock|sold out|payment|financing|rewards|warranty/,
  details:
    /^(?:\w+ ){0,2}(?:description|details|features|specifications?|specs|overview|ingredients|materials?|dimensions|about this|faqs?)\b/,
  price: /[$€£¥₹]\s?\d|\d\s?(?:[€₽]|usd|eur|kr)/,
  date: /\b(?:19|20)\d\d\b|\d:\d\d|\bago\b/,
};
