import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  CLIENT_INFO_META_KEY,
  classifyInboundRequest,
  createMcpHandler,
  type JSONRPCRequest,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Tool } from '../../core/tool.js';
import { valueAt } from '../../engines/values/pointer.js';
import type { Identity, McpServers } from '../server.js';
import type { Principal } from './access.js';
import { HttpRefusal } from './reply.js';
import { Exchange, HttpTransport } from './transport.js';

const REVISION = '2026-07-28';
const HEADER_MISMATCH = -32020;

function identify({ headers }: IncomingMessage, body: unknown, principal: Principal): Identity {
  const named = headers['toolrig-session'];
  if (named !== undefined && !/^[!-~]{1,128}$/.test(String(named))) {
    throw new HttpRefusal(400, 'Toolrig-Session must be 1 to 128 visible ASCII characters.');
  }
  const client = String(valueAt(body, ['params', '_meta', CLIENT_INFO_META_KEY, 'name']) ?? '');
  return {
    ...principal,
    session: named === undefined ? `client:${JSON.stringify(client.slice(0, 30))}` : `named:${named}`,
  };
}

/** Whether this is a tool call that every check of the SDK's handler would let through. */
function isSoundCall({ headers }: IncomingMessage, body: unknown): body is JSONRPCRequest {
  const { 'mcp-protocol-version': version, 'mcp-method': method, 'mcp-name': name } = headers;
  if (
    version !== REVISION ||
    method !== 'tools/call' ||
    typeof name !== 'string' ||
    name !== valueAt(body, ['params', 'name'])
  )
    return false;
  const route = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: version,
    mcpMethodHeader: method,
    mcpNameHeader: name,
    body,
  });
  return route.kind === 'modern' && route.messageKind === 'request';
}

/** A schema may have an argument mirrored in a header, for proxies to route by. The two must then agree. */
function checkMirroredArguments(
  { headers }: IncomingMessage,
  { id, params }: JSONRPCRequest,
  tool: Tool | undefined,
): void {
  for (const [name, property] of Object.entries(tool?.inputSchema.properties ?? {})) {
    const mirror = property['x-mcp-header'];
    const value = mirror && valueAt(params, ['arguments', name]);
    if (value === undefined || value === null) continue;
    const sent = headers[`mcp-param-${String(mirror).toLowerCase()}`];
    if (sent !== String(value) && sent !== `=?base64?${Buffer.from(String(value)).toString('base64')}?=`) {
      throw new HttpRefusal(
        400,
        `The Mcp-Param-${mirror} header must match the argument ${name}.`,
        {},
        HEADER_MISMATCH,
        id,
      );
    }
  }
}

/** The 2026 revision, in which each request stands alone. */
export class StatelessEndpoint {
  private readonly handler: ReturnType<typeof createMcpHandler>;
  private readonly handleWithSdk: ReturnType<typeof toNodeHandler>;
  private readonly calls = new HttpTransport<Identity>();
  private readonly stopListening: () => void;

  constructor(private readonly servers: McpServers) {
    this.handler = createMcpHandler(({ authInfo }) => servers.create(() => authInfo?.extra?.identity as Identity), {
      legacy: 'reject',
    });
    this.handleWithSdk = toNodeHandler(this.handler);
    this.stopListening = servers.kit.onReload(this.toolsChanged);
    // The SDK's handler builds a server and web streams for each request. Tool calls go to one lasting server instead,
    // which `serveStdio` binds to this revision over any transport.
    serveStdio(() => servers.create(({ mcpReq }) => this.calls.senderOf(mcpReq.id) as Identity), {
      transport: this.calls,
      legacy: 'reject',
    });
  }

  async post(request: IncomingMessage, response: ServerResponse, body: unknown, principal: Principal): Promise<void> {
    const identity = identify(request, body, principal);
    if (!isSoundCall(request, body)) {
      const auth = { token: '', clientId: '', scopes: [], extra: { identity } };
      return this.handleWithSdk(Object.assign(request, { auth }), response, body);
    }
    checkMirroredArguments(request, body, this.servers.kit.tool(String(body.params?.name)));
    const stopListening = this.servers.kit.session(identity).onReveal(() => this.toolsChanged());
    const id = this.calls.request(body, new Exchange(response, 1), identity);
    response.once('close', () => {
      stopListening();
      // In this revision, closing the connection is how a client cancels.
      this.calls.cancel(id);
    });
  }

  async close(): Promise<void> {
    this.stopListening();
    await this.calls.close();
    await this.handler.close();
  }

  private readonly toolsChanged = (): void => void this.handler.notify.toolsChanged();
}
