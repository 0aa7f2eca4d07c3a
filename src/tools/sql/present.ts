import { counted } from '../../core/content.js';
import { parseExactJson, stringifyJson } from '../../core/json.js';
import type { ToolOutput } from '../../core/tool.js';
import type { Column, Outcome } from '../../engines/sql/database.js';

/** A later column of the same name gets a number, so that both survive as keys. */
function uniqueNames(columns: readonly Column[]): string[] {
  const given = new Set(columns.map(({ name }) => name));
  if (given.size === columns.length) return [...given];
  const taken = new Set<string>();
  return columns.map(({ name }) => {
    let unique = name;
    for (let copy = 2; taken.has(unique) || (unique !== name && given.has(unique)); copy++) unique = `${name}_${copy}`;
    taken.add(unique);
    return unique;
  });
}

/** Text that could be taken for a break between cells or rows, for NULL, or for quoted text. */
const NEEDS_QUOTES = /[\p{Cc}\u2028\u2029]|^(?:$|NULL$|["\s])|\s$/u;

function cellText(cell: unknown): string {
  if (cell === null) return 'NULL';
  if (typeof cell === 'string') return NEEDS_QUOTES.test(cell) ? JSON.stringify(cell) : cell;
  return typeof cell === 'object' ? stringifyJson(cell) : String(cell);
}

/** SQLite lets any text into a JSON column. */
function jsonOrText(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return text;
  }
}

interface Presentation {
  isRead: boolean;
  emitsVisual: boolean;
  /** How to get the rows after this page. */
  nextStep: string;
  notes: readonly string[];
}

/** The column names once, then a line for each row, with tabs between cells. */
export function present(outcome: Outcome, { isRead, emitsVisual, nextStep, notes }: Presentation): ToolOutput {
  const { columns, hasMore, changed, insertId } = outcome;
  const names = uniqueNames(columns);
  const lines = names.length > 0 ? [names.map(cellText).join('\t')] : [];
  const rows = outcome.rows.map((raw) => {
    const cells = raw.map((cell, at) => (columns[at]?.isJson && typeof cell === 'string' ? jsonOrText(cell) : cell));
    lines.push(cells.map(cellText).join('\t'));
    return Object.fromEntries(names.map((name, at) => [name, cells[at]]));
  });

  const shown = counted(rows.length, 'row');
  if (isRead) lines.push(hasMore ? `(${shown}; has_more: ${nextStep})` : `(${shown})`);
  else lines.push(changed === undefined ? 'Done.' : `Done: ${counted(changed, 'row')} affected.`);
  if (insertId !== undefined) lines.push(`LAST_INSERT_ID() is ${insertId}.`);
  if (!isRead && hasMore) lines.push(`It returned more than the ${shown} shown.`);
  lines.push(...notes, ...(outcome.notes ?? []));

  const data = { columns: names, rows, row_count: rows.length, has_more: hasMore };
  return {
    content: lines.join('\n'),
    data:
      changed === undefined ? data : { ...data, rows_affected: changed, ...(insertId && { last_insert_id: insertId }) },
    visual:
      emitsVisual && names.length > 0
        ? [{ type: 'table', columns: names.map((key) => ({ key, title: key })), rows }]
        : undefined,
  };
}
