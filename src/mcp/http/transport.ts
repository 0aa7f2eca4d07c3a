import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type {
  JSONRPCMessage,
  JSONRPCRequest,
  RequestId,
  Transport,
  TransportSendOptions,
} from '@modelcontextprotocol/server';
import { sendJson } from './reply.js';

const KEEP_ALIVE_MS = 20_000;

/** One HTTP response: plain JSON if the answer is all it carries, else a stream of events. */
export class Exchange {
  private isStreaming = false;

  /** @param unanswered How many requests the response must answer. A 2025-03-26 batch holds several. */
  constructor(
    readonly response: ServerResponse,
    private unanswered: number,
    private readonly headers?: OutgoingHttpHeaders,
  ) {}

  stream(): void {
    if (this.isStreaming) return;
    this.isStreaming = true;
    const { response } = this;
    response.writeHead(200, {
      ...this.headers,
      'content-type': 'text/event-stream',
      'cache-control': 'no-cache',
      'x-accel-buffering': 'no',
    });
    response.flushHeaders();
    const keepAlive = setInterval(() => this.write(': keep-alive\n\n'), KEEP_ALIVE_MS).unref();
    response.once('close', () => clearInterval(keepAlive));
  }

  event(message: JSONRPCMessage): void {
    this.stream();
    this.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
  }

  /** Settles one request: with its answer, or with none if it was cancelled. */
  answer(message?: JSONRPCMessage): void {
    if (message && !this.isStreaming) {
      sendJson(this.response, 200, message, this.headers);
      return;
    }
    this.stream();
    if (message) this.event(message);
    if (--this.unanswered <= 0) this.response.end();
  }

  private write(text: string): void {
    if (!this.response.writableEnded && !this.response.destroyed) this.response.write(text);
  }
}

interface Open {
  exchange: Exchange | undefined;
  clientId: RequestId;
}

/**
 * Carries messages between node:http and an SDK server. The SDK's own transport costs as much as the rest of a call,
 * for its web streams. Requests are renumbered, so that two of one id, from a careless client, cannot get each other's answer.
 */
export class HttpTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** The stream for messages that belong to no request. */
  standalone: Exchange | undefined;
  private readonly open = new Map<RequestId, Open>();
  private lastId = 0;

  get isBusy(): boolean {
    return this.open.size > 0 || this.standalone !== undefined;
  }

  async start(): Promise<void> {}

  request(message: JSONRPCRequest, exchange: Exchange): void {
    const id = ++this.lastId;
    this.open.set(id, { exchange, clientId: message.id });
    this.onmessage?.({ ...message, id });
  }

  /** The server answers no cancelled request, so its response is ended here. */
  cancel(clientId: unknown): void {
    const [id = ''] = [...this.open].find(([, open]) => open.clientId === clientId) ?? [];
    const { exchange } = this.take(id);
    if (!exchange) return;
    this.onmessage?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    exchange.answer();
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    if ('method' in message) {
      const related = options?.relatedRequestId;
      (related === undefined ? this.standalone : this.open.get(related)?.exchange)?.event(message);
      return;
    }
    const { exchange, clientId } = this.take(message.id as RequestId);
    exchange?.answer({ ...message, id: clientId } as JSONRPCMessage);
  }

  private take(id: RequestId): Partial<Open> {
    const open = this.open.get(id);
    if (!open) return {};
    const { exchange, clientId } = open;
    this.open.delete(id);
    // A busy Map's discarded tables keep their values until a full collection, and a response is large.
    open.exchange = undefined;
    return { exchange, clientId };
  }

  async close(): Promise<void> {
    for (const { exchange } of this.open.values()) exchange?.answer();
    this.open.clear();
    this.standalone?.answer();
    this.onclose?.();
  }
}
