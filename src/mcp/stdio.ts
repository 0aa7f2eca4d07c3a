import { randomUUID } from 'node:crypto';
import { type JSONRPCMessage, ProtocolErrorCode, type Transport } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { Toolkit } from '../toolkit/toolkit.js';
import { interceptCalls, isPlainCallOf2026 } from './plain-calls.js';
import type { Identity } from './request.js';
import { McpServers } from './server.js';
import { MAX_MESSAGE_BYTES, parseMessage } from './wire.js';

/** A client that pipes its requests and closes the pipe still gets answers that come this soon. */
const LAST_ANSWERS_MS = 1500;

/** One JSON message a line. The SDK's own transport would round 64-bit arguments, and validates each message twice. */
class LineTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private partial = '';
  private isSkippingLine = false;
  private unanswered = 0;
  private hasEnded = false;

  constructor(
    private readonly write: (text: string) => void,
    private readonly onEnd: () => void,
  ) {}

  async start(): Promise<void> {}

  listen(): void {
    process.stdin.setEncoding('utf8').on('data', (chunk: string) => this.read(chunk));
    process.stdin.once('end', () => this.end()).once('error', () => this.end());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.write(`${JSON.stringify(message)}\n`);
    if (!('method' in message) && --this.unanswered <= 0 && this.hasEnded) this.onEnd();
  }

  async close(): Promise<void> {
    this.onclose?.();
  }

  private end(): void {
    this.read('\n');
    this.hasEnded = true;
    setTimeout(this.onEnd, this.unanswered > 0 ? LAST_ANSWERS_MS : 0);
  }

  private read(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
      const line = this.partial + chunk.slice(start, end);
      if (!this.isSkippingLine && line.trim() !== '') this.deliver(line);
      this.partial = '';
      this.isSkippingLine = false;
      start = end + 1;
    }
    if (!this.isSkippingLine) this.partial += chunk.slice(start);
    if (this.partial.length <= MAX_MESSAGE_BYTES) return;
    this.partial = '';
    this.isSkippingLine = true;
    this.refuse(ProtocolErrorCode.InvalidRequest, `The message is over the limit of ${MAX_MESSAGE_BYTES} bytes.`);
  }

  private deliver(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = parseMessage(line);
      if (Array.isArray(message)) throw new Error('A batch would get no answer.');
      if ('method' in message && 'id' in message) this.unanswered++;
    } catch {
      this.refuse(ProtocolErrorCode.ParseError, 'Each line must be one JSON-RPC message.');
      return;
    }
    this.onmessage?.(message);
  }

  private refuse(code: number, message: string): void {
    this.write(`${JSON.stringify({ jsonrpc: '2.0', error: { code, message } })}\n`);
  }
}

/** The SDK finds out which era the client speaks. */
function serveAnyEra(servers: McpServers, identity: Identity, transport: Transport): void {
  serveStdio(() => servers.forConnection(identity), { transport });
  if (servers.isTraced) return;
  interceptCalls(transport, isPlainCallOf2026, (call, stop) =>
    servers.answerStateless(call, identity, stop, (notification) =>
      transport.send({ jsonrpc: '2.0', ...notification }),
    ),
  );
}

/** Serves one client on stdin and `write`. Resolves when the client has gone. */
export function serveOverStdio(
  kit: Toolkit,
  write: (text: string) => void,
  options: { user: string; session?: string; isTraced?: boolean },
): Promise<void> {
  const servers = new McpServers(kit, options.isTraced);
  const identity = { user: options.user, session: options.session ?? `stdio-${randomUUID()}` };
  return new Promise((resolve) => {
    const transport = new LineTransport(write, resolve);
    transport.onmessage = (first) => {
      transport.onmessage = undefined;
      const isOf2025 = 'method' in first && first.method === 'initialize' && first.params?._meta === undefined;
      if (isOf2025) void servers.serveSession(identity, transport);
      else serveAnyEra(servers, identity, transport);
      (transport as Transport).onmessage?.(first);
    };
    transport.listen();
  });
}
