// The style sheets that a page links to can hide its text as well as its own can.
import { LRUCache } from 'lru-cache';
import { codeOf } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { headerOf } from '../net/http.js';
import { net } from '../net/net.js';
import { textOf } from '../net/response.js';
import type { Engine, Runtime } from '../runtime.js';
import type { Block } from './block.js';
import type { Document, Unstyled } from './document.js';
import { outlineOf, readHtml } from './html/page.js';

const MAX_SHEETS = 12;
const MAX_SHEET_BYTES = 4 * 1024 * 1024;
const CITING_WAIT_MS = 5000;
const READING_WAIT_MS = 2000;
const MAX_KEPT_SECS = 600;
const NOTABLE_CHARS = 200;

/** A site's pages share their sheets. They are fetched without cookies, so users can share them too. The size is in characters. */
const keptSheets: Engine<LRUCache<string, string>> = () => new LRUCache({ max: 200, maxSize: 8_000_000 });

/** Nothing, if no answer came. An error or a page in place of a sheet hides nothing, as in a browser. */
async function sheetAt(
  runtime: Runtime,
  address: string,
  timeoutMs: number,
  call: Cancellation,
): Promise<string | undefined> {
  const kept = runtime.use(keptSheets).get(address);
  if (kept) return kept;
  const response = await runtime
    .use(net)
    .request({ url: new URL(address), maxBytes: MAX_SHEET_BYTES, timeoutMs }, call)
    .catch(() => undefined);
  call.signal.throwIfAborted();
  if (!response) return undefined;
  if (response.status !== 200 || headerOf(response, 'content-type')?.includes('html')) return '';
  const sheet = await textOf(response);
  const secs = Math.min(Number(/\bmax-age=(\d+)/.exec(headerOf(response, 'cache-control') ?? '')?.[1]), MAX_KEPT_SECS);
  if (secs > 0) runtime.use(keptSheets).set(address, sheet, { size: sheet.length + 1, ttl: secs * 1000 });
  return sheet;
}

function sheetsOf(
  runtime: Runtime,
  { sheets }: Unstyled,
  timeoutMs: number,
  call: Cancellation,
): Promise<(string | undefined)[]> {
  return Promise.all(sheets.slice(0, MAX_SHEETS).map((address) => sheetAt(runtime, address, timeoutMs, call)));
}

/** The blocks that stay visible under the page's linked style sheets. */
export async function styledBlocks(
  runtime: Runtime,
  unstyled: Unstyled,
  call: Cancellation,
): Promise<readonly Block[]> {
  const sheets = await sheetsOf(runtime, unstyled, CITING_WAIT_MS, call);
  return outlineOf(unstyled.html, { linkedStyles: sheets.map((sheet) => sheet ?? '') }).blocks;
}

/** A page read again under its linked style sheets. If one gives no answer, the page stays `unstyled`, so that citing asks again. */
export async function styledDocument(
  runtime: Runtime,
  document: Document,
  url: URL,
  call: Cancellation,
): Promise<Document> {
  const { unstyled } = document;
  if (!unstyled) return document;
  const sheets = await sheetsOf(runtime, unstyled, READING_WAIT_MS, call);
  if (!sheets.some(Boolean)) return document;
  const linkedStyles = sheets.map((sheet) => sheet ?? '');
  let styled: Document;
  try {
    styled = readHtml(unstyled.html, url, { linkedStyles, hasAllStyles: !sheets.includes(undefined) });
  } catch (error) {
    if (codeOf(error) !== 'too_large') throw error;
    document.notes.push('Its style sheets take too long to apply, so this may hold hidden text, and cannot be cited.');
    return document;
  }
  if (styled.text.length <= document.text.length - NOTABLE_CHARS)
    styled.notes.push('Text that the page hides is left out. A click in the browser may show it.');
  return styled;
}
