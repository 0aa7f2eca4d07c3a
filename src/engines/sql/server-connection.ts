import { messageOf, ToolError } from '../../core/errors.js';
import type { Outcome, Statement } from './database.js';
import type { Pooled } from './pool.js';

export interface ServerConnection extends Pooled {
  isReusable: boolean;
  /** Runs the operator's own SQL, which may be several statements. */
  script(sql: string): Promise<void>;
  run(statement: Statement, timeoutSecs: number): Promise<Outcome>;
}

export const CONNECT_TIMEOUT_MS = 10_000;

/** The connection broke while a statement ran. */
export function connectionLost(error: unknown, { isRead }: Statement): ToolError {
  const message = `The connection to the database was lost: ${messageOf(error).replace(/\.$/, '')}.`;
  return isRead
    ? new ToolError('database_unavailable', message, 'Call again.')
    : new ToolError('outcome_unknown', message, 'Check whether the write took effect before you repeat it.');
}
