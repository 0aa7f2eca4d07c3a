import { counted, outside, type Segment } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { toUrl } from '../../engines/browser/navigation.js';
import type { Document } from '../../engines/reader/document.js';
import { bestPassages, formatPassages, type Passage } from '../../engines/reader/passages.js';
import { Reader, type Reading } from '../../engines/reader/reader.js';
import type { Runtime } from '../../engines/runtime.js';
import { clamp, endOfPart, flagsOf, headerOf, nameOf, notRead } from './wording.js';

const DEFAULT_CHARS = 8000;
/** Unless `max_chars` asks for more, a query is answered in about this many tokens for each passage. */
const TOKENS_A_PASSAGE = 72;
const MIN_TOKENS = 200;
const MAX_URLS = 10;
const BULK_PAGE_MS = 25_000;
const FRESH_MS = 60 * 60_000;
const BULK_START_CHARS = 600;

interface Excerpt {
  content: Segment[];
  text: string;
  passages?: Passage[];
}

function startOf({ markdown }: Document, maxChars: number): Excerpt {
  const text = markdown.slice(0, endOfPart(markdown, 0, maxChars));
  const left = markdown.length - text.length;
  return {
    text,
    content: [outside(text), left > 0 ? `[${left} more characters: read with a query or a larger max_chars]` : ''],
  };
}

function passagesOf(document: Document, query: string, count: number, maxChars?: number): Excerpt {
  const maxTokens = maxChars ? undefined : Math.max(MIN_TOKENS, count * TOKENS_A_PASSAGE);
  const passages = bestPassages(document, query, { count, maxChars: maxChars ?? DEFAULT_CHARS, maxTokens });
  const text = formatPassages(passages);
  return {
    text,
    passages,
    content: [text ? outside(text) : 'No passage matches the query. Try other words, or read without one.'],
  };
}

function dataOf({ source, change }: Reading, { text, passages }: Excerpt): Record<string, unknown> {
  const { url, title, format, pages, chars, hash, fetchedAt, method, isPaywalled, addressesAi } = source;
  const flags = Object.entries({ PAYWALL: isPaywalled, CHANGED: change, ATTENTION: addressesAi }).flatMap(
    ([flag, isSet]) => (isSet ? flag : []),
  );
  return { url, title, format, pages, chars, hash, fetched_at: fetchedAt, fetch_method: method, flags, text, passages };
}

interface ReadArguments {
  url?: string;
  query?: string;
  k?: number;
  max_chars?: number;
}

export async function read(
  runtime: Runtime,
  { url, query, k, max_chars }: ReadArguments,
  context: ToolContext,
): Promise<ToolOutput> {
  let reading: Reading;
  try {
    reading = await new Reader(runtime, context).visit(url);
  } catch (error) {
    return notRead(error);
  }
  const maxChars = max_chars === undefined ? undefined : clamp(max_chars, 300, 60_000);
  const excerpt = query?.trim()
    ? passagesOf(reading.document, query, clamp(k ?? 5, 1, 12), maxChars)
    : startOf(reading.document, maxChars ?? DEFAULT_CHARS);
  return { content: [...headerOf(reading), ...excerpt.content], data: dataOf(reading, excerpt) };
}

interface OpenManyArguments {
  urls: string[];
  query?: string;
  k?: number;
  force?: boolean;
}

interface Outcome {
  isRead: boolean;
  content: Segment[];
  data: Record<string, unknown>;
}

async function openOne(
  reader: Reader,
  address: string,
  label: string,
  { query, k, force }: OpenManyArguments,
): Promise<Outcome> {
  try {
    const url = toUrl(address);
    const kept = force ? undefined : await reader.evidence.recall(url.href);
    const earlier = kept && Date.now() - Date.parse(kept.source.fetchedAt) < FRESH_MS ? kept : undefined;
    const reading = earlier ?? (await reader.read(url, { isBulk: true, timeoutMs: BULK_PAGE_MS }));
    const { document, source } = reading;
    const excerpt = query?.trim()
      ? passagesOf(document, query, clamp(k ?? 2, 1, 5))
      : startOf(document, BULK_START_CHARS);
    const status = `${label} ${earlier ? 'Already read' : 'Read'}, ${source.chars} chars`;
    const content = [status, ...flagsOf(reading), outside(nameOf(source)), ...excerpt.content];
    return { isRead: true, content, data: { ...dataOf(reading, excerpt), read: true } };
  } catch (error) {
    const failure = notRead(error);
    return {
      isRead: false,
      content: [`${label} ${address} ${failure.content}`],
      data: { url: address, read: false, error: failure.error },
    };
  }
}

export async function openMany(runtime: Runtime, args: OpenManyArguments, context: ToolContext): Promise<ToolOutput> {
  const urls = [...new Set(args.urls)];
  if (urls.length === 0 || urls.length > MAX_URLS)
    throw new ToolError('invalid_arguments', `urls has ${urls.length} addresses.`, `Give 1 to ${MAX_URLS} at a time.`);
  const reader = new Reader(runtime, context);
  let done = 0;
  const outcomes = await Promise.all(
    urls.map((url, index) =>
      openOne(reader, url, `[${index + 1}]`, args).finally(() =>
        context.progress({ progress: ++done, total: urls.length }),
      ),
    ),
  );
  const readCount = outcomes.filter(({ isRead }) => isRead).length;
  return {
    content: [`Read ${readCount} of ${counted(urls.length, 'page')}.`, ...outcomes.flatMap(({ content }) => content)],
    data: { pages: outcomes.map(({ data }) => data) },
    error:
      readCount > 0 ? undefined : { code: 'not_read', message: 'No page could be read.', hint: 'Use other sources.' },
  };
}
