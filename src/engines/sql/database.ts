import { ToolError } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';

export type Dialect = 'postgres' | 'mysql' | 'duckdb' | 'sqlite';

export type BoundValue = string | number | bigint | boolean | null;

export interface Statement {
  /** The SQL around its values: one piece more than there are values. */
  pieces: readonly string[];
  values: readonly BoundValue[];
  /** Whether the database is to refuse any write. */
  isRead: boolean;
  /** Whether the operator wrote it, and not a model. */
  isDeclared: boolean;
  maxRows: number;
}

export interface Column {
  name: string;
  /** Whether its cells are JSON text. */
  isJson?: boolean;
}

export interface Outcome {
  /** None for a statement that returns no rows. */
  columns: Column[];
  /** Plain JSON values, in which nothing is rounded. */
  rows: unknown[][];
  hasMore: boolean;
  /** How many rows a write changed, where the database says. */
  changed?: number;
  /** The AUTO_INCREMENT value of an insert in MySQL, which has no RETURNING. */
  insertId?: number | string;
  /** What the reader should know of the data, such as a row of a file that was left out. */
  notes?: string[];
}

export type Caller = Pick<ToolContext, 'user' | 'session' | 'agent' | 'whenStopped' | 'remainingMs'>;

export interface Database {
  run(statement: Statement, caller: Caller): Promise<Outcome>;
}

/** The statement's text, with a marker for each value. The first value has the position 1. */
export function textOf({ pieces }: Pick<Statement, 'pieces'>, marker: (position: number) => string): string {
  return pieces.reduce((text, piece, position) => text + marker(position) + piece);
}

export function sqlError(message: string): ToolError {
  const sentence = /[.?!]$/.test(message) ? message : `${message}.`;
  return new ToolError('sql_error', sentence, 'Mend the SQL or its values, and call again.');
}

export function notARead(): ToolError {
  const message = 'A query is read-only: it must return rows and change nothing.';
  return new ToolError('read_only', message, 'A write needs the operation `execute`, if this tool has it.');
}

export function severalStatements(): ToolError {
  return new ToolError('sql_error', 'This is more than one statement, so none was run.', 'Send one statement a call.');
}

export function initFailed(reason: string): ToolError {
  return new ToolError('invalid_config', `An \`init\` statement failed: ${reason}`, 'The operator must mend it.');
}
