import type { ServerContext } from '@modelcontextprotocol/server';
import type { Progress } from '../core/tool.js';

/** Clients that take progress restart their timeout on each notification, so a quiet call sends one this often. */
const HEARTBEAT_MS = 10_000;

/** Sends a call's progress to the request that is now being answered. */
export class ProgressReporter {
  private last = -1;
  private readonly heartbeat = setInterval(() => this.report({}), HEARTBEAT_MS);

  constructor(private readonly contextNow: () => ServerContext) {}

  readonly report = ({ message, progress, total }: Progress): void => {
    const { mcpReq } = this.contextNow();
    const progressToken = mcpReq._meta?.progressToken;
    if (progressToken === undefined) return;
    // The protocol wants each figure above the last. A small step leaves room for the tool's own.
    this.last = progress !== undefined && progress > this.last ? progress : Math.max(0, this.last + 0.001);
    this.heartbeat.refresh();
    mcpReq
      .notify({ method: 'notifications/progress', params: { progressToken, progress: this.last, total, message } })
      .catch(() => undefined);
  };

  stop(): void {
    clearInterval(this.heartbeat);
  }
}
