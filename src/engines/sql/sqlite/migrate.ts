import type { DatabaseSyncInstance } from '@photostructure/sqlite';
import { messageOf, ToolError } from '../../../core/errors.js';
import { quoteName, quoteText } from '../sql-text.js';
import { COLUMN_TYPES, type DeclaredColumn, type DeclaredTables } from './tables.js';

type Columns = Record<string, DeclaredColumn>;

interface StoredColumn {
  name: string;
  type: string;
}

const isClock = (value: unknown): boolean => /^current_(?:timestamp|date|time)$/i.test(String(value));
const isSame = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

function defaultOf({ default: value }: DeclaredColumn): string {
  if (value === undefined) return '';
  return ` DEFAULT ${typeof value === 'string' && !isClock(value) ? quoteText(value) : value}`;
}

/** A stored column keeps its type, since a cast may lose data, and stays when the config no longer names it. */
function definitionOf(columns: Columns, stored: readonly StoredColumn[]): string {
  const declared = Object.entries(columns);
  const parts = declared.map(([name, column]) => {
    const type = stored.find((old) => isSame(old.name, name))?.type ?? COLUMN_TYPES[column.type];
    return `${quoteName(name)} ${type}${column.unique ? ' UNIQUE' : ''}${defaultOf(column)}`;
  });
  for (const { name, type } of stored)
    if (!declared.some(([wanted]) => isSame(wanted, name))) parts.push(`${quoteName(name)} ${type}`);
  const key = declared.filter(([, column]) => column.primary_key).map(([name]) => quoteName(name));
  return `(${parts.join(', ')}${key.length > 0 ? `, PRIMARY KEY (${key.join(', ')})` : ''})`;
}

/** The statements that bring a table up to date. It is copied whole, because ALTER TABLE adds only plain columns. */
function stepsFor(database: DatabaseSyncInstance, table: string, columns: Columns): string[] {
  const stored: StoredColumn[] = database.prepare('SELECT name, type FROM pragma_table_info(?)').all(table);
  const definition = definitionOf(columns, stored);
  const name = quoteName(table);
  if (stored.length === 0) return [`CREATE TABLE ${name} ${definition}`];
  const objects: { type: string; sql: string }[] = database
    .prepare('SELECT type, sql FROM sqlite_schema WHERE tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL')
    .all(table);
  if (objects.some(({ sql }) => sql.endsWith(definition))) return [];
  const kept = stored.map((column) => quoteName(column.name));
  // The time of the migration is not when the old rows were made.
  const unknown = Object.entries(columns)
    .filter(([added, column]) => isClock(column.default) && !stored.some((old) => isSame(old.name, added)))
    .map(([added]) => quoteName(added));
  return [
    `CREATE TABLE toolrig_migrated ${definition}`,
    `INSERT INTO toolrig_migrated (${[...kept, ...unknown]}) SELECT ${[...kept, ...unknown.map(() => 'NULL')]} FROM ${name}`,
    `DROP TABLE ${name}`,
    `ALTER TABLE toolrig_migrated RENAME TO ${name}`,
    ...objects.filter(({ type }) => type !== 'table').map(({ sql }) => sql),
  ];
}

/** Creates and changes the declared tables, all or none. */
export function migrate(database: DatabaseSyncInstance, tables: DeclaredTables): void {
  const steps = (): string[] =>
    Object.entries(tables).flatMap(([name, { columns }]) => stepsFor(database, name, columns));
  if (steps().length === 0) return;
  // With these, dropping the old table touches no row and no view that refers to it.
  database.exec('PRAGMA foreign_keys = OFF; PRAGMA legacy_alter_table = ON; BEGIN IMMEDIATE');
  try {
    // Another process may have migrated while this one waited for the lock.
    for (const step of steps()) database.exec(step);
  } catch (error) {
    const message = `The stored rows do not fit the declared tables: ${messageOf(error).replaceAll('toolrig_migrated.', '')}.`;
    throw new ToolError('invalid_config', message, 'Nothing was changed. The operator must mend `tables`.');
  }
  database.exec('COMMIT; PRAGMA foreign_keys = ON; PRAGMA legacy_alter_table = OFF');
}

/** Enforces `required` by triggers of this connection, since rows from before a column was added have no value for it. */
export function guardRequired(database: DatabaseSyncInstance, tables: DeclaredTables): void {
  let count = 0;
  for (const [table, { columns }] of Object.entries(tables)) {
    const keyWidth = Object.values(columns).filter((column) => column.primary_key).length;
    for (const [name, { required, primary_key, type }] of Object.entries(columns)) {
      if (primary_key ? type === 'integer' && keyWidth === 1 : !required) continue;
      const refusal = `SELECT RAISE(ABORT, ${quoteText(`NOT NULL constraint failed: ${table}.${name}`)})`;
      for (const event of ['INSERT', `UPDATE OF ${quoteName(name)}`]) {
        database.exec(`CREATE TEMP TRIGGER toolrig_required_${count++} BEFORE ${event} ON main.${quoteName(table)}
          WHEN NEW.${quoteName(name)} IS NULL BEGIN ${refusal}; END`);
      }
    }
  }
}
