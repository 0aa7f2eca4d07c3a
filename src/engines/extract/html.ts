import { type Cheerio, type CheerioAPI, load } from 'cheerio';
import { Parser } from 'htmlparser2';
import { messageOf, ToolError } from '../../core/errors.js';
import type { Finish } from './finish.js';
import { collapseSpaces, stripHtml } from './html-text.js';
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

/** Parsing takes time that grows with the square of the nesting. */
const MAX_DEPTH = 4000;

function refuseDeepNesting(html: string): void {
  let depth = 0;
  new Parser({
    onopentagname() {
      if (++depth > MAX_DEPTH)
        throw new ToolError(
          'too_large',
          `The page is nested over ${MAX_DEPTH} levels deep.`,
          'It cannot be read as HTML.',
        );
    },
    onclosetag() {
      depth--;
    },
  }).end(html);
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

function attributeOf(element: Selection, attr: string): string | undefined {
  if (attr === 'html') return element.html() ?? undefined;
  if (attr !== 'text') return element.attr(attr)?.trim();
  return element.children().length === 0 ? collapseSpaces(element.text()) : stripHtml(element.html() ?? '');
}

function readRecord(
  $: CheerioAPI,
  record: Selection,
  fields: readonly HtmlField[],
  surroundings: Surroundings,
): Record<string, unknown> {
  const read = ({ selector, attr, collectsAll }: HtmlField): unknown => {
    const inside = selector === undefined ? record : select(record, selector);
    const matches = (
      inside.length === 0 && selector !== undefined ? record.filter(selector) : inside
    ).toArray() as Element[];
    const values: string[] = [];
    for (const match of matches) {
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
  refuseDeepNesting(html);
  return load(html, { scriptingEnabled: false });
}

export function readRecords(
  $: CheerioAPI,
  { selector, fields, pageFields }: HtmlSource,
  { base, warn }: Surroundings,
): Record<string, unknown> {
  const declaredBase = $('head > base[href]').attr('href') ?? '';
  const surroundings = { warn, base: URL.canParse(declaredBase, base?.href) ? new URL(declaredBase, base) : base };
  const page = $.root() as Selection;
  const records =
    selector === undefined
      ? [page]
      : select(page, selector)
          .toArray()
          .map((element) => $(element));
  if (records.length === 0) warn(`nothing on the page matches ${selector}`);
  // The last page has no link to a next one, which is no fault.
  const ofPage = readRecord($, page, pageFields, {
    ...surroundings,
    warn: (message) => message.includes(': nothing matches') || warn(message),
  });
  return { ...ofPage, items: records.map((record) => readRecord($, record, fields, surroundings)) };
}
