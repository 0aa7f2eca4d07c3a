// The one reader: it gets a page, and keeps what it read as evidence and what it could not as a gap.
import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import type { SessionSlot } from '../../core/session.js';
import type { ToolContext } from '../../core/tool.js';
import { toUrl } from '../browser/navigation.js';
import { placement } from '../placement.js';
import type { Runtime } from '../runtime.js';
import { currentPage, type TabPage, tabPage } from './browsing.js';
import type { Document } from './document.js';
import { type Change, Evidence, pageAddress, type Source } from './evidence.js';
import { type Fetched, type FetchOptions, fetchPage, fromBrowser, fromDownload, refuseWalls } from './fetching.js';
import { addressesAi, isPaywalled, pagingIn } from './notices.js';

/** The state of the tab when another page was last read. While the tab stays so, that page is the current one. */
const passedOver: SessionSlot<{ tab?: string }> = { create: () => ({}) };

export interface Reading {
  source: Source;
  document: Document;
  change?: Change;
}

export class Reader {
  readonly evidence: Evidence;

  constructor(
    private readonly runtime: Runtime,
    private readonly context: ToolContext,
  ) {
    this.evidence = new Evidence(runtime, context);
  }

  read(url: URL, options: FetchOptions = {}): Promise<Reading> {
    return this.take(url, () => fetchPage(this.runtime, url, this.context, options));
  }

  /** Reads a page and makes it the current one. With no address, reads the current one: the tab's or the last visited, whichever came later. */
  async visit(address: string | undefined): Promise<Reading> {
    const { session } = this.context;
    const tab = tabPage(session);
    if (!address && tab && tab.state !== session.use(passedOver).tab) return this.readTab(tab);
    if (!address && !tab) await this.runtime.use(placement).refuseIfElsewhere(session, 'tabs');
    const wanted = address || (await this.evidence.lastVisited());
    if (!wanted) throw new ToolError('no_page', 'No page is open.', 'Give a url.');
    const url = toUrl(wanted);
    session.use(passedOver).tab = url.href === tab?.url ? undefined : tab?.state;
    await this.evidence.setVisited(url.href);
    return this.read(url, { isStyled: true });
  }

  private readTab({ url: address, isDownload, path }: TabPage): Promise<Reading> {
    const url = new URL(address);
    const { runtime, context } = this;
    return this.take(url, async () => {
      if (path) return fromDownload(url, path, context);
      const shown = isDownload ? undefined : await fromBrowser(await currentPage(runtime, context));
      return shown ?? fetchPage(runtime, url, context, { render: 'never' });
    });
  }

  /** Records what `fetch` brings as a source, or its failure as a gap. */
  async take(requested: URL, fetch: () => Promise<Fetched>): Promise<Reading> {
    let fetched: Fetched;
    try {
      fetched = await fetch();
      refuseWalls(fetched);
    } catch (error) {
      if (error instanceof ToolError) await this.evidence.recordGap(requested.href, error.code, error.message);
      throw error;
    }
    const { url, status, method, document } = fetched;
    const { title, format, pages, notes, text } = document;
    if (document.main.some(({ isHidden }) => isHidden))
      notes.push('The page hides this text until its scripts run, so it cannot be cited.');
    const source: Source = {
      url: pageAddress(url.href),
      title,
      format,
      pages,
      chars: text.length,
      // Not every tool applies linked style sheets, and that must not look like a change.
      hash: digest(fetched.unstyledText ?? text).slice(0, 8),
      fetchedAt: new Date().toISOString(),
      status,
      method,
      isPaywalled: isPaywalled(document),
      addressesAi: addressesAi(document),
      paging: format === 'html' ? pagingIn(document.blocks)?.text : undefined,
      notes,
    };
    return { source, document, change: await this.evidence.record(requested.href, source, document) };
  }
}
