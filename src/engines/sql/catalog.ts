import { ToolError } from '../../core/errors.js';
import type { Caller, Database, Dialect } from './database.js';
import { quoteName } from './sql-text.js';

export interface ColumnInfo {
  name: string;
  type: string;
  nullable: boolean;
  primary_key?: true;
  /** As `table.column`. */
  references?: string;
  comment?: string;
}

export interface TableInfo {
  /** With its schema, where a query needs that. */
  name: string;
  view?: true;
  comment?: string;
  columns: ColumnInfo[];
}

const MAX_COLUMNS = 500_000;

/**
 * For each dialect, a query of columns (table, is a view, table's comment, column, type, is nullable, comment)
 * and one of keys (table, column, what it references or NULL for a primary key). Joined, they are slow in a large catalogue.
 */
const QUERIES: Record<Dialect, [columns: string, keys: string]> = {
  postgres: [
    `SELECT c.oid::regclass::text, c.relkind IN ('v', 'm'), td.description, quote_ident(a.attname),
       replace(replace(replace(format_type(a.atttypid, a.atttypmod), ' without time zone', ''), ' with time zone', 'tz'), 'character varying', 'varchar')
         || coalesce((SELECT '(' || string_agg(quote_literal(enumlabel), ',' ORDER BY enumsortorder) || ')' FROM pg_enum WHERE enumtypid = a.atttypid), ''),
       NOT a.attnotnull, cd.description
     FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
     JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
     LEFT JOIN pg_description td ON td.classoid = 'pg_class'::regclass AND td.objoid = c.oid AND td.objsubid = 0
     LEFT JOIN pg_description cd ON cd.classoid = 'pg_class'::regclass AND cd.objoid = c.oid AND cd.objsubid = a.attnum
     WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND n.nspname !~ '^(pg_|information_schema$)'
       AND has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, a.attnum, 'SELECT, INSERT, UPDATE')
     ORDER BY n.nspname, c.relname, a.attnum`,
    `SELECT k.conrelid::regclass::text, quote_ident(a.attname), k.confrelid::regclass::text || '.' || quote_ident(f.attname)
     FROM pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) AS pair(own, other)
     JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = pair.own
     LEFT JOIN pg_attribute f ON f.attrelid = k.confrelid AND f.attnum = pair.other
     WHERE k.contype IN ('p', 'f') AND k.conparentid = 0`,
  ],
  mysql: [
    `SELECT name, is_view, about, column_name, column_type, is_nullable, remark FROM (
       SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name) AS name, 0 AS place, table_type = 'VIEW' AS is_view,
         IF(table_type = 'VIEW', '', table_comment) AS about, NULL AS column_name, NULL AS column_type, NULL AS is_nullable, NULL AS remark
       FROM information_schema.tables WHERE ${inMysqlScope()}
       UNION ALL
       SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name), ordinal_position, 0, NULL,
         column_name, CAST(column_type AS CHAR), is_nullable = 'YES', CAST(column_comment AS CHAR)
       FROM information_schema.columns WHERE ${inMysqlScope()}
     ) AS parts ORDER BY name, place`,
    `SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name), column_name,
       CONCAT(referenced_table_name, '.', referenced_column_name)
     FROM information_schema.key_column_usage
     WHERE ${inMysqlScope()} AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)`,
  ],
  duckdb: [
    `SELECT ${duckDbName()}, t.table_oid IS NULL AND database_name <> 'temp', coalesce(t.comment, v.comment), column_name, data_type, is_nullable, c.comment
     FROM duckdb_columns() c LEFT JOIN (SELECT table_oid, comment FROM duckdb_tables()) t ON t.table_oid = c.table_oid
     LEFT JOIN (SELECT view_oid, comment FROM duckdb_views()) v ON v.view_oid = c.table_oid
     WHERE NOT internal AND schema_name <> 'toolrig_init' ORDER BY 1, column_index`,
    `SELECT ${duckDbName()}, unnest(constraint_column_names), referenced_table || '.' || unnest(referenced_column_names)
     FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'FOREIGN KEY')`,
  ],
  sqlite: [
    `SELECT t.name, t.type = 'view', NULL, c.name, c.type, NOT c."notnull", NULL FROM sqlite_schema t, pragma_table_info(t.name) c
     WHERE t.type IN ('table', 'view') AND t.name NOT GLOB 'sqlite_*' ORDER BY t.name, c.cid`,
    `SELECT t.name, c.name, NULL FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.pk > 0
     UNION ALL SELECT t.name, k."from", k."table" || coalesce('.' || k."to", '') FROM sqlite_schema t, pragma_foreign_key_list(t.name) k`,
  ],
};

function inMysqlScope(): string {
  const system = "'mysql', 'sys', 'information_schema', 'performance_schema'";
  return `(table_schema = DATABASE() OR DATABASE() IS NULL AND table_schema NOT IN (${system}))`;
}

function duckDbName(): string {
  return `concat_ws('.', CASE WHEN database_name NOT IN (current_database(), 'temp') THEN database_name END, nullif(schema_name, 'main'), table_name)`;
}

type ColumnRow = [string, unknown, string | null, string | null, string, unknown, string | null];

/** The tables and views that the connection's role may use. */
export async function readCatalog(database: Database, dialect: Dialect, caller: Caller): Promise<TableInfo[]> {
  const rowsOf = async (sql: string): Promise<unknown[][]> => {
    const statement = { pieces: [sql], values: [], isRead: true, isDeclared: true, maxRows: MAX_COLUMNS };
    const { rows, hasMore } = await database.run(statement, caller);
    if (hasMore) throw catalogTooLarge();
    return rows;
  };
  const [columnQuery, keyQuery] = QUERIES[dialect];
  const tables = new Map<string, TableInfo>();
  for (const [table, isView, about, name, type, isNullable, comment] of (await rowsOf(columnQuery)) as ColumnRow[]) {
    if (!tables.has(table))
      tables.set(table, {
        name: table,
        ...(isView ? { view: true } : {}),
        ...(about && { comment: about }),
        columns: [],
      });
    if (name !== null)
      tables.get(table)?.columns.push({ name, type, nullable: Boolean(isNullable), ...(comment && { comment }) });
  }
  for (const [table, name, references] of (await rowsOf(keyQuery)) as [string, string, string | null][]) {
    const column = tables.get(table)?.columns.find((candidate) => candidate.name === name);
    if (column) Object.assign(column, references ? { references } : { primary_key: true, nullable: false });
  }
  return [...tables.values()];
}

/** Names as a statement must write them, such as a file's column "Unit price". PostgreSQL has quoted its own. */
export function withQuotedNames(tables: TableInfo[], dialect: Dialect): TableInfo[] {
  if (dialect === 'postgres') return tables;
  const quote = dialect === 'mysql' ? (name: string): string => `\`${name.replaceAll('`', '``')}\`` : quoteName;
  const written = (name: string): string => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) ? name : quote(name));
  return tables.map((table) => ({
    ...table,
    name: table.name.split('.').map(written).join('.'),
    columns: table.columns.map((column) => ({ ...column, name: written(column.name) })),
  }));
}

function catalogTooLarge(): ToolError {
  const message = `The database has over ${MAX_COLUMNS} columns, or 32 MB of names and comments.`;
  return new ToolError('too_large', message, 'Query information_schema instead.');
}
