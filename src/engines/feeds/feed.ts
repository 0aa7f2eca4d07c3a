// RSS, RDF, Atom and JSON Feed, in one shape.
import { type AtomFeed, type JsonFeed, ParseError, parseFeed, type RdfFeed, type RssFeed } from 'feedsmith';
import { collapseSpaces, outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { stripHtml } from '../html-text.js';
import type { HttpResponse } from '../net/http.js';
import { excerptOf, refuseGarbled, textOf } from '../net/response.js';
import { readDate } from '../values/dates.js';

/** A feed or one of its items. Text is plain, and dates are ISO 8601 in UTC, or as written where they cannot be read. */
interface Entry {
  title?: string;
  url?: string;
  id?: string;
  summary?: string;
  published?: string;
  updated?: string;
}

export interface Item extends Entry {
  /** The full text, where the feed has it. */
  content?: string;
  categories: string[];
}

export interface Feed extends Entry {
  items: Item[];
}

type RssNode = Partial<RssFeed.Feed<string> & RssFeed.Item<string> & Pick<RdfFeed.Item<string>, 'rdf'>>;
type AtomNode = Partial<AtomFeed.Feed<string> & AtomFeed.Entry<string>>;

const HOLDS_MARKUP = /<\/\w+>|&#?\w+;/;
const ROOT_END = /<\/(?:[\w.-]+:)?(?:rss|feed|rdf)\s*>/i;

function dateOf(written: string | undefined): string | undefined {
  if (!written) return undefined;
  try {
    // RSS allows a year of two digits.
    const iso = readDate(
      written.replace(/(\b\d\d? [a-z]{3} )(\d\d )/i, (_, day, year) => `${day}${year < '70' ? 20 : 19}${year}`),
    );
    const lostZone = /T[\d:.]+$/.test(iso) && /\d +[A-Z]{3,5}$/.test(written);
    return lostZone ? written : new Date(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso).toISOString();
  } catch {
    return written;
  }
}

/** An absolute address stays as it was written. */
function resolved(link: string | undefined, base: string): string | undefined {
  return link && !URL.canParse(link) && URL.canParse(link, base) ? new URL(link, base).href : link;
}

const oneLine = (text: string | undefined): string | undefined => text && collapseSpaces(text);

const fromHtml = (html: string | undefined): string | undefined => html && stripHtml(html);

function rssEntry(node: RssNode, base: string): Entry {
  const { guid, dc, dcterms } = node;
  const title = node.title ?? dc?.titles?.[0];
  const permalink = guid?.isPermaLink !== false && /^https?:/i.test(guid?.value ?? '') ? guid?.value : undefined;
  return {
    // RSS does not say whether a title is HTML, and "Vec<T>" is not.
    title: HOLDS_MARKUP.test(title ?? '') ? fromHtml(title) : oneLine(title),
    url: resolved(node.link ?? permalink ?? node.enclosures?.[0]?.url, base),
    id: guid?.value ?? node.rdf?.about,
    summary: fromHtml(node.description ?? dc?.descriptions?.[0] ?? node.itunes?.summary),
    published: dateOf(node.pubDate ?? dcterms?.issued?.[0] ?? dcterms?.created?.[0]),
    updated: dateOf(dcterms?.modified?.[0] ?? node.atom?.updated ?? dc?.dates?.[0] ?? node.lastBuildDate),
  };
}

function fromRss(feed: RssNode, base: string): Feed {
  const items = ((feed.items ?? []) as RssNode[]).map((item) => ({
    ...rssEntry(item, base),
    content: fromHtml(item.content?.encoded),
    categories: [...(item.categories ?? []).flatMap(({ name }) => name ?? []), ...(item.dc?.subjects ?? [])],
  }));
  return { ...rssEntry(feed, base), items };
}

function atomText(text: { value?: string; type?: string } | undefined): string | undefined {
  return text?.type?.includes('html') ? fromHtml(text.value) : oneLine(text?.value);
}

function atomEntry(node: AtomNode, base: string): Entry {
  const links = (node.links ?? []).filter(({ rel = 'alternate' }) => rel === 'alternate');
  const link = links.find(({ type = 'html' }) => type.includes('html')) ?? links[0];
  return {
    title: atomText(node.title),
    url: resolved(link?.href, base) ?? (/^https?:/i.test(node.id ?? '') ? node.id : undefined),
    id: node.id,
    summary: atomText(node.summary ?? node.subtitle) ?? oneLine(node.media?.groups?.[0]?.description?.value),
    published: dateOf(node.published),
    updated: dateOf(node.updated),
  };
}

function fromAtom(feed: AtomNode, address: string): Feed {
  const base = resolved(feed.xml?.base, address) ?? address;
  const items = ((feed.entries ?? []) as AtomNode[]).map((entry) => ({
    ...atomEntry(entry, resolved(entry.xml?.base, base) ?? base),
    content: atomText(entry.content),
    categories: (entry.categories ?? []).flatMap(({ label, term }) => label ?? term ?? []),
  }));
  return { ...atomEntry(feed, base), items };
}

function fromJson(feed: JsonFeed.Feed<string>, base: string): Feed {
  const items = (feed.items ?? []).map((item) => ({
    title: oneLine(item.title),
    url: resolved(item.url ?? item.external_url, base),
    id: item.id,
    summary: oneLine(item.summary),
    published: dateOf(item.date_published),
    updated: dateOf(item.date_modified),
    content: oneLine(item.content_text) ?? fromHtml(item.content_html),
    categories: item.tags ?? [],
  }));
  return { title: oneLine(feed.title), url: feed.home_page_url, summary: oneLine(feed.description), items };
}

function parsed(text: string, host: string): ReturnType<typeof parseFeed<string>> {
  // The parser forgives a missing end, which would pass a part of the feed off as the whole.
  const hasEnd = ROOT_END.test(text);
  try {
    const found = parseFeed<string>(text.trimStart());
    if (found.format === 'json' || hasEnd) return found;
  } catch (error) {
    // It throws this one for a well-formed feed with nothing in it.
    if (error instanceof ParseError && hasEnd && !/<(?:\w+:)?(?:item|entry)[\s>]/i.test(text))
      return { format: 'rss', feed: {} };
  }
  const isPage = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)/i.test(text);
  const cause = isPage
    ? 'it is a web page'
    : text.trim() === ''
      ? 'it is empty'
      : 'it is broken, cut short or of another format';
  throw new ToolError(
    'bad_feed',
    `What ${host} sent is not an RSS, Atom or JSON feed: ${cause}.`,
    "Check the feed's address, or try again later.",
    {
      detail: outside(excerptOf(text.slice(0, 2000))),
    },
  );
}

function fromAny(found: ReturnType<typeof parsed>, base: string): Feed {
  if (found.format === 'json') return fromJson(found.feed, base);
  return found.format === 'atom' ? fromAtom(found.feed, base) : fromRss(found.feed as RssNode, base);
}

export async function readFeed({ url, headers, body }: HttpResponse): Promise<Feed> {
  // The declaration of an encoding counts only at the very start, and many servers write blank lines before it.
  const start = Math.max(0, body.toString('latin1', 0, 1024).search(/(?<=^\s*)<\?xml/));
  const feed = fromAny(
    parsed(await textOf({ headers, body: body.subarray(start) }), url.host),
    url.origin + url.pathname,
  );
  refuseGarbled(feed.items.map(({ title = '', summary = '' }) => title + summary).join());
  return feed;
}
