import { CallsView } from './calls-view.js';
import { ChatView } from './chat-view.js';
import { ConnectionsView } from './connections-view.js';
import { PendingView } from './pending-view.js';
import { ToolsView } from './tools-view.js';
import type { View } from './view.js';

/** The console's views, in the order of their tabs. */
export const VIEWS: readonly View[] = [
  { id: 'tools', title: 'Tools', Component: ToolsView, persists: true },
  { id: 'chat', title: 'Chat', Component: ChatView, persists: true },
  { id: 'calls', title: 'Calls', Component: CallsView },
  { id: 'connections', title: 'Connections', Component: ConnectionsView },
  { id: 'pending', title: 'Pending', Component: PendingView, badge: ({ pending }) => pending.length },
];
