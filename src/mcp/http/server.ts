import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type JSONRPCMessage, PROTOCOL_VERSION_META_KEY, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { ConfigError, explain, messageOf } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { servedAt } from '../../engines/connections/served-at.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { McpServers } from '../server.js';
import { parseMessage } from '../wire.js';
import { type Authenticator, checkHostAndOrigin, type Principal } from './access.js';
import { answerProbe, isProbe } from './probes.js';
import { HttpRefusal, readBody, refuse } from './reply.js';
import { SessionEndpoint } from './sessions.js';
import type { StatelessEndpoint } from './stateless.js';

/** Serves paths other than `/mcp`, after the Host and Origin checks. It authenticates for itself. Resolves to whether the path was its own. */
export type Route = (request: IncomingMessage, response: ServerResponse, path: string) => boolean | Promise<boolean>;

export interface HttpOptions {
  host: string;
  port: number;
  authenticate: Authenticator;
  /** Names under which clients reach this server, besides the one it binds. */
  publicHosts?: readonly string[];
  routes?: readonly Route[];
  isTraced?: boolean;
}

export interface HttpService {
  /** The server's root, with the port that it got. */
  origin: string;
  /** Stops taking connections, and lets running calls finish. */
  close(): Promise<void>;
}

/** Longer than the idle timeouts of common proxies, so that they close a connection before we do. */
const KEEP_ALIVE_MS = 120_000;
/** Within the 30 s that Kubernetes and Docker Compose can be told to wait. */
const DRAIN_MS = 25_000;
const DRAIN_POLL_MS = 50;
const FIRST_STATELESS_REVISION = '2026';

function isStateless({ headers }: IncomingMessage, body: unknown): boolean {
  const claimed = (body as { params?: { _meta?: Record<string, unknown> } } | null)?.params?._meta?.[
    PROTOCOL_VERSION_META_KEY
  ];
  if (claimed !== undefined) return true;
  return (
    headers['mcp-session-id'] === undefined && String(headers['mcp-protocol-version'] ?? '') >= FIRST_STATELESS_REVISION
  );
}

function parseBody({ headers }: IncomingMessage, text: string): JSONRPCMessage {
  if (!/^application\/json\s*(?:;|$)/i.test(headers['content-type'] ?? ''))
    throw new HttpRefusal(415, 'The Content-Type must be application/json.');
  try {
    return parseMessage(text);
  } catch {
    throw new HttpRefusal(400, 'The body is not valid JSON.', {}, ProtocolErrorCode.ParseError);
  }
}

/** Serves MCP at `/mcp`, to clients of the 2025 revisions and of 2026-07-28 alike. */
export async function serveOverHttp(
  kit: Toolkit,
  { host, port, authenticate, publicHosts = [], routes = [], isTraced }: HttpOptions,
): Promise<HttpService> {
  const servers = new McpServers(kit, isTraced);
  const sessions = new SessionEndpoint(servers);
  let isDraining = false;
  let stateless: StatelessEndpoint | undefined;
  const loadStateless = lazy(async () => {
    stateless = new (await import('./stateless.js')).StatelessEndpoint(servers);
    return stateless;
  });

  async function serveMcp(request: IncomingMessage, response: ServerResponse, principal: Principal): Promise<void> {
    if (request.method === 'POST') {
      const body = parseBody(request, await readBody(request));
      const endpoint = isStateless(request, body) ? (stateless ?? (await loadStateless())) : sessions;
      return endpoint.post(request, response, body, principal);
    }
    const hasSession = request.headers['mcp-session-id'] !== undefined;
    if (hasSession && request.method === 'GET') return sessions.listen(request, response, principal);
    if (hasSession && request.method === 'DELETE') return sessions.delete(request, response, principal);
    throw new HttpRefusal(405, 'Send MCP messages with POST.', { allow: 'POST' });
  }

  async function serveConnectPage(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { connectLinks } = await import('../../engines/connections/links.js');
    return kit.runtime.use(connectLinks).pages.serve(request, response);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const [path = ''] = (request.url ?? '').split('?', 1);
      if (isDraining) response.setHeader('connection', 'close');
      if (isProbe(path)) return await answerProbe(kit, path, isDraining, response);
      checkHostAndOrigin(request, host, publicHosts);
      if (path === '/mcp' || path === '/mcp/') return await serveMcp(request, response, await authenticate(request));
      if (path.startsWith('/connect/') && (await serveConnectPage(request, response))) return;
      for (const route of routes) if (await route(request, response, path)) return;
      throw new HttpRefusal(404, 'Nothing is here. MCP is served at /mcp.');
    } catch (error) {
      if (!(error instanceof HttpRefusal) && !response.destroyed)
        kit.runtime.warn(`A request failed. ${explain(error)}`);
      refuse(
        response,
        error instanceof HttpRefusal ? error : new HttpRefusal(500, 'The server failed; its log says why.'),
      );
    }
  }

  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => void handle(request, response),
  );
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    await sessions.close();
    throw new ConfigError(
      `Cannot serve on ${host}:${port}: ${messageOf(error)}. Choose another with --http [HOST:]PORT.`,
    );
  }
  const origin = `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  // Providers redirect to a public name only over https, so a proxy is taken to stand before it.
  kit.runtime.use(servedAt).origin = publicHosts[0]
    ? `https://${publicHosts[0]}`
    : origin.replace(/0\.0\.0\.0|\[::\]/, '127.0.0.1');
  return {
    origin,
    async close() {
      isDraining = true;
      server.close();
      // Each wait also lets the last answers be written, and requests that were being read begin.
      const giveUpAt = Date.now() + DRAIN_MS;
      do await sleep(DRAIN_POLL_MS);
      while (kit.runningCalls > 0 && Date.now() < giveUpAt);
      await Promise.all([sessions.close(), stateless?.close()]);
      server.closeAllConnections();
    },
  };
}
