import { head } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { Item } from '../../engines/browser/view.js';
import { type LineOptions, lineOf } from './lines.js';

const DEFAULT_PAGE_CHARS = 12_000;

const MAX_LINE_CHARS = 1500;

/** Text too long for one line goes on in the next, so that paging reaches all of it. */
function wrapped(item: Item, maxChars: number): Item[] {
  if (item.kind !== 'text' || item.text.length <= maxChars) return [item];
  const parts: Item[] = [];
  for (let at = 0; at < item.text.length; ) {
    const piece = head(item.text.slice(at, at + maxChars + 1), maxChars);
    const space = at + piece.length < item.text.length ? piece.lastIndexOf(' ') : -1;
    const text = space > maxChars / 2 ? piece.slice(0, space + 1) : piece;
    parts.push({ ...item, text: text.trimEnd() });
    at += text.length;
  }
  return parts;
}

export function noSuchPage(page: number, pages: number): ToolError {
  return new ToolError('invalid_arguments', `There is no page ${page}.`, `The last is ${Math.max(1, pages)}.`);
}

/** One page of the items' lines. Only those on it are given refs. */
export function pageOfLines(
  items: readonly Item[],
  { page = 1, max_chars = DEFAULT_PAGE_CHARS }: { page?: number; max_chars?: number },
  tool: string,
  options?: LineOptions,
): { lines: string[]; more: string } {
  const maxChars = Math.max(100, max_chars);
  const wanted: Item[] = [];
  let [pages, used] = [1, 0];
  for (const item of items.flatMap((each) => wrapped(each, Math.min(MAX_LINE_CHARS, maxChars - 1)))) {
    const length = lineOf(item, { ...options, ref: 'e1000' }).length + 1;
    if (used > 0 && used + length > maxChars) [pages, used] = [pages + 1, 0];
    used += length;
    if (pages === page) wanted.push(item);
  }
  if (page > pages || page < 1) throw noSuchPage(page, pages);
  const next = page < pages ? ` For more, call ${tool} with page: ${page + 1}, or with query.` : '';
  return {
    lines: wanted.map((item) => lineOf(item, options)),
    more: pages > 1 ? `Page ${page} of ${pages}.${next}` : '',
  };
}
