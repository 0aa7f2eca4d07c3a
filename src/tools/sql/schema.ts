import { clip, counted } from '../../core/content.js';
import type { ToolOutput } from '../../core/tool.js';
import { Bm25 } from '../../engines/rank/bm25.js';
import { termsOf } from '../../engines/rank/terms.js';
import type { ColumnInfo, TableInfo } from '../../engines/sql/catalog.js';

const MAX_CHARS = 12_000;
const MAX_MATCHES = 10;

const remark = (comment: string | undefined): string => (comment ? ` ${JSON.stringify(comment)}` : '');

function describeColumn({ name, type, nullable, primary_key, references, comment }: ColumnInfo): string {
  const rule = primary_key ? ' PK' : nullable ? '' : ' NOT NULL';
  return `${name} ${type}`.trim() + rule + (references ? ` -> ${references}` : '') + remark(comment);
}

const describeTable = ({ name, view, comment, columns }: TableInfo): string =>
  `${view ? 'view ' : ''}${name}(${columns.map(describeColumn).join(', ')})${remark(comment)}`;

/** The leading items whose text fits, and always the first. */
function fitting<T>(items: readonly T[], textOf: (item: T) => string, maxChars: number): T[] {
  let chars = 0;
  const end = items.findIndex((item) => {
    chars += textOf(item).length + 2;
    return chars > maxChars;
  });
  return items.slice(0, end < 0 ? undefined : Math.max(end, 1));
}

/** Best first: the tables that `search` names, else those that hold its words, else those with it inside a name. */
function matching(tables: readonly TableInfo[], search: string): TableInfo[] {
  const plain = (name: string): string => name.toLowerCase().replace(/["`]/g, '');
  const asked = new Set([search.trim(), ...search.split(/[\s,]+/)].map(plain));
  const named = tables.filter(({ name }) => asked.has(plain(name)) || asked.has(plain(name).replace(/^.*\./, '')));
  const terms = (text: string): string[] => termsOf(text, { keepStopWords: true });
  const documents = tables.map(({ name, comment = '', columns }) => [
    // A word in a table's name counts three times.
    ...terms(`${name} ${name} ${name}`),
    ...termsOf(comment),
    ...columns.flatMap((column) => [...terms(column.name), ...termsOf(column.comment ?? '')]),
  ]);
  const ranked = new Bm25(documents).search(terms(search));
  const top = ranked[0]?.score ?? 0;
  const close = ranked.filter(({ score }) => score >= top / 4).map(({ index }) => tables[index] as TableInfo);
  const part = plain(search).replace(/[%*]/g, '').trim();
  const holders = tables.filter((table) => [table, ...table.columns].some(({ name }) => plain(name).includes(part)));
  return [...new Set([...named, ...close, ...holders])];
}

function output(lines: string[], shown: readonly TableInfo[], total: number): ToolOutput {
  const rows = shown.flatMap(({ name: table, columns }) =>
    columns.map(({ name: column, ...details }) => ({ table, column, ...details })),
  );
  return { content: lines, data: { tables: shown, rows, table_count: total, has_more: shown.length < total } };
}

function nameList(tables: readonly TableInfo[], maxChars: number): string {
  const names = fitting(tables, ({ name }) => name, maxChars).map(({ name }) => name);
  return names.join(', ') + (names.length < tables.length ? ` and ${tables.length - names.length} more` : '');
}

/** A line for each table. Where they are too many it gives their names, and `search` finds the ones that matter. */
export function presentSchema(tables: readonly TableInfo[], search: string | undefined): ToolOutput {
  if (tables.length === 0) return output(['The database has no tables.'], [], 0);
  if (search === undefined) {
    if (fitting(tables, describeTable, MAX_CHARS).length === tables.length)
      return output(tables.map(describeTable), tables, tables.length);
    const advice = `${counted(tables.length, 'table')}. For columns, call again with \`search\`: table names, or words to look for.`;
    return output([advice, nameList(tables, MAX_CHARS / 2)], [], tables.length);
  }
  const found = matching(tables, search);
  if (found.length === 0) {
    const miss = `No table, column or comment matches ${JSON.stringify(clip(search, 80))}.`;
    return output([`${miss} The tables: ${nameList(tables, MAX_CHARS / 10)}.`], [], 0);
  }
  const shown = fitting(found.slice(0, MAX_MATCHES), describeTable, MAX_CHARS);
  const others = found.slice(shown.length);
  const more = others.length > 0 ? [`Also matching: ${nameList(others, MAX_CHARS / 20)}.`] : [];
  return output([...shown.map(describeTable), ...more], shown, found.length);
}
