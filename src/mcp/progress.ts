import type { Progress } from '../core/tool.js';
import type { OpenRequest } from './request.js';

/** Clients that take progress restart their timeout on each notification, so a quiet call sends one this often. */
const HEARTBEAT_MS = 10_000;

/** Sends a call's progress to the request that is now being answered. */
export class ProgressReporter {
  private last = -1;
  private readonly heartbeat = setInterval(() => this.report({}), HEARTBEAT_MS);

  constructor(private readonly requestNow: () => OpenRequest) {}

  readonly report = ({ message, progress, total }: Progress): void => {
    const { progressToken, notify } = this.requestNow();
    if (progressToken === undefined) return;
    // The protocol wants each figure above the last. A small step leaves room for the tool's own.
    this.last = progress !== undefined && progress > this.last ? progress : Math.max(0, this.last + 0.001);
    this.heartbeat.refresh();
    notify({ method: 'notifications/progress', params: { progressToken, progress: this.last, total, message } }).catch(
      () => undefined,
    );
  };

  stop(): void {
    clearInterval(this.heartbeat);
  }
}
