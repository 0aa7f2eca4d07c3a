import { callTool, exportBlock, listCalls } from './api/calls.js';
import type { Handler } from './api/handler.js';
import { answer } from './api/requests.js';
import { listTools, status } from './api/tools.js';

/** The console's API. Each request is authenticated before its handler runs. */
export const API: Readonly<Record<string, Handler>> = {
  'GET /api/status': status,
  'GET /api/tools': listTools,
  'POST /api/call': callTool,
  'POST /api/chat': async (request) => (await import('./api/chat.js')).chat(request),
  'POST /api/chat-history': async (request) => (await import('./api/chat.js')).chatHistory(request),
  'GET /api/calls': listCalls,
  'POST /api/answer': answer,
  'GET /api/connections': async (request) => (await import('./api/connections.js')).listConnections(request),
  'POST /api/connect': async (request) => (await import('./api/connections.js')).connect(request),
  'POST /api/disconnect': async (request) => (await import('./api/connections.js')).disconnect(request),
  'POST /api/export': exportBlock,
};
