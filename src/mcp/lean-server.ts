import {
  type BaseContext,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type Result,
  Server,
  type ServerContext,
  type Transport,
} from '@modelcontextprotocol/server';
import { isRecord } from '../core/json.js';

type Handler = (request: JSONRPCRequest, context: ServerContext) => Promise<Result>;

/** A tool call whose JSON-RPC envelope is plainly sound. Its parameters are left for the SDK to validate. */
export function isPlainCall(message: JSONRPCMessage): message is JSONRPCRequest {
  const { jsonrpc, id, method, params } = message as JSONRPCRequest;
  return (
    method === 'tools/call' && jsonrpc === '2.0' && (typeof id === 'string' || Number.isInteger(id)) && isRecord(params)
  );
}

/** The SDK's server, less the work that it repeats on each tool call. It leans on the exact version that package.json pins. */
export class LeanServer extends Server {
  /** The SDK tries each message against three schemas, and the two that fail cost a tenth of a call. */
  override connect(transport: Transport): Promise<void> {
    const connecting = super.connect(transport);
    const dispatch = transport.onmessage;
    const protocol = this as unknown as { _onrequest: NonNullable<Transport['onmessage']> };
    if (dispatch)
      transport.onmessage = (message, extra) =>
        isPlainCall(message) ? protocol._onrequest(message, extra) : dispatch(message, extra);
    return connecting;
  }

  /** The SDK would copy each context to add logging and sampling, which we do not use. */
  protected override buildContext(context: BaseContext): ServerContext {
    return context as ServerContext;
  }

  /** `handler` validates its request already. The wrapper does so again, and serves the round trips of the 2026 revision. */
  protected override _wrapHandler(method: string, handler: Handler): Handler {
    const wrapped = super._wrapHandler(method, handler);
    if (method !== 'tools/call') return wrapped;
    return (request, context) => (context.mcpReq.envelope ? wrapped : handler)(request, context);
  }
}
