import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  type JSONRPCRequest,
  ProtocolErrorCode,
  SUPPORTED_PROTOCOL_VERSIONS,
} from '@modelcontextprotocol/server';
import { MAX_SESSIONS_A_USER, SESSION_IDLE_MS } from '../../core/session.js';
import { replicaName } from '../../engines/placement.js';
import { isPlainCallOf2025 } from '../plain-calls.js';
import type { Identity } from '../request.js';
import type { McpServers } from '../server.js';
import type { Principal } from './access.js';
import { HttpRefusal } from './reply.js';
import { Exchange, HttpTransport } from './transport.js';

const MAX_SESSIONS = 20_000;
const SWEEP_MS = 60_000;

interface OpenSession {
  identity: Identity;
  transport: HttpTransport;
  usedAt: number;
}

const isRequest = (message: JSONRPCMessage): message is JSONRPCRequest => 'method' in message && 'id' in message;

/** The server drops what is not JSON-RPC without an answer, which would leave the response open. */
const isWellFormed = (message: JSONRPCMessage): boolean =>
  Boolean(message?.jsonrpc) && (!isRequest(message) || isPlainCallOf2025(message) || isJSONRPCRequest(message));

/** Streamable HTTP as the 2025 revisions have it: `initialize` opens a session, and a header names it from then on. */
export class SessionEndpoint {
  private readonly sessions = new Map<string, OpenSession>();
  private readonly sweeper = setInterval(() => this.endIdle(), SWEEP_MS).unref();

  constructor(private readonly servers: McpServers) {}

  async post(
    request: IncomingMessage,
    response: ServerResponse,
    body: JSONRPCMessage | JSONRPCMessage[],
    principal: Principal,
  ): Promise<void> {
    const messages = Array.isArray(body) ? body : [body];
    if (messages.length === 0 || !messages.every(isWellFormed)) {
      throw new HttpRefusal(400, 'The body is not a valid JSON-RPC message.', {}, ProtocolErrorCode.InvalidRequest);
    }
    const requests = messages.filter(isRequest);
    const isOpening = requests[0]?.method === 'initialize';
    const { transport, identity } = isOpening ? await this.open(principal) : this.find(request, principal);
    const exchange = new Exchange(
      response,
      requests.length,
      isOpening ? { 'mcp-session-id': identity.session } : undefined,
    );
    if (requests.length === 0) response.writeHead(202, { 'content-length': 0 }).end();
    else if (Array.isArray(body)) exchange.stream();
    for (const message of messages) {
      if (isRequest(message)) transport.request(message, exchange);
      else if ('method' in message && message.method === 'notifications/cancelled')
        transport.cancel(message.params?.requestId);
      else transport.onmessage?.(message);
    }
  }

  /** Opens the stream on which the client hears that the list of tools has changed. */
  listen(request: IncomingMessage, response: ServerResponse, principal: Principal): void {
    const session = this.find(request, principal);
    const { transport } = session;
    const stream = new Exchange(response, 0);
    transport.standalone?.answer();
    transport.standalone = stream;
    stream.stream();
    response.once('close', () => {
      session.usedAt = Date.now();
      if (transport.standalone === stream) transport.standalone = undefined;
    });
  }

  async delete(request: IncomingMessage, response: ServerResponse, principal: Principal): Promise<void> {
    await this.end(this.find(request, principal));
    response.writeHead(200, { 'content-length': 0 }).end();
  }

  async close(): Promise<void> {
    clearInterval(this.sweeper);
    await Promise.all([...this.sessions.values()].map((session) => this.end(session)));
  }

  private async open(principal: Principal): Promise<OpenSession> {
    await this.makeRoomFor(principal.user);
    if (this.sessions.size >= MAX_SESSIONS)
      throw new HttpRefusal(503, `This server holds ${MAX_SESSIONS} sessions already. Try again later.`);
    const session = {
      identity: { ...principal, session: `${replicaName()}.${randomUUID()}` },
      transport: new HttpTransport(),
      usedAt: Date.now(),
    };
    await this.servers.serveSession(session.identity, session.transport);
    this.sessions.set(session.identity.session, session);
    return session;
  }

  /** Many clients never end their sessions. One user's must not crowd out the others', so the stalest gives way. */
  private async makeRoomFor(user: string): Promise<void> {
    if (this.sessions.size < MAX_SESSIONS_A_USER) return;
    const own = [...this.sessions.values()].filter(({ identity }) => identity.user === user);
    if (own.length >= MAX_SESSIONS_A_USER) await this.end(own.reduce((a, b) => (a.usedAt <= b.usedAt ? a : b)));
  }

  private find({ headers }: IncomingMessage, principal: Principal): OpenSession {
    const { 'mcp-session-id': id, 'mcp-protocol-version': version } = headers;
    if (typeof id !== 'string')
      throw new HttpRefusal(400, 'The Mcp-Session-Id header is required. Send `initialize` first.');
    const session = this.sessions.get(id);
    if (session?.identity.user !== principal.user) {
      const [holder, rest] = id.split('.');
      const cause =
        rest && holder !== replicaName()
          ? `it is held by replica ${holder}, and this is ${replicaName()}`
          : 'it has ended';
      throw new HttpRefusal(404, `Session not found: ${cause}. Send \`initialize\` again.`, {}, -32001);
    }
    if (typeof version === 'string' && !SUPPORTED_PROTOCOL_VERSIONS.includes(version)) {
      throw new HttpRefusal(
        400,
        `Unsupported protocol version. A session takes one of: ${SUPPORTED_PROTOCOL_VERSIONS.join(', ')}.`,
      );
    }
    // A token's rights may differ from those of the one that opened the session.
    session.identity.permits = principal.permits;
    session.usedAt = Date.now();
    return session;
  }

  private async end({ identity, transport }: OpenSession): Promise<void> {
    this.sessions.delete(identity.session);
    await transport.close();
    await this.servers.kit.sessions.end(this.servers.kit.session(identity));
  }

  private endIdle(): void {
    for (const session of this.sessions.values()) {
      if (!session.transport.isBusy && Date.now() - session.usedAt > SESSION_IDLE_MS) void this.end(session);
    }
  }
}
