import type { IncomingMessage, ServerResponse } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { CLIENT_INFO_META_KEY, createMcpHandler, type JSONRPCRequest } from '@modelcontextprotocol/server';
import { Deadline } from '../../core/deadline.js';
import type { Tool } from '../../core/tool.js';
import { valueAt } from '../../engines/values/pointer.js';
import { isPlainCallOf2026, type PlainCall, STATELESS_REVISION } from '../plain-calls.js';
import type { Identity } from '../request.js';
import type { McpServers } from '../server.js';
import type { Principal } from './access.js';
import { HttpRefusal } from './reply.js';
import { Exchange } from './transport.js';

const HEADER_MISMATCH = -32020;

function identify({ headers }: IncomingMessage, body: unknown, { user, permits }: Principal): Identity {
  const named = headers['toolrig-session'];
  if (named !== undefined && !/^[!-~]{1,128}$/.test(String(named))) {
    throw new HttpRefusal(400, 'Toolrig-Session must be 1 to 128 visible ASCII characters.');
  }
  const client = String(valueAt(body, ['params', '_meta', CLIENT_INFO_META_KEY, 'name']) ?? '');
  const session = named === undefined ? `client:${JSON.stringify(client.slice(0, 30))}` : `named:${named}`;
  return { user, permits, session };
}

/** Whether this is a tool call whose headers say what its body does. */
function isAnnouncedCall({ headers }: IncomingMessage, body: unknown): body is JSONRPCRequest {
  const { 'mcp-protocol-version': version, 'mcp-method': method, 'mcp-name': name } = headers;
  const call = body as Partial<JSONRPCRequest> | null;
  return (
    version === STATELESS_REVISION && method === 'tools/call' && call?.method === method && name === call.params?.name
  );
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
  private readonly stopListening: () => void;

  constructor(private readonly servers: McpServers) {
    this.handler = createMcpHandler(({ authInfo }) => servers.create(authInfo?.extra?.identity as Identity), {
      legacy: 'reject',
    });
    this.handleWithSdk = toNodeHandler(this.handler);
    this.stopListening = servers.kit.onReload(this.toolsChanged);
  }

  async post(request: IncomingMessage, response: ServerResponse, body: unknown, principal: Principal): Promise<void> {
    const { kit, isTraced } = this.servers;
    const identity = identify(request, body, principal);
    const isCall = isAnnouncedCall(request, body);
    if (isCall) checkMirroredArguments(request, body, kit.tool(String(body.params?.name)));
    const stopListening = isCall ? kit.session(identity).onReveal(() => this.toolsChanged()) : undefined;
    try {
      if (isCall && !isTraced && isPlainCallOf2026(body)) return await this.answer(body, identity, response);
      const auth = { token: '', clientId: '', scopes: [], extra: { identity } };
      await this.handleWithSdk(Object.assign(request, { auth }), response, body);
    } finally {
      stopListening?.();
    }
  }

  async close(): Promise<void> {
    this.stopListening();
    await this.handler.close();
  }

  private async answer(call: PlainCall, identity: Identity, response: ServerResponse): Promise<void> {
    const exchange = new Exchange(response, 1);
    const stop = new Deadline();
    // In this revision, closing the connection is how a client cancels.
    response.on('close', stop.cancel);
    const answer = await this.servers.answerStateless(call, identity, stop, async (notification) =>
      exchange.event({ jsonrpc: '2.0', ...notification }),
    );
    response.off('close', stop.cancel);
    exchange.answer(answer);
  }

  private readonly toolsChanged = (): void => void this.handler.notify.toolsChanged();
}
