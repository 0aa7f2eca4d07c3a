import { clip, outside } from '../../core/content.js';
import { explain, ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { type Feed, type Item, readFeed } from '../../engines/feeds/feed.js';
import { cached } from '../../engines/net/cache.js';
import { type HttpRequest, parseUrl } from '../../engines/net/http.js';
import { net } from '../../engines/net/net.js';
import { requireOk } from '../../engines/net/response.js';
import { termsOf } from '../../engines/rank/terms.js';
import { Evidence } from '../../engines/reader/evidence.js';
import type { Runtime } from '../../engines/runtime.js';
import { type Page, placeOf } from './paging.js';

const SNIPPET_CHARS = 300;
const LEAD_CHARS = 80;
/** A shorter term is the start of too many other words. */
const MIN_PREFIX_CHARS = 5;
/** Of the call's time, so that one silent feed does not take the others' answers with it. */
const TIME_SHARE = 0.8;
const ACCEPT = 'application/rss+xml, application/atom+xml, application/feed+json, application/xml;q=0.9, */*;q=0.5';

interface FeedRequest {
  sources: { site: string; url: string }[];
  query: string;
  page: Page;
  cacheMs: number;
}

type SiteItem = Item & { site: string };

async function fetchFeed(runtime: Runtime, address: string, cacheMs: number, context: ToolContext): Promise<Feed> {
  const url = parseUrl(address);
  const request: HttpRequest = { url, trustedOrigin: url.origin, headers: { accept: ACCEPT } };
  const send = () => runtime.use(net).request({ ...request, timeoutMs: context.remainingMs() * TIME_SHARE }, context);
  const evidence = new Evidence(runtime, context);
  try {
    const response = await (cacheMs > 0
      ? cached(runtime, request, { user: context.user, ttlMs: cacheMs }, send)
      : send());
    await requireOk(response);
    const feed = await readFeed(response);
    await evidence.closeGap(url.href);
    return feed;
  } catch (error) {
    if (error instanceof ToolError) await evidence.recordGap(url.href, error.code, error.message);
    throw error;
  }
}

const isForm = (term: string, wanted: string): boolean =>
  term === wanted || (wanted.length >= MIN_PREFIX_CHARS && term.startsWith(wanted));

/** The test of whether a text holds every word of the query, in any of its forms. */
function matcherOf(query: string): (text: string) => boolean {
  const options = { keepStopWords: termsOf(query).length === 0 };
  // In lower case, so that "YouTube" asks for the word and not for its parts as well.
  const wanted = termsOf(query.toLowerCase(), options);
  if (wanted.length === 0) return (text) => text.toLowerCase().includes(query.toLowerCase());
  // The signs of C++ and C# are no part of a term.
  const signed = query.toLowerCase().match(/\p{L}+(?:\+\+|#)/gu) ?? [];
  return (text) => {
    if (!signed.every((word) => text.toLowerCase().includes(word))) return false;
    const terms = termsOf(text, options);
    return wanted.every((word) => terms.some((term) => isForm(term, word)));
  };
}

const wholeText = ({ title, summary, content, categories }: Item): string =>
  [title, summary, content, ...categories].join('\n');

/** The start of the summary or, where the title and that do not show why the item matches, the place that does. */
function snippetOf({ title = '', summary, content }: Item, query: string): string {
  const start = clip(summary || content || '', SNIPPET_CHARS);
  const wanted = termsOf(query);
  const showsMatch = (text: string): boolean => termsOf(text).some((term) => wanted.some((word) => isForm(term, word)));
  if (wanted.length === 0 || showsMatch(`${title} ${start}`)) return start;
  const text = `${summary ?? ''} ${content ?? ''}`;
  for (const { 0: word, index } of text.matchAll(/\S{1,40}/gu)) {
    if (showsMatch(word))
      return `…${clip(text.slice(Math.max(0, index - LEAD_CHARS)).replace(/^\S{0,20}\s/, ''), SNIPPET_CHARS)}`;
  }
  return start;
}

const timeOf = ({ published, updated }: Item): number => Date.parse(published ?? updated ?? '') || 0;

export async function searchFeeds(
  runtime: Runtime,
  { sources, query, page, cacheMs }: FeedRequest,
  context: ToolContext,
): Promise<ToolOutput> {
  const outcomes = await Promise.allSettled(sources.map(({ url }) => fetchFeed(runtime, url, cacheMs, context)));
  const feeds = sources.flatMap(({ site }, at) =>
    outcomes[at]?.status === 'fulfilled' ? [{ site, ...outcomes[at].value }] : [],
  );
  const failed = sources.flatMap(({ site }, at) =>
    outcomes[at]?.status === 'rejected' ? [{ site, error: explain(outcomes[at].reason) }] : [],
  );
  const failures = failed.map(({ site, error }) => `${site} was not searched: ${error}`);
  if (feeds.length === 0) {
    if (sources.length === 1) throw (outcomes[0] as PromiseRejectedResult).reason;
    throw new ToolError('bad_feed', 'No feed could be read.', 'Try again later.', { detail: failures });
  }

  const items: SiteItem[] = feeds.flatMap(({ site, items: own }) => own.map((item) => ({ site, ...item })));
  // One feed keeps the order that its publisher gave it.
  if (feeds.length > 1) items.sort((a, b) => timeOf(b) - timeOf(a));
  const matches = matcherOf(query);
  const found = query === '' ? items : items.filter((item) => matches(wholeText(item)));
  const results = found.slice(page.offset, page.offset + page.limit).map((item) => {
    const { site, title, url, id, published, updated } = item;
    return { site, title, url, snippet: snippetOf(item, query), id, published, updated };
  });
  const place = placeOf(page, results.length, found.length);

  const lines = results.map(({ site, title, url, snippet, published, updated }, at) => {
    const date = (published ?? updated)?.replace(/T(\d\d:\d\d):.*Z$/, ' $1 UTC');
    const about = [feeds.length > 1 && site, date].filter(Boolean).join(', ');
    return [`${page.offset + at + 1}. ${title ?? '(no title)'}${about && ` (${about})`}`, snippet, url]
      .filter(Boolean)
      .join('\n');
  });
  const heading = query === '' ? `${items.length} items.` : `${found.length} of ${items.length} items match.`;
  const advice =
    found.length === 0 && query !== ''
      ? ' An item must hold every word: try fewer or others, or no query for the latest.'
      : '';
  const more =
    place.next_offset === undefined
      ? ''
      : `[${found.length - place.next_offset} more: call again with offset ${place.next_offset}.]`;
  const source = feeds.length === 1 && feeds[0]?.title ? `Feed: ${feeds[0].title}` : '';
  return {
    content: [heading + advice, outside([source, ...lines].filter(Boolean).join('\n')), more, ...failures],
    data: {
      query,
      ...place,
      results,
      feeds: feeds.map(({ items: _items, ...feed }) => feed),
      ...(failed.length > 0 && { failed }),
    },
  };
}
