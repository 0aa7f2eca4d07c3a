// What a session has read, cited and failed to read. It lives in the store, encrypted, so that any process can check a quote.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { digest } from '../../core/digest.js';
import { lazy } from '../../core/lazy.js';
import type { Collection, Collections } from '../../core/store.js';
import type { ToolContext } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import { type Block, plainText } from './block.js';
import { CitablePage, type Quotation, type Quoter, quoterOf } from './citable-page.js';
import { Document, type Unstyled } from './document.js';
import { styledBlocks } from './linked-styles.js';
import { ABSENT, type Refusal } from './quotes.js';

const KEPT = { ttlMs: 7 * 24 * 60 * 60_000 };
const TRACKING = /^(?:utm_\w+|fbclid|gclid|dclid|msclkid|yclid|srsltid|igshid|mc_[ce]id|_ga|_gl)$/i;

/** A page that was read. */
export interface Source {
  /** After redirects. */
  url: string;
  title: string;
  format: Document['format'];
  pages?: number;
  chars: number;
  /** Of the main content. */
  hash: string;
  fetchedAt: string;
  status: number;
  method: 'http' | 'browser';
  isPaywalled: boolean;
  addressesAi: boolean;
  /** The page's own words, such as "showing 1-5 of 13". */
  paging?: string;
  notes: string[];
}

export interface Citation extends Quotation {
  url: string;
  isStale: boolean;
}

export interface Gap {
  url: string;
  code: string;
  reason: string;
}

/** How a page differs from its last reading. */
export interface Change {
  holding: number;
  stale: number;
}

export type Verdict =
  | { verdict: 'NOT READ'; gap: Gap | undefined }
  | { verdict: 'HIDDEN' }
  | ({ verdict: 'NOT VERIFIED' } & Refusal)
  | { verdict: 'VERIFIED'; citation: Citation };

type StoredBlock = Block & { isMain: boolean };

interface StoredText {
  base: string;
  blocks: StoredBlock[];
}

interface CitablePages {
  quote: Quoter;
  /** With the text that was read but turns out to be hidden. */
  whole(): CitablePage;
}

/** By session and reading, as a page is mostly quoted several times in a row. The size is in characters. */
const lastCited: Engine<LRUCache<string, CitablePages>> = () =>
  new LRUCache({ max: 50, maxSize: 4_000_000, ttl: 10 * 60_000 });

/** An address without what does not change the page: its fragment, credentials and tracking parameters. */
export function pageAddress(address: string): string {
  const url = URL.parse(address);
  if (!url) return address;
  // A fragment that is a route does change it.
  url.hash = /^#!?\//.test(url.hash) ? (url.hash.split(':~:')[0] as string) : '';
  url.username = '';
  url.password = '';
  for (const name of [...url.searchParams.keys()]) if (TRACKING.test(name)) url.searchParams.delete(name);
  return url.href;
}

const keyOf = (address: string): string => digest(pageAddress(address)).slice(0, 32);

const packed = (html: string): string => deflateRawSync(html, { level: 1 }).toString('base64');

const unpacked = (base64: string): string => inflateRawSync(Buffer.from(base64, 'base64')).toString();

/** The stored form keeps what any format has, and leaves out the elements of HTML. */
function storedBlocks({ blocks, main }: Document): StoredBlock[] {
  const inMain = new Set(main);
  return blocks.map((block) => {
    const { kind, text, marks, level, prefix, indent, language, rows, page, isHidden, isTitle } = block;
    return {
      kind,
      text,
      marks,
      level,
      prefix,
      indent,
      language,
      rows,
      page,
      isHidden,
      isTitle,
      isMain: inMain.has(block),
    };
  });
}

type Shelf = 'sources' | 'texts' | 'aliases' | 'citations' | 'gaps' | 'unstyled' | 'visits';

export class Evidence {
  constructor(
    private readonly runtime: Runtime,
    private readonly context: ToolContext,
  ) {}

  /** Keeps a reading under its address and the one asked for, and checks earlier citations against it. */
  async record(requested: string, source: Source, document: Document): Promise<Change | undefined> {
    const key = keyOf(source.url);
    const { vault, store } = this.runtime;
    const text = vault.seal({ base: document.base.href, blocks: storedBlocks(document) });
    const unstyled = document.unstyled && { ...document.unstyled, html: packed(document.unstyled.html) };
    return store.transaction(`evidence ${key}`, async (within) => {
      const earlier = await this.get<Source>('sources', key, within);
      await this.shelf('texts', within).set(key, text, KEPT);
      await (unstyled ? this.put('unstyled', key, unstyled, within) : this.shelf('unstyled', within).delete(key));
      await this.put('sources', key, source, within);
      for (const alias of new Set([key, keyOf(requested)])) {
        await this.shelf('aliases', within).set(alias, key, KEPT);
        await this.shelf('gaps', within).delete(alias);
      }
      if (!earlier) return undefined;
      const change = { holding: 0, stale: 0 };
      let hasLostOne = false;
      const quote = quoterOf(document.blocks, document.main);
      for (const entry of await this.shelf('citations', within).list({ prefix: key })) {
        const citation = vault.open<Citation>(entry.value);
        const isStale = 'fault' in quote(citation.quote, source.url);
        hasLostOne ||= isStale && !citation.isStale;
        change[isStale ? 'stale' : 'holding']++;
        await this.put('citations', entry.key, { ...citation, isStale }, within);
      }
      return earlier.hash !== source.hash || hasLostOne ? change : undefined;
    });
  }

  recordGap(address: string, code: string, reason: string): Promise<void> {
    return this.put('gaps', keyOf(address), { url: pageAddress(address), code, reason } satisfies Gap);
  }

  setVisited(address: string): Promise<void> {
    return this.put('visits', 'last', address);
  }

  lastVisited(): Promise<string | undefined> {
    return this.get('visits', 'last');
  }

  async closeGap(address: string): Promise<void> {
    await this.shelf('gaps').delete(keyOf(address));
  }

  /** The last reading of a page. */
  async recall(address: string): Promise<{ source: Source; document: Document } | undefined> {
    const source = await this.sourceAt(address);
    const text = source && (await this.get<StoredText>('texts', keyOf(source.url)));
    if (!source || !text) return undefined;
    const { blocks } = text;
    const main = blocks.filter(({ isMain }) => isMain);
    return { source, document: new Document({ ...source, base: new URL(text.base), blocks, main }) };
  }

  async cite(address: string, quote: string): Promise<Verdict> {
    const source = await this.sourceAt(address);
    const pages = source && (await this.citable(source));
    if (!pages) return { verdict: 'NOT READ', gap: await this.get<Gap>('gaps', keyOf(address)) };
    const { url } = source;
    const found = pages.quote(quote, url);
    if ('fault' in found) {
      const isHidden = found.fault === ABSENT && 'spans' in pages.whole().find(quote);
      return isHidden ? { verdict: 'HIDDEN' } : { verdict: 'NOT VERIFIED', ...found };
    }
    const citation = { url, ...found, isStale: false };
    await this.put('citations', keyOf(url) + digest(citation.quote), citation);
    return { verdict: 'VERIFIED', citation };
  }

  async all(): Promise<{ sources: Source[]; citations: Citation[]; gaps: Gap[] }> {
    const sources = (await this.list<Source>('sources')).sort((a, b) => a.fetchedAt.localeCompare(b.fetchedAt));
    const paywalls = sources
      .filter(({ isPaywalled }) => isPaywalled)
      .map(({ url }) => ({ url, code: 'paywall', reason: 'Paywall: only the free part was read.' }));
    return { sources, citations: await this.list('citations'), gaps: [...(await this.list<Gap>('gaps')), ...paywalls] };
  }

  private async sourceAt(address: string): Promise<Source | undefined> {
    const key = await this.shelf('aliases').get(keyOf(address));
    return key === undefined ? undefined : this.get<Source>('sources', key);
  }

  /** Linked style sheets can hide text too. Unless the reading has applied them, they are fetched once the page is cited. */
  private async citable({ url, fetchedAt, hash }: Source): Promise<CitablePages | undefined> {
    const { runtime, context } = this;
    const id = JSON.stringify([context.user, context.session.id, url, fetchedAt, hash]);
    const known = runtime.use(lastCited).get(id);
    if (known) return known;
    const stored = await this.get<StoredText>('texts', keyOf(url));
    if (!stored) return undefined;
    const unstyled = await this.get<Unstyled>('unstyled', keyOf(url));
    const blocks = unstyled
      ? await styledBlocks(runtime, { ...unstyled, html: unpacked(unstyled.html) }, context)
      : stored.blocks;
    const pages = {
      quote: quoterOf(
        blocks,
        stored.blocks.filter(({ isMain }) => isMain),
      ),
      whole: lazy(() => new CitablePage(stored.blocks)),
    };
    runtime.use(lastCited).set(id, pages, { size: plainText(stored.blocks).length + 1 });
    return pages;
  }

  private shelf(name: Shelf, within: Collections = this.runtime.store): Collection<string> {
    return within.collection(this.context.session, 'evidence', name);
  }

  private async get<T>(name: Shelf, key: string, within?: Collections): Promise<T | undefined> {
    const sealed = await this.shelf(name, within).get(key);
    return sealed === undefined ? undefined : this.runtime.vault.open<T>(sealed);
  }

  private put(name: Shelf, key: string, value: unknown, within?: Collections): Promise<void> {
    return this.shelf(name, within).set(key, this.runtime.vault.seal(value), KEPT);
  }

  private async list<T>(name: Shelf): Promise<T[]> {
    return (await this.shelf(name).list()).map(({ value }) => this.runtime.vault.open<T>(value));
  }
}
