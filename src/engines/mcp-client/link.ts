import {
  type CallToolResult,
  Client,
  type ElicitRequestFormParams,
  type ElicitResult,
  type Tool as McpTool,
  ProtocolError,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { outside } from '../../core/content.js';
import { withDeadline } from '../../core/deadline.js';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { plainJson } from '../../core/json.js';
import type { Arguments, JsonSchema, ToolContext } from '../../core/tool.js';
import { net } from '../net/net.js';
import { CHECK_BEFORE_REPEAT, OUTCOME_UNKNOWN } from '../net/retry.js';
import { VERSION } from '../package.js';
import type { Runtime } from '../runtime.js';
import type { ServerSpec } from './servers.js';

const STDERR_KEPT_CHARS = 1500;
/** The call's own deadline is the clock: the SDK's must never fire first. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** The server has forgotten the session, so the request was not carried out. */
export class SessionLost extends Error {}

interface RunningCall {
  context: ToolContext;
  /** Why a question of the server's went unanswered. */
  unanswered?: unknown;
}

interface LinkEvents {
  onClose(): void;
  onToolsChanged(): void;
}

/** One open connection to an MCP server. */
export class Link {
  private client = this.createClient('legacy');
  private transport: Transport | undefined;
  private stderr = '';
  private readonly running = new Set<RunningCall>();

  constructor(
    private readonly spec: ServerSpec,
    private readonly runtime: Runtime,
    private readonly events: LinkEvents,
    /** Gives up a start that is under way. */
    private readonly abandoned: AbortSignal,
  ) {}

  get isOpen(): boolean {
    return this.client.transport !== undefined;
  }

  get isBusy(): boolean {
    return this.running.size > 0;
  }

  async open(): Promise<void> {
    const { spec } = this;
    try {
      // Probing for the stateless protocol first would start most servers twice.
      await this.connect('legacy', 'url' in spec && spec.isSse).catch((error) => {
        const status = error instanceof SdkHttpError ? error.status : undefined;
        if (error instanceof ProtocolError || status === 400) return this.connect('auto');
        // As the specification says to find a server of the older transport. If it is none, the first failure tells more.
        if (status === 404 || status === 405) return this.connect('legacy', true).catch(() => Promise.reject(error));
        throw error;
      });
    } catch (error) {
      await this.close();
      throw this.unavailable(error);
    }
    this.client.onclose = this.events.onClose;
    // The stream would reconnect into a new session that nobody has initialised, and running calls would never end.
    this.client.onerror = (error) => void (error instanceof SseError && this.close());
  }

  async tools(): Promise<McpTool[]> {
    try {
      const options = { timeout: this.spec.startTimeoutMs, cacheMode: 'bypass' } as const;
      return (await this.client.listTools(undefined, options)).tools;
    } catch (error) {
      throw this.unavailable(error);
    }
  }

  async call(name: string, args: Arguments, context: ToolContext, isWrite: boolean): Promise<CallToolResult> {
    const call: RunningCall = { context };
    this.running.add(call);
    try {
      const result = await this.client.request(
        { method: 'tools/call', params: { name, arguments: plainJson(args) as Arguments } },
        { signal: context.signal, timeout: NO_TIMEOUT_MS, onprogress: context.progress },
      );
      if (call.unanswered) throw call.unanswered;
      return result;
    } catch (error) {
      throw call.unanswered ?? this.describeFailure(error, isWrite);
    } finally {
      this.running.delete(call);
    }
  }

  async close(): Promise<void> {
    if (this.transport instanceof StreamableHTTPClientTransport) {
      const ended = this.transport.terminateSession().catch(() => undefined);
      await Promise.race([ended, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    }
    await this.client.close();
    await this.transport?.close();
  }

  private async connect(mode: 'legacy' | 'auto', isSse = false): Promise<void> {
    const [client, transport] = [this.createClient(mode), this.createTransport(isSse)];
    this.client = client;
    this.transport = transport;
    await withDeadline(
      this.spec.startTimeoutMs,
      () => client.connect(transport, { timeout: NO_TIMEOUT_MS }),
      this.abandoned,
    );
  }

  private createClient(mode: 'legacy' | 'auto'): Client {
    const client = new Client(
      { name: 'toolrig', version: VERSION },
      { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode } },
    );
    client.setRequestHandler('elicitation/create', ({ params }) => this.ask(params as ElicitRequestFormParams));
    client.setNotificationHandler('notifications/tools/list_changed', () => this.events.onToolsChanged());
    return client;
  }

  private createTransport(isSse: boolean): Transport {
    const { spec } = this;
    if ('url' in spec) {
      const url = new URL(spec.url);
      const fetch = this.runtime.use(net).fetchFrom(url.origin);
      return new (isSse ? SSEClientTransport : StreamableHTTPClientTransport)(url, {
        fetch,
        requestInit: { headers: spec.headers },
      });
    }
    const { command, args, env, cwd } = spec;
    const transport = new StdioClientTransport({ command, args, env, cwd, stderr: 'pipe' });
    transport.stderr?.on('data', (chunk: Buffer) => {
      this.stderr = this.runtime.secrets.redact(this.stderr + chunk.toString()).slice(-STDERR_KEPT_CHARS);
    });
    return transport;
  }

  /** The 2025 protocol does not say which call asks. All calls on a link are one user's, so the newest is taken. */
  private async ask({ message, requestedSchema }: ElicitRequestFormParams): Promise<ElicitResult> {
    const call = [...this.running].at(-1);
    if (!call) return { action: 'cancel' };
    try {
      const schema = requestedSchema as JsonSchema;
      const answer = await call.context.ask({ kind: 'mcp_server', message: `${this.spec.name}: ${message}`, schema });
      return answer.approved
        ? { action: 'accept', content: answer.values as ElicitResult['content'] }
        : { action: 'decline' };
    } catch (error) {
      call.unanswered = error;
      return { action: 'cancel' };
    }
  }

  private describeFailure(error: unknown, isWrite: boolean): unknown {
    const { name } = this.spec;
    if (error instanceof ProtocolError) {
      const detail = outside(error.message);
      return new ToolError('server_error', `The server ${name} refused the call.`, 'Act on its reply.', { detail });
    }
    // The specification has 404 for a session that is gone; many servers answer 400.
    if (error instanceof SdkHttpError && this.transport?.sessionId && (error.status === 404 || error.status === 400))
      return new SessionLost(messageOf(error));
    const failure = this.unavailable(error);
    return isWrite
      ? new ToolError(OUTCOME_UNKNOWN, `${failure.message} The outcome is unknown.`, CHECK_BEFORE_REPEAT)
      : failure;
  }

  private unavailable(error: unknown): ToolError {
    const { spec } = this;
    let cause = messageOf((error as Error).cause ?? error).slice(0, 300);
    if ('command' in spec && codeOf(error) === 'ENOENT') cause = `there is no program "${spec.command}"`;
    if (codeOf(error) === 'timeout')
      cause = `it did not answer within \`start_timeout_secs\` (${spec.startTimeoutMs / 1000})`;
    const printed = this.stderr.trim() && ` It printed: ${this.stderr.trim()}`;
    const hint = 'url' in spec ? 'Check its `url` and `headers`.' : 'Check that its `command` runs in a terminal.';
    return new ToolError('server_unavailable', `The server ${spec.name} failed: ${cause}.${printed}`, hint);
  }
}
