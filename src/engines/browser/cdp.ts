import { EventEmitter } from 'node:events';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping.js';

type Commands = ProtocolMapping.Commands;
type Events = ProtocolMapping.Events;

export type Send = <Method extends keyof Commands>(
  method: Method,
  ...params: Commands[Method]['paramsType']
) => Promise<Commands[Method]['returnType']>;

/** The browser refused a command, or what it was sent to has gone. */
export class CdpError extends Error {
  override readonly name = 'CdpError';
}

export interface Transport {
  send(message: string): void;
  /** Says whether the browser owes us an answer, for which this process must stay alive. */
  expect?(isAwaited: boolean): void;
  listen(onMessage: (message: string) => void, onClose: () => void): void;
}

interface Waiting {
  resolve(result: never): void;
  reject(error: Error): void;
}

export const ignore = (): undefined => undefined;

/** The commands and events of one target: the browser, a tab, a frame in another process or a worker. */
export class CdpSession {
  isClosed = false;
  private lastId = 0;
  private readonly waiting = new Map<number, Waiting>();
  private readonly events = new EventEmitter().setMaxListeners(0);

  private constructor(
    private readonly transport: Transport,
    private readonly sessions: Map<string | undefined, CdpSession>,
    readonly id?: string,
  ) {
    sessions.set(id, this);
  }

  /** The browser's own session. */
  static over(transport: Transport): CdpSession {
    const sessions = new Map<string | undefined, CdpSession>();
    const root = new CdpSession(transport, sessions);
    transport.listen(
      (text) => {
        const message = JSON.parse(text);
        sessions.get(message.sessionId)?.receive(message);
      },
      () => root.end(),
    );
    return root;
  }

  /** The session of a target that this one has attached. It ends no later than this one. */
  child(id: string): CdpSession {
    const child = new CdpSession(this.transport, this.sessions, id);
    child.onClose(this.onClose(() => child.end()));
    return child;
  }

  readonly send: Send = (method, ...[params]) => {
    if (this.isClosed) return Promise.reject(new CdpError('The target has closed.'));
    const id = ++this.lastId;
    this.transport.send(JSON.stringify({ id, method, params, sessionId: this.id }));
    if (this.id === undefined) this.transport.expect?.(true);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject }));
  };

  /** Sends a command whose answer does not matter. */
  readonly post = <Method extends keyof Commands>(method: Method, ...params: Commands[Method]['paramsType']): void =>
    void this.send(method, ...params).catch(ignore);

  /** Returns the function that stops listening. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name][0]) => void): () => void {
    this.events.on(name, listener);
    return () => this.events.off(name, listener);
  }

  onClose(listener: () => void): () => void {
    this.events.once('close', listener);
    return () => this.events.off('close', listener);
  }

  private receive(message: {
    id?: number;
    method?: string;
    params?: { sessionId?: string };
    result?: unknown;
    error?: Error;
  }): void {
    if (message.method === 'Target.detachedFromTarget') this.sessions.get(message.params?.sessionId ?? '')?.end();
    if (message.method) this.events.emit(message.method, message.params);
    if (message.id === undefined) return;
    const waiting = this.waiting.get(message.id);
    this.waiting.delete(message.id);
    if (this.id === undefined && this.waiting.size === 0) this.transport.expect?.(false);
    if (message.error) waiting?.reject(new CdpError(message.error.message));
    else waiting?.resolve(message.result as never);
  }

  private end(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.sessions.delete(this.id);
    this.events.emit('close');
    for (const { reject } of this.waiting.values()) reject(new CdpError('The target has closed.'));
    this.waiting.clear();
  }
}
