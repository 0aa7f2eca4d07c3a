import { serialize } from 'parse5';
import { adapter } from 'parse5-htmlparser2-tree-adapter';
import { collapseSpaces } from '../../core/content.js';
import { ConfigMistake, type KeyPath, messageOf } from '../../core/errors.js';
import { stripHtml } from '../html-text.js';
import { compileFinish } from './finish.js';
import type { Page, PageElement, PageNode } from './parse-page.js';
import type { HtmlFields, SourceConfig } from './schema.js';
import { compileSearch, type Search } from './selector.js';
import type { Surroundings } from './transforms.js';

type Holder = Page | PageElement;
type Read<T> = (record: Holder, surroundings: Surroundings) => T;

/** Attributes that count by being there, whatever their text. */
const FLAG = /^(?:checked|disabled|hidden|multiple|open|readonly|required|selected)$/i;

function searchFor(selector: string | undefined, path: KeyPath): Search {
  if (!selector) return (within, visit) => visit(within as PageElement);
  try {
    return compileSearch(selector);
  } catch (error) {
    const message = `The selector "${selector}" is not valid: ${messageOf(error).trim()}.`;
    throw new ConfigMistake(path, message, 'Use CSS, such as `td:nth-child(2)` or `a:contains("Next")`.');
  }
}

const htmlOf = (holder: Holder): string => serialize(holder, { treeAdapter: adapter, scriptingEnabled: false });

function textOf(holder: Holder): string {
  const children: PageNode[] = holder.children;
  if (!children.every(adapter.isTextNode)) return stripHtml(htmlOf(holder));
  return collapseSpaces(children.map(({ data }) => data).join(''));
}

function readerOf(attr: string): (holder: Holder) => string | undefined {
  if (attr === 'text') return textOf;
  if (attr === 'html') return htmlOf;
  const isFlag = FLAG.test(attr);
  return (holder) => {
    if (!('attribs' in holder)) return undefined;
    // The parser puts HTML's attribute names in lower case, and leaves SVG's, such as viewBox.
    const value = holder.attribs[attr] ?? holder.attribs[attr.toLowerCase()];
    if (value !== undefined) return isFlag ? 'true' : value.trim();
    return holder.name === 'option' && attr === 'value' ? textOf(holder) : undefined;
  };
}

function compileField(
  name: string,
  given: HtmlFields[string],
  path: KeyPath,
  locale: string | undefined,
): Read<unknown> {
  const field = typeof given === 'string' ? { selector: given, attr: 'text' } : given;
  const { selector, attr, collect_all: collectsAll = false } = field;
  const search = searchFor(selector, path);
  const read = readerOf(attr);
  const missing = `nothing matches ${selector ?? 'the record'}${attr === 'text' ? '' : ` with ${attr}`}`;
  // The last page has no link to a next one, which is no fault.
  const finish = compileFinish(name, path[1] === 'page_fields' ? undefined : missing, field, locale, path);
  return (record, surroundings) => {
    const values: string[] = [];
    search(record, (match) => {
      const value = read(match);
      if (value !== undefined) values.push(value);
      return !collectsAll && values.length > 0;
    });
    return finish(collectsAll ? values : values[0], surroundings);
  };
}

function compileRecord(fields: HtmlFields, key: string, locale: string | undefined): Read<Record<string, unknown>> {
  const compiled = Object.entries(fields).map(
    ([name, given]) => [name, compileField(name, given, ['source', key, name], locale)] as const,
  );
  return (record, surroundings) =>
    Object.fromEntries(compiled.map(([name, read]) => [name, read(record, surroundings)]));
}

/** The reader of `source: {type: html}`. */
export function compileHtmlSource(
  { selector, fields, page_fields = {} }: Extract<SourceConfig, { type: 'html' }>,
  locale: string | undefined,
): (page: Page, surroundings: Surroundings) => Record<string, unknown> {
  const searchRecords = searchFor(selector, ['source', 'selector']);
  const readRecord = compileRecord(fields, 'fields', locale);
  const readPage = compileRecord(page_fields, 'page_fields', locale);
  // `body` only ends the search.
  const searchBase = compileSearch('head > base[href], body');
  return (page, { base: address, warn, mayBeEmpty }) => {
    let declared = '';
    searchBase(page, ({ attribs }) => {
      declared = attribs.href ?? '';
      return true;
    });
    const surroundings = { warn, base: URL.canParse(declared, address?.href) ? new URL(declared, address) : address };
    const items: unknown[] = [];
    searchRecords(page, (record) => {
      items.push(readRecord(record, surroundings));
      return false;
    });
    if (items.length === 0 && !mayBeEmpty) warn(`nothing on the page matches ${selector}`);
    return { ...readPage(page, surroundings), items };
  };
}
