import { clip } from '../../core/content.js';
import { digest } from '../../core/digest.js';
import { explain, ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson, toText } from '../../core/json.js';
import type { Cancellation } from '../../core/tool.js';
import type { HttpResponse } from '../net/http.js';
import type { Scope } from '../template/scope.js';
import { parsePointer } from '../values/pointer.js';
import { decodePosition, encodePosition, type Links, type Position } from './page-token.js';
import { fieldOf, type Page, type PagingStyle } from './paging-style.js';
import type { PaginationConfig } from './schema.js';
import type { Sender } from './send.js';
import { refuseErrorInPlaceOfData } from './verdict.js';

export interface Listing {
  items: unknown[];
  page_info: { returned: number; total: number | null; has_more: boolean; next_token: string | null };
}

export interface Pager {
  config: PaginationConfig;
  style: PagingStyle;
  sender: Sender;
  scope: Scope;
  links: Links;
  /** Whether a template reads `listing_start`, which the page token must then carry. */
  usesStart: boolean;
  call: Cancellation;
  read(response: HttpResponse, isLaterPage: boolean): Promise<unknown>;
  warn(message: string): void;
}

/** The pointers of the lists that have items, down to this depth. */
function listsIn(value: unknown, depth: number): string[] {
  if (!isRecord(value) || depth === 0) return [];
  return Object.entries(value).flatMap(([key, member]) =>
    Array.isArray(member) && member.length > 0 ? `/${key}` : listsIn(member, depth - 1).map((rest) => `/${key}${rest}`),
  );
}

function itemsOf(value: unknown, response: HttpResponse, { config: { items_field }, warn }: Pager): unknown[] {
  const field = items_field ?? '/items';
  const items = items_field === undefined && Array.isArray(value) ? value : fieldOf(value, field);
  if (Array.isArray(items)) return items;
  refuseErrorInPlaceOfData(response);
  const [other] = listsIn(value, parsePointer(field).length);
  // Some services leave an empty list out. Another list in its place means that the config is wrong.
  if ((items === undefined || items === null) && other === undefined) {
    if (items === undefined && response.body.length > 0)
      warn(`The reply has nothing at ${field}, which was read as no items.`);
    return [];
  }
  const hint = `The operator must set \`items_field\`${other ? `, perhaps to ${clip(other, 80)}` : ''}.`;
  throw new ToolError('bad_response', `The reply has no list at ${field}.`, hint);
}

async function fetchPage(pager: Pager, { cursor, startedAt }: Position): Promise<Page> {
  const { sender, style, scope } = pager;
  const dated = startedAt === undefined ? {} : { listing_start: new Date(startedAt * 1000).toISOString() };
  const draft = await sender.draft(
    scope.with({ ...dated, page_token: cursor, input: { ...(scope.variables.input as object), page_token: cursor } }),
  );
  const asked = style.apply(draft, cursor);
  const response = await sender.send(asked);
  const { href, pathname, search } = response.url;
  const ledElsewhere = href !== asked.url.href && !(pathname + search).split(/\D+/).includes(cursor ?? '');
  const value = await pager.read(response, cursor !== undefined);
  return {
    response,
    value,
    items: itemsOf(value, response, pager),
    ledElsewhere,
  };
}

function totalOf({ value }: Page, { total_field }: PaginationConfig): number | undefined {
  const text = toText(total_field === undefined ? isRecord(value) && value.total : fieldOf(value, total_field));
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** Page and offset styles have no word for the end, so it is told from the total. */
function isLastCounted(pager: Pager, page: Page, cursor: string | undefined, longest: number): boolean {
  const { style, config } = pager;
  if (style.name !== 'page' && style.name !== 'offset') return false;
  if (config.has_more_field !== undefined) return false;
  const before =
    style.name === 'offset' ? Number(cursor ?? 0) : (Number(cursor ?? config.first_page) - config.first_page) * longest;
  // A field that is merely called `total` may count this page only.
  const total = config.total_field === undefined ? undefined : totalOf(page, config);
  return total !== undefined && before + page.items.length >= total;
}

/** @param seen The count of all items so far, if it is known. */
function saysThereIsMore(page: Page, config: PaginationConfig, seen: number | undefined): boolean {
  if (config.has_more_field !== undefined) return fieldOf(page.value, config.has_more_field) === true;
  return seen !== undefined && seen < (totalOf(page, config) ?? 0);
}

const hasNoWordForEnd = ({ style, config }: Pager): boolean =>
  (style.name === 'page' || style.name === 'offset') &&
  config.total_field === undefined &&
  config.has_more_field === undefined;

/** Sites that number their pages, and say nothing else of the end, answer the one after the last with a 404. */
function isPastLastPage(pager: Pager, { cursor, skip }: Position, error: ToolError): boolean {
  const isLaterPage = pager.style.name === 'page' && cursor !== undefined && skip === 0;
  return isLaterPage && hasNoWordForEnd(pager) && error.extras.metadata?.status === 404;
}

/** What a service may say of a page that it does not have, as against a failure that passes or one of access. */
const mayBeOutOfRange = ({ code, extras }: ToolError): boolean =>
  /^(?:not_found|bad_response|service_error)$/.test(code) ||
  /^4(?:00|04|10|16|22)$/.test(String(extras.metadata?.status));

/** Follows pages up to the limits. The next call, given `next_token`, goes on with the very next item. */
export async function paginate(pager: Pager, givenToken: string | undefined): Promise<Listing> {
  const { config, style, links } = pager;
  const pageToken = givenToken ?? style.askedBy?.(await pager.sender.draft());
  const start = decodePosition(pageToken);
  if (style.name === 'link' && start.cursor) start.cursor = await links.linkOf(start.cursor);
  if (pager.usesStart) start.startedAt ??= Math.floor(Date.now() / 1000);
  let items: unknown[] = [];
  let at: Position | undefined = start;
  let total: number | undefined;
  let longest = 0;
  // A page shorter than an earlier one is likely the last, but sizes also vary, as with pinned items. The next one tells.
  let wasShort = false;
  let slowestMs = 0;
  const seen = new Set<string>();
  for (
    let fetched = 0;
    at &&
    fetched < config.max_pages &&
    (items.length < config.max_items || wasShort) &&
    pager.call.remainingMs() > 2 * slowestMs;
    fetched++
  ) {
    const here: Position = at;
    const { cursor } = here;
    const startedAt = performance.now();
    let page: Page;
    try {
      page = await fetchPage(pager, here);
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (wasShort ? mayBeOutOfRange(error) : isPastLastPage(pager, here, error)) {
        if (!wasShort) pager.warn(`Page ${cursor} answered HTTP 404, which was read as the end of the listing.`);
        at = undefined;
        break;
      }
      if (fetched === 0) throw error;
      const listing = await listingOf(pager, items, total, at);
      const hint = `The ${items.length} items before it are below; go on with page_token "${listing.page_info.next_token}".`;
      throw new PartialListing(error, hint, listing);
    }
    slowestMs = Math.max(slowestMs, performance.now() - startedAt);
    const fingerprint = digest(stringifyJson(page.items));
    if ((page.items.length > 0 && seen.has(fingerprint)) || (wasShort && page.ledElsewhere)) {
      if (!wasShort)
        pager.warn('The service sent one page twice, so the listing ends here. It may ignore the paging parameter.');
      at = undefined;
      break;
    }
    seen.add(fingerprint);
    total = totalOf(page, config) ?? total;
    longest = Math.max(longest, page.items.length);

    const end: number = here.skip + config.max_items - items.length;
    items = items.concat(page.items.slice(here.skip, end));
    wasShort = hasNoWordForEnd(pager) && page.items.length < longest && end >= page.items.length && end > 0;
    const isLast: boolean =
      fieldOf(page.value, config.has_more_field) === false || isLastCounted(pager, page, cursor, longest);
    const next: string | undefined = isLast ? undefined : style.next(page, cursor);
    if (
      next === undefined &&
      saysThereIsMore(page, config, pageToken === undefined ? items.length : undefined) &&
      end >= page.items.length
    )
      pager.warn(
        'The service says that there are more items, but the reply does not say where. The operator must check `pagination`.',
      );
    if (end < page.items.length) at = { ...here, skip: end };
    else at = next === undefined || next === cursor ? undefined : { ...here, cursor: next, skip: 0 };
  }
  return listingOf(pager, items, total ?? (at || pageToken ? undefined : items.length), at);
}

async function listingOf(
  { style, links }: Pager,
  items: unknown[],
  total: number | undefined,
  next: Position | undefined,
): Promise<Listing> {
  const cursor = style.name === 'link' && next?.cursor ? await links.handleFor(next.cursor) : next?.cursor;
  const next_token = next ? encodePosition({ ...next, cursor }) : null;
  return {
    items,
    page_info: { returned: items.length, total: total ?? null, has_more: next !== undefined, next_token },
  };
}

/** A page after the first failed. The call fails too, and keeps what it had got. */
export class PartialListing extends ToolError {
  constructor(
    cause: ToolError,
    hint: string,
    readonly listing: Listing,
  ) {
    super(cause.code, `A later page failed. ${explain(cause)}`, hint);
  }
}
