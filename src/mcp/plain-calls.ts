// The SDK checks each request against six schemas, which costs more than the call. So a tool call that is plainly
// sound is answered without its dispatch. Any other message, and so every protocol error, is left to the SDK.
import {
  type CallToolRequest,
  classifyInboundRequest,
  type JSONRPCMessage,
  type JSONRPCResponse,
  PROTOCOL_VERSION_META_KEY,
  type RequestId,
  type Transport,
} from '@modelcontextprotocol/server';
import { Deadline, type StopSource } from '../core/deadline.js';
import { isRecord } from '../core/json.js';

export const STATELESS_REVISION = '2026-07-28';

const RESERVED_PREFIX = 'io.modelcontextprotocol/';
const MAX_ENVELOPES = 200;
const MAX_ENVELOPE_CHARS = 4000;

export type PlainCall = CallToolRequest & { jsonrpc: '2.0'; id: RequestId };

const isId = (id: unknown): boolean => typeof id === 'string' || Number.isInteger(id);

/** A tool call with a name, arguments and `_meta`, and nothing else. */
function isPlainCall(message: unknown): message is PlainCall {
  if (!isRecord(message) || message.method !== 'tools/call' || message.jsonrpc !== '2.0') return false;
  const { id, params } = message;
  if (!isId(id) || !isRecord(params) || typeof params.name !== 'string') return false;
  for (const key in params)
    if (key !== 'name' && !((key === 'arguments' || key === '_meta') && isRecord(params[key]))) return false;
  const progressToken = (params._meta as { progressToken?: unknown } | undefined)?.progressToken;
  return progressToken === undefined || isId(progressToken);
}

const reservedIn = ({ params }: PlainCall): [string, unknown][] =>
  params._meta ? Object.entries(params._meta).filter(([key]) => key.startsWith(RESERVED_PREFIX)) : [];

export const isPlainCallOf2025 = (message: unknown): message is PlainCall =>
  isPlainCall(message) && reservedIn(message).length === 0;

/** A client sends the same envelope with every call, so the SDK judges each only once. */
const soundEnvelopes = new Set<string>();

export function isPlainCallOf2026(message: unknown): message is PlainCall {
  if (!isPlainCall(message) || message.params._meta?.[PROTOCOL_VERSION_META_KEY] !== STATELESS_REVISION) return false;
  const envelope = JSON.stringify(reservedIn(message));
  if (soundEnvelopes.has(envelope)) return true;
  if (classifyInboundRequest({ httpMethod: 'POST', body: message }).kind !== 'modern') return false;
  if (soundEnvelopes.size >= MAX_ENVELOPES) soundEnvelopes.clear();
  if (envelope.length <= MAX_ENVELOPE_CHARS) soundEnvelopes.add(envelope);
  return true;
}

/** Stands before the server that is connected to `transport`, and answers the calls that `takes` picks. */
export function interceptCalls(
  transport: Transport,
  takes: (message: JSONRPCMessage) => boolean,
  answer: (call: PlainCall, stop: StopSource) => Promise<JSONRPCResponse>,
): void {
  const { onmessage: dispatch, onclose } = transport;
  const running = new Map<unknown, Deadline>();
  async function serve(call: PlainCall): Promise<void> {
    const stop = new Deadline();
    running.set(call.id, stop);
    const response = await answer(call, stop);
    running.delete(call.id);
    if (!stop.isStopped) await transport.send(response);
  }
  transport.onmessage = (message, extra) => {
    if (takes(message)) return void serve(message as PlainCall);
    if ('method' in message && message.method === 'notifications/cancelled')
      running.get(message.params?.requestId)?.cancel();
    dispatch?.(message, extra);
  };
  transport.onclose = () => {
    for (const stop of running.values()) stop.cancel();
    onclose?.();
  };
}
