import { ConfigMistake, type KeyPath, ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { isSecretName } from '../../core/secret-names.js';
import { type HttpResponse, headerOf, parseUrl } from '../net/http.js';
import { parsePointer, valueAt, withValueAt } from '../values/pointer.js';
import { setQueryValue } from './address.js';
import { badPageToken } from './page-token.js';
import type { PaginationConfig } from './schema.js';
import type { Draft } from './send.js';

export interface Page {
  response: HttpResponse;
  value: unknown;
  items: unknown[];
  /** Whether a redirect led to an address without this page's number. */
  ledElsewhere: boolean;
}

/** How one kind of service is asked for a page, and says which is next. */
export interface PagingStyle {
  name: NonNullable<PaginationConfig['style']>;
  /** The page that the request asks for by itself, if that is not the first. */
  askedBy?(draft: Draft): string | undefined;
  apply(draft: Draft, cursor: string | undefined): Draft;
  next(page: Page, cursor: string | undefined): string | undefined;
}

export const fieldOf = (value: unknown, field: string | undefined): unknown =>
  field === undefined ? undefined : valueAt(value, parsePointer(field));

/** A name sets a query parameter; a pointer sets a value of the body. */
function withParameter(draft: Draft, name: string, value: unknown): Draft {
  const { payload } = draft;
  if (name.startsWith('/') && payload && 'json' in payload)
    return { ...draft, payload: { json: withValueAt(payload.json, parsePointer(name), value) } };
  if (name.startsWith('/') && payload && 'form' in payload)
    return { ...draft, payload: { ...payload, form: { ...payload.form, [name.slice(1)]: value } } };
  const url = new URL(draft.url);
  setQueryValue(url, name, value);
  return { ...draft, url };
}

function parameterOf({ url, payload }: Draft, name: string): unknown {
  if (name.startsWith('/') && payload && 'json' in payload) return fieldOf(payload.json, name);
  if (name.startsWith('/') && payload && 'form' in payload) return payload.form[name.slice(1)];
  return url.searchParams.get(name);
}

/** Services leave the caller's key out of their links. */
function withKeysOf(first: URL, link: URL): URL {
  for (const [name, value] of first.searchParams)
    if ((isSecretName(name) || name === 'key') && !link.searchParams.has(name)) setQueryValue(link, name, value);
  return link;
}

/** The target of `rel="next"`, by RFC 8288. */
export function nextInLinkHeader(header: string): string | undefined {
  for (const [, target, parameters = ''] of header.matchAll(/<([^>]*)>((?:"[^"]*"|[^,"])*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i.exec(parameters) ?? [];
    if ((quoted ?? bare ?? '').toLowerCase().split(/\s+/).includes('next')) return target;
  }
  return undefined;
}

function linkStyle({ link_field }: PaginationConfig): PagingStyle {
  return {
    name: 'link',
    apply(draft, cursor) {
      if (cursor === undefined) return draft;
      const url = parseUrl(cursor);
      if (url.origin === draft.url.origin) return { ...draft, url: withKeysOf(draft.url, url) };
      throw new ToolError(
        'blocked_address',
        `The next page is on another host, ${url.host}.`,
        "A tool's credentials stay with its own host.",
      );
    },
    next({ response, value }) {
      const link =
        link_field === undefined
          ? nextInLinkHeader(headerOf(response, 'link') ?? '')
          : toText(fieldOf(value, link_field));
      return link ? parseUrl(link, response.url).href : undefined;
    },
  };
}

function countingStyle(name: 'page' | 'offset', parameter: string, first: number): PagingStyle {
  const numberOf = (cursor: string | undefined): number => {
    if (cursor !== undefined && !/^\d{1,15}$/.test(cursor)) throw badPageToken();
    return cursor === undefined ? first : Number(cursor);
  };
  return {
    name,
    askedBy(draft) {
      const own = toText(parameterOf(draft, parameter));
      return /^\d+$/.test(own) && Number(own) !== first ? own : undefined;
    },
    apply: (draft, cursor) => withParameter(draft, parameter, numberOf(cursor)),
    next: ({ items }, cursor) =>
      items.length === 0 ? undefined : String(numberOf(cursor) + (name === 'page' ? 1 : items.length)),
  };
}

/** @param usesToken Whether a template of the request places `page_token` itself. */
export function pagingStyleOf(config: PaginationConfig, path: KeyPath, usesToken: boolean): PagingStyle {
  const {
    token_field,
    token_param = usesToken ? undefined : 'page_token',
    link_field,
    page_param,
    offset_param,
  } = config;
  const implied = { token: token_field, link: link_field, page: page_param, offset: offset_param };
  const style = config.style ?? Object.entries(implied).find(([, key]) => key !== undefined)?.[0];
  if (style === 'link') return linkStyle(config);
  if (style === 'page') return countingStyle(style, page_param ?? 'page', config.first_page);
  if (style === 'offset') return countingStyle(style, offset_param ?? 'offset', 0);
  if (token_field === undefined)
    throw new ConfigMistake(
      path,
      'The way to the next page is not given.',
      'Add `token_field`, or `style: link`, `page` or `offset`.',
    );
  return {
    name: 'token',
    apply: (draft, cursor) =>
      cursor === undefined || token_param === undefined ? draft : withParameter(draft, token_param, cursor),
    next({ value }) {
      const token = fieldOf(value, token_field);
      return token === false || token === 0 ? undefined : toText(token) || undefined;
    },
  };
}
