import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ConnectionEntry } from '../protocol.js';
import { api } from './api.js';
import { useApi } from './use-api.js';
import type { ViewProps } from './view.js';

async function connect(service: string): Promise<void> {
  // A tab that opens only after the reply would be blocked as a pop-up.
  const tab = window.open();
  try {
    const { url } = await api<{ url: string }>('connect', { body: { service } });
    if (tab) tab.opener = null;
    (tab ?? window).location.href = url;
  } catch (error) {
    tab?.close();
    throw error;
  }
}

export function ConnectionsView({ status }: ViewProps): VNode {
  const {
    value: entries,
    error,
    refresh,
  } = useApi<ConnectionEntry[]>('connections', { everyMs: 1500, revision: status.revision });
  const [failure, setFailure] = useState<Error>();
  const act = (action: Promise<unknown>): void => {
    setFailure(undefined);
    action.then(refresh, setFailure);
  };
  const problem = failure ?? error;
  return (
    <div class="sheet narrow">
      <h1>Connections</h1>
      <p class="muted">The accounts on which tools act when {status.user} calls them.</p>
      {problem && <p class="notice bad">{problem.message}</p>}
      {entries?.length === 0 && <p class="empty">No tool of this agent needs an account.</p>}
      {entries?.map(({ service, title, isConnected }) => (
        <section key={service} class="panel connection" aria-label={title}>
          <strong>{title}</strong>
          <span class={isConnected ? 'tag good' : 'tag'}>{isConnected ? 'connected' : 'not connected'}</span>
          {isConnected ? (
            <button type="button" onClick={() => act(api('disconnect', { body: { service } }))}>
              Disconnect
            </button>
          ) : (
            <button type="button" class="primary" onClick={() => act(connect(service))}>
              Connect
            </button>
          )}
        </section>
      ))}
    </div>
  );
}
