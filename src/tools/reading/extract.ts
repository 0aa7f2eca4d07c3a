import { clip, counted, outside, type Segment } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import type { Document, Link } from '../../engines/reader/document.js';
import { listsOf, type Records, tablesOf } from '../../engines/reader/html/records.js';
import { markdownTable } from '../../engines/reader/markdown.js';
import { pagingIn } from '../../engines/reader/notices.js';
import { Reader } from '../../engines/reader/reader.js';
import type { Runtime } from '../../engines/runtime.js';
import { flagsOf } from './wording.js';

const DEFAULT_ROWS = 30;
const CONTEXT_CHARS = 40;
const NEXT_PAGE =
  /^(?:(?:next|older)(?: page| posts| results)?|(?:load|show) more(?: \w+)?|далее|следующая|下一页)\W*$|^[›»→>]$/i;

const has = (text: string, part = ''): boolean => text.toLowerCase().includes(part.toLowerCase());

function matchesAny(text: string, where = ''): boolean {
  const terms = where
    .split('|')
    .map((term) => term.trim())
    .filter(Boolean);
  return terms.length === 0 || terms.some((term) => has(text, term));
}

async function htmlPage(
  runtime: Runtime,
  url: string | undefined,
  context: ToolContext,
): Promise<{ document: Document; outline: NonNullable<Document['outline']>; flags: string[] }> {
  const reading = await new Reader(runtime, context).visit(url);
  const { document } = reading;
  if (document.outline) return { document, outline: document.outline, flags: flagsOf(reading) };
  throw new ToolError('unsupported_content', `The page is ${document.format}, not HTML.`, 'Use read with a query.');
}

/** A column by its name, its index from 0, or a part of its name. */
function columnOf({ columns }: Records, wanted: string): number {
  const exact = columns.findIndex((name) => name.toLowerCase() === wanted.toLowerCase());
  if (exact >= 0) return exact;
  if (/^\d+$/.test(wanted)) return Number(wanted) < columns.length ? Number(wanted) : -1;
  return columns.findIndex((name) => has(name, wanted));
}

/** The chosen columns of the tables that have them all. */
function withColumns<T extends Records>(all: T[], select: string[]): T[] {
  if (select.length === 0) return all;
  const fitting = all.flatMap((records) => {
    const indexes = select.map((wanted) => columnOf(records, wanted));
    const pick = (cells: string[]): string[] => indexes.map((index) => cells[index] ?? '');
    return indexes.includes(-1) ? [] : { ...records, columns: pick(records.columns), rows: records.rows.map(pick) };
  });
  if (fitting.length > 0) return fitting;
  const detail = outside(all.map(({ columns }) => `Columns: ${columns.join(', ')}`).join('\n'));
  throw new ToolError(
    'invalid_arguments',
    `No table or list has the columns ${select.join(', ')}.`,
    'Choose by name, or by index from 0.',
    { detail },
  );
}

/** Whether the page shows all that it says there is, judged by the table or list of the size that it states, else the longest. */
function completeness(document: Document, all: readonly Records[]): { verdict: string; total?: number; next?: string } {
  const paging = pagingIn(document.blocks);
  const next = document.links.find(({ text, isNext }) => isNext || NEXT_PAGE.test(text))?.url;
  const total = paging?.total;
  if (total !== undefined) {
    const counts = all.map(({ rows }) => rows.length);
    const shown = counts.find((count) => count === paging?.shown) ?? Math.max(...counts);
    if (shown < total) return { verdict: `PARTIAL: ${shown} of ${total}`, total, next };
    // Beside a link to the next page, a bare "20 results" is the size of this one.
    if (!next || paging?.shown) return { verdict: `COMPLETE: ${total} of ${total}`, total, next };
  }
  const hasMore =
    next || paging?.hasMorePages || document.blocks.some(({ text }) => text.length > 3 && NEXT_PAGE.test(text));
  return { verdict: hasMore ? 'PARTIAL: there are more pages' : 'The page states no total and no next page', next };
}

interface ExtractArguments {
  kind: 'tables' | 'lists';
  max_rows?: number;
  where?: string;
  select?: string[];
  url?: string;
}

export async function extract(runtime: Runtime, args: ExtractArguments, context: ToolContext): Promise<ToolOutput> {
  const { kind, where, select = [] } = args;
  const maxRows = Math.max(1, Number(args.max_rows ?? DEFAULT_ROWS));
  const { document, outline, flags } = await htmlPage(runtime, args.url, context);
  const all = kind === 'tables' ? tablesOf(outline) : listsOf(outline, document);
  if (all.length === 0)
    return { content: `The page has no ${kind}. Try the other kind, or read.`, data: { [kind]: [] } };

  const matching = all.map((records) => ({
    ...records,
    count: records.rows.length,
    rows: records.rows.filter((row) => matchesAny(row.join(' '), where)),
  }));
  const chosen = withColumns(matching, select);
  const { verdict, total, next } = completeness(document, all);
  const described = chosen.flatMap(({ title, columns, rows, count }, index): Segment[] => {
    const size = where ? `${rows.length} of ${counted(count, 'row')} match` : counted(count, 'row');
    const cut =
      rows.length > maxRows
        ? `; the first ${maxRows} follow, raise max_rows for the other ${rows.length - maxRows}`
        : '';
    const table = rows.length > 0 ? markdownTable([columns, ...rows.slice(0, maxRows)]) : '';
    return [`${kind === 'tables' ? 'Table' : 'List'} ${index + 1}: ${size}${cut}`, outside(title), outside(table)];
  });
  const data = chosen.map(({ title, columns, rows, count }) => ({
    title,
    columns,
    rows: rows.slice(0, maxRows),
    total_rows: count,
  }));
  return {
    content: [...flags, `${verdict}.`, outside(next ? `Next page: ${next}` : ''), ...described],
    data: { [kind]: data, verdict, total, next_page: next },
  };
}

interface LinksArguments {
  same_origin?: boolean;
  text_contains?: string;
  href_contains?: string;
  limit?: number;
  where?: string;
  url?: string;
}

/** The words on both sides of a link. */
function wordsAround({ text, context }: Link): string {
  const at = text ? context.indexOf(text) : -1;
  if (at < 0 || context === text) return '';
  const start = Math.max(0, at - CONTEXT_CHARS);
  return `${start > 0 ? '…' : ''}${clip(context.slice(start), at - start + text.length + CONTEXT_CHARS)}`;
}

export async function links(runtime: Runtime, args: LinksArguments, context: ToolContext): Promise<ToolOutput> {
  const { document } = await htmlPage(runtime, args.url, context);
  const byUrl = new Map<string, Link>();
  for (const link of document.links) {
    const isWanted =
      (!args.same_origin || new URL(link.url).origin === document.base.origin) &&
      has(link.text, args.text_contains) &&
      has(link.url, args.href_contains) &&
      matchesAny(`${link.text} ${link.url} ${link.context}`, args.where);
    if (isWanted && !byUrl.get(link.url)?.text) byUrl.set(link.url, link);
  }
  const shown = [...byUrl.values()]
    .slice(0, Math.max(1, Number(args.limit ?? DEFAULT_ROWS)))
    .map((link) => ({ text: link.text, url: link.url, context: wordsAround(link) }));
  const cut = shown.length < byUrl.size ? `; the first ${shown.length} follow, raise limit or filter for the rest` : '';
  const lines = shown.map(({ text, url, context }) => `[${clip(text, 120)}](${url}) ${context}`.trim());
  return {
    content: [`${counted(byUrl.size, 'link')}${cut}.`, outside(lines.join('\n'))],
    data: { links: shown, total: byUrl.size },
  };
}
