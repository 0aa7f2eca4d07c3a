import type { ElicitRequestParams, Notification, ProgressToken, RequestOptions } from '@modelcontextprotocol/server';
import type { StopSource } from '../core/deadline.js';
import type { CallOptions } from '../toolkit/toolkit.js';

/** Who a request is from. It never comes from a model's arguments. */
export type Identity = Pick<CallOptions, 'permits'> & { user: string; session: string };

/** A `tools/call` request that is being answered, and the ways to reach its client meanwhile. */
export interface OpenRequest {
  stop: StopSource;
  capabilities: unknown;
  progressToken: ProgressToken | undefined;
  notify(notification: Notification): Promise<void>;
  /** The 2025 revisions, in which a server may send a request of its own. */
  elicit?(params: ElicitRequestParams, options: RequestOptions): Promise<unknown>;
  /** The 2026 revision, in which a new request carries the answer to a question. */
  requestState?: string;
  inputResponses?: Record<string, unknown>;
}
