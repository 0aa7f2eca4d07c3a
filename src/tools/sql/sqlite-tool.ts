import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import type { TableInfo } from '../../engines/sql/catalog.js';
import type { Database } from '../../engines/sql/database.js';
import { codeOnly } from '../../engines/sql/sql-text.js';
import { type DeclaredTables, declaredTables } from '../../engines/sql/sqlite/tables.js';
import { defineKind } from '../kind.js';
import { pageKeys } from './config.js';
import { databaseTool } from './database-tool.js';

const config = z.strictObject({
  tables: declaredTables.default({}).describe('Tables by name. They are made, and brought up to date, on use.'),
  ...pageKeys,
});

const loadEngine = lazy(() => import('../../engines/sql/sqlite/client.js'));

/** A wrong guess is safe: SQLite refuses any write in a query. */
function operationFor(sql: string): 'query' | 'execute' {
  const code = codeOnly(sql, 'sqlite');
  return /^\s*(?:select|values|explain|pragma|with\b(?!.*\)\s*(?:insert|update|delete|replace)\b))/is.test(code)
    ? 'query'
    : 'execute';
}

function addDeclarations(stored: TableInfo[], tables: DeclaredTables): void {
  for (const table of stored) {
    const declared = tables[table.name];
    table.comment = declared?.description;
    for (const column of table.columns) {
      const { type = column.type, required, description } = declared?.columns?.[column.name] ?? {};
      Object.assign(column, { type, nullable: column.nullable && !required, comment: description });
    }
  }
}

export const sqliteTool = defineKind({
  summary: 'SQL on tables that the config declares, kept for each user and agent.',
  config,
  create({ tables, ...page }, host) {
    const database: Database = {
      run: async (statement, caller) =>
        host.runtime.use((await loadEngine()).agentSqlite).run(tables, statement, caller),
    };
    const outline = Object.entries(tables).map(([name, { columns }]) => {
      const parts = Object.entries(columns).map(([column, { type }]) => `${column} ${type}`);
      return `${name}(${parts.join(', ')})`;
    });
    const backend = {
      subject: `your own SQLite database, kept between conversations${outline.length > 0 ? `: ${outline.join('; ')}` : ''}`,
      dialect: () => 'sqlite' as const,
      database,
      operationFor,
      takesValues: true,
      annotate: (stored: TableInfo[]) => addDeclarations(stored, tables),
    };
    return { ...databaseTool({ ...page, readonly: false }, backend, host), name: 'sqlite', openWorld: false };
  },
});
