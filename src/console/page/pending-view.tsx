import type { VNode } from 'preact';
import { AskCard } from './ask-card.js';
import type { ViewProps } from './view.js';

export function PendingView({ status, refreshStatus }: ViewProps): VNode {
  return (
    <div class="sheet narrow">
      <h1>Pending approvals and questions</h1>
      <p class="muted">
        Nothing runs until you answer. Unless it says otherwise, an approval holds for one call with the arguments
        shown.
      </p>
      {status.pending.map((request) => (
        <AskCard key={`${request.id} ${request.expiresAt}`} request={request} onAnswered={refreshStatus} />
      ))}
      {status.pending.length === 0 && <p class="empty">Nothing is waiting for you.</p>}
    </div>
  );
}
