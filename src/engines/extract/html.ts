import { type Cheerio, type CheerioAPI, load } from 'cheerio';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { messageOf, ToolError } from '../../core/errors.js';
import { collapseSpaces, stripHtml } from '../html-text.js';
import type { Finish } from './finish.js';
import type { Surroundings } from './transforms.js';

export interface HtmlField {
  name: string;
  selector: string | undefined;
  attr: string;
  collectsAll: boolean;
  finish: Finish;
}

export interface HtmlSource {
  selector: string | undefined;
  fields: HtmlField[];
  pageFields: HtmlField[];
}

type Selection = ReturnType<CheerioAPI>;
type Element = Selection extends Cheerio<infer Node> ? Node : never;
type Find = (record: Element, selector: string) => Element[];

/** Parsing takes time that grows with the square of the nesting. */
const MAX_DEPTH = 4000;

/** A selector of one element, with no combinator or pseudo-class, matches alike from wherever it is asked. */
const STANDS_ALONE = /^(?:[\w.#-]|\[[^[\]]*\])+$/;

function depthLimitedAdapter(): typeof adapter {
  let depth = 0;
  return {
    ...adapter,
    onItemPush() {
      if (++depth > MAX_DEPTH)
        throw new ToolError(
          'too_large',
          `The page is nested over ${MAX_DEPTH} levels deep.`,
          'It cannot be read as HTML.',
        );
    },
    onItemPop() {
      depth--;
    },
  };
}

function select(within: Selection, selector: string): Selection {
  try {
    return within.find(selector);
  } catch (error) {
    throw new ToolError(
      'invalid_config',
      `The selector "${selector}" is not valid: ${messageOf(error)}.`,
      'The operator must mend it.',
    );
  }
}

/** In the order of the page. */
function descendantsAmong(wanted: ReadonlySet<Element>, record: Element): Element[] {
  const found: Element[] = [];
  const waiting = [record];
  for (let node = waiting.pop(); node; node = waiting.pop()) {
    if (node !== record && wanted.has(node)) found.push(node);
    if ('children' in node) for (const child of node.children.toReversed()) waiting.push(child);
  }
  return found;
}

/** Finds what a selector matches inside a record or, failing that, the record itself. */
function finderIn($: CheerioAPI): Find {
  // Cheerio compiles a selector on each use, which for every field of every record costs more than the parsing.
  const onPage = new Map<string, Set<Element>>();
  return (record, selector) => {
    if (!STANDS_ALONE.test(selector)) {
      const inside = select($(record), selector);
      return (inside.length > 0 ? inside : $(record).filter(selector)).toArray();
    }
    const wanted = onPage.get(selector) ?? new Set(select($.root(), selector).toArray());
    onPage.set(selector, wanted);
    const inside = descendantsAmong(wanted, record);
    return inside.length === 0 && wanted.has(record) ? [record] : inside;
  };
}

function attributeOf(element: Selection, attr: string): string | undefined {
  if (attr === 'html') return element.html() ?? undefined;
  if (attr !== 'text') return element.attr(attr)?.trim();
  const [node] = element;
  const holdsTags = node && 'children' in node && node.children.some(adapter.isElementNode);
  return holdsTags ? stripHtml(element.html() ?? '') : collapseSpaces(element.text());
}

function readRecord(
  $: CheerioAPI,
  find: Find,
  record: Element,
  fields: readonly HtmlField[],
  surroundings: Surroundings,
): Record<string, unknown> {
  const read = ({ selector, attr, collectsAll }: HtmlField): unknown => {
    const values: string[] = [];
    for (const match of selector === undefined ? [record] : find(record, selector)) {
      const value = attributeOf($(match), attr);
      if (value !== undefined && !collectsAll) return value;
      if (value !== undefined) values.push(value);
    }
    return collectsAll ? values : undefined;
  };
  return Object.fromEntries(fields.map((field) => [field.name, field.finish(read(field), surroundings)]));
}

/** Parses as a browser does, so that a selector copied from one, with its `tbody`, matches. */
export function parsePage(html: string): CheerioAPI {
  return load(html, { scriptingEnabled: false, treeAdapter: depthLimitedAdapter() });
}

export function readRecords(
  $: CheerioAPI,
  { selector, fields, pageFields }: HtmlSource,
  { base, warn }: Surroundings,
): Record<string, unknown> {
  const declaredBase = $('head > base[href]').attr('href') ?? '';
  const surroundings = { warn, base: URL.canParse(declaredBase, base?.href) ? new URL(declaredBase, base) : base };
  const page = $.root()[0] as Element;
  const records = selector === undefined ? [page] : select($.root(), selector).toArray();
  const find = finderIn($);
  if (records.length === 0) warn(`nothing on the page matches ${selector}`);
  // The last page has no link to a next one, which is no fault.
  const ofPage = readRecord($, find, page, pageFields, {
    ...surroundings,
    warn: (message) => message.includes(': nothing matches') || warn(message),
  });
  return { ...ofPage, items: records.map((record) => readRecord($, find, record, fields, surroundings)) };
}
