import { ToolError } from '../../core/errors.js';
import type { TableInfo } from '../../engines/sql/catalog.js';
import type { Database, Dialect } from '../../engines/sql/database.js';
import type { RAW_OPERATIONS } from './config.js';

export type RawOperation = (typeof RAW_OPERATIONS)[number];

/** What differs between duckdb_tool, sql_tool and sqlite. */
export interface Backend {
  /** For the description: "a PostgreSQL database". */
  subject: string;
  dialect(): Dialect;
  database: Database;
  /** For a call that names no operation. Default: `query`. */
  operationFor?(sql: string): RawOperation;
  /** Whether a model's statement takes values, as `params`. */
  takesValues?: boolean;
  /** Adds what the config knows to the database's own catalogue. */
  annotate?(tables: TableInfo[]): void;
}

export function refuseWrite(): never {
  throw new ToolError('read_only', 'This tool is read-only.', 'To allow writes, the operator sets `readonly: false`.');
}
