import { ToolError } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import type { TableBlock, TableColumn } from '../../engines/visual/blocks.js';
import type { Sheet } from './rows.js';

const MAX_ROWS = 100_000;
const MAX_COLUMNS = 500;

/** The columns that came with the data, where they are more than names. */
export function columnsIn(value: unknown): TableColumn[] | undefined {
  const columns = isRecord(value) && Array.isArray(value.columns) ? value.columns : [];
  if (columns.length === 0 || !columns.every((column) => isRecord(column) && typeof column.key === 'string'))
    return undefined;
  return columns.map(({ key, title }) => ({ key, title: typeof title === 'string' ? title : key }));
}

/** With `columns`, the rows keep only those, so that a column the operator left out reaches nobody. */
export function tableOfSheet(sheet: Sheet, columns?: readonly TableColumn[]): { block: TableBlock; notes: string[] } {
  if (sheet.rows.length > MAX_ROWS || (columns ?? sheet.keys()).length > MAX_COLUMNS)
    throw new ToolError(
      'too_large',
      'A table holds at most 100,000 rows and 500 columns.',
      'Group, filter or limit the data first.',
    );
  const block = { type: 'table', options: { sortable: true, paged: true } } as const;
  if (!columns)
    return {
      block: { ...block, columns: sheet.keys().map((key) => ({ key, title: key })), rows: [...sheet.rows] },
      notes: [],
    };
  const fields = columns.map(({ key }) => sheet.find(key));
  // With none of the columns, the data is not what this table is for.
  if (!fields.some(Boolean)) sheet.field(columns[0]?.key ?? '');
  const rows = sheet.rows.map((row) =>
    Object.fromEntries(columns.map(({ key }, index) => [key, fields[index]?.of(row) ?? null])),
  );
  return {
    block: { ...block, columns: columns.map((column) => ({ ...column, title: column.title ?? column.key })), rows },
    notes: columns.flatMap(({ key }, index) => (fields[index] ? [] : `The data has no column "${key}".`)),
  };
}
