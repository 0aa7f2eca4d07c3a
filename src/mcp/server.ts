import {
  CLIENT_CAPABILITIES_META_KEY,
  type JSONRPCResponse,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  Server,
  type ServerContext,
  type Transport,
} from '@modelcontextprotocol/server';
import { type StopSource, stopsWith } from '../core/deadline.js';
import { messageOf } from '../core/errors.js';
import { merged } from '../core/merged.js';
import { VERSION } from '../engines/package.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import { ToolCalls } from './calls.js';
import { interceptCalls, isPlainCallOf2025, type PlainCall } from './plain-calls.js';
import type { Identity, OpenRequest } from './request.js';
import { serveResources } from './resources.js';
import { describeTool } from './wire.js';

const SERVER_INFO = { name: 'toolrig', version: VERSION };
const META_OF_2026 = { [SERVER_INFO_META_KEY]: SERVER_INFO };

function sessionRequest(
  server: Server,
  { id, params }: Omit<PlainCall, 'jsonrpc' | 'method'>,
  stop: StopSource,
): OpenRequest {
  return {
    stop,
    capabilities: server.getClientCapabilities(),
    progressToken: params._meta?.progressToken,
    notify: (notification) => server.notification(notification, { relatedRequestId: id }),
    elicit: (question, options) =>
      server.request({ method: 'elicitation/create', params: question }, { ...options, relatedRequestId: id }),
  };
}

function statelessRequest({ mcpReq }: ServerContext): OpenRequest {
  const { signal, notify, inputResponses, envelope, _meta } = mcpReq;
  return {
    stop: stopsWith(signal),
    capabilities: (envelope as Record<string, unknown>)[CLIENT_CAPABILITIES_META_KEY],
    progressToken: _meta?.progressToken,
    notify,
    requestState: mcpReq.requestState<string>(),
    inputResponses,
  };
}

/** Makes the SDK servers of one toolkit, for any transport and either era of the protocol. */
export class McpServers {
  private readonly calls: ToolCalls;

  /** @param isTraced Whether the SDK reports spans and metrics to OpenTelemetry. Every call must then go through its dispatch. */
  constructor(
    readonly kit: Toolkit,
    readonly isTraced = false,
  ) {
    this.calls = new ToolCalls(kit);
  }

  create(identity: Identity): Server {
    const { kit } = this;
    const server = new Server(SERVER_INFO, {
      capabilities: { tools: { listChanged: true } },
      openTelemetry: this.isTraced,
      instructions: kit.instructions,
    });
    server.setRequestHandler('tools/list', () => ({ tools: kit.listed(identity).map(describeTool) }));
    server.setRequestHandler('tools/call', ({ params }, context) => {
      const { envelope, id, signal } = context.mcpReq;
      const request = envelope ? statelessRequest(context) : sessionRequest(server, { id, params }, stopsWith(signal));
      return this.calls.call(params, identity, request);
    });
    serveResources(server, kit, identity);
    return server;
  }

  /** A server for one connection, which is told when its list of tools changes. */
  forConnection(identity: Identity): Server {
    const server = this.create(identity);
    const notify = (): void => void server.sendToolListChanged().catch(() => undefined);
    const session = this.kit.session(identity);
    const subscriptions = [this.kit.onReload(notify), session.onReveal(notify)];
    session.hold();
    server.onclose = () => {
      for (const unsubscribe of subscriptions) unsubscribe();
      session.release();
    };
    return server;
  }

  /** Serves a client of the 2025 revisions, whose first message is still to be delivered. */
  async serveSession(identity: Identity, transport: Transport): Promise<void> {
    const server = this.forConnection(identity);
    const connecting = server.connect(transport);
    if (!this.isTraced) {
      interceptCalls(
        transport,
        (message) => isPlainCallOf2025(message) && server.getClientCapabilities() !== undefined,
        (call, stop) => this.answer(call, identity, sessionRequest(server, call, stop)),
      );
    }
    await connecting;
  }

  /** Answers a plain call of the 2026 revision, as the SDK would. */
  async answerStateless(
    call: PlainCall,
    identity: Identity,
    stop: StopSource,
    notify: OpenRequest['notify'],
  ): Promise<JSONRPCResponse> {
    const { progressToken, [CLIENT_CAPABILITIES_META_KEY]: capabilities } = call.params._meta ?? {};
    const response = await this.answer(call, identity, { stop, capabilities, progressToken, notify });
    if ('result' in response) {
      const { result } = response;
      result.resultType ??= 'complete';
      result._meta = result._meta ? merged(result._meta, META_OF_2026) : META_OF_2026;
    }
    return response;
  }

  private async answer({ id, params }: PlainCall, identity: Identity, request: OpenRequest): Promise<JSONRPCResponse> {
    try {
      return { jsonrpc: '2.0', id, result: await this.calls.call(params, identity, request) };
    } catch (error) {
      return { jsonrpc: '2.0', id, error: { code: ProtocolErrorCode.InternalError, message: messageOf(error) } };
    }
  }
}
