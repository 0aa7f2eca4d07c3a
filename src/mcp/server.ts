import {
  type CallToolRequest,
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import type { AskHandler } from '../core/asking.js';
import type { ToolResult } from '../core/result.js';
import { VERSION } from '../engines/package.js';
import { hasApp, needsDrawing } from '../engines/visual/app.js';
import type { CallOptions, Toolkit } from '../toolkit/toolkit.js';
import { askByRequest, type ElicitationModes, elicitationModes, RoundTripCall, within } from './elicitation.js';
import { LeanServer } from './lean-server.js';
import { ProgressReporter } from './progress.js';
import { serveResources } from './resources.js';
import { describeTool, toCallResult } from './wire.js';

/** Who a request is from. It never comes from a model's arguments. */
export type Identity = Pick<CallOptions, 'permits'> & { user: string; session: string };

type Params = CallToolRequest['params'];

/** Clients give up on a call at about 60 s. */
const ANSWER_WITHIN_MS = 55_000;

/** Makes the SDK servers of one toolkit, for any transport and either era of the protocol. */
export class McpServers {
  private readonly suspended = new Map<string, RoundTripCall>();

  /** @param isTraced Whether the SDK reports spans and metrics to OpenTelemetry. */
  constructor(
    readonly kit: Toolkit,
    private readonly isTraced = false,
  ) {}

  create(identify: (context: ServerContext) => Identity): Server {
    const { kit } = this;
    const { instructions } = kit;
    const server = new LeanServer(
      { name: 'toolrig', version: VERSION },
      { capabilities: { tools: { listChanged: true } }, openTelemetry: this.isTraced, instructions },
    );
    server.setRequestHandler('tools/list', (_request, context) => ({
      tools: kit.listed(identify(context)).map(describeTool),
    }));
    server.setRequestHandler('tools/call', ({ params }, context) =>
      this.call(params, context, identify(context), server),
    );
    serveResources(server, kit, identify);
    return server;
  }

  /** A server for one connection, which is told when its list of tools changes. */
  connected(identity: Identity): Server {
    const server = this.create(() => identity);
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

  private async call(
    params: Params,
    context: ServerContext,
    identity: Identity,
    server: Server,
  ): Promise<CallToolResult | InputRequiredResult> {
    const { envelope, signal } = context.mcpReq;
    const capabilities = envelope
      ? (envelope as Record<string, unknown>)[CLIENT_CAPABILITIES_META_KEY]
      : server.getClientCapabilities();
    let result: ToolResult | InputRequiredResult;
    const modes = elicitationModes(capabilities);
    if (envelope && (modes || context.mcpReq.requestState())) {
      result = await this.roundTrip(params, context, identity, modes).next();
    } else {
      const onAsk = modes && within(modes, askByRequest(context));
      result = await this.run(params, identity, () => context, signal, onAsk);
    }
    if (!('success' in result)) return result;
    const [tool, finished] = [this.kit.tool(params.name), result as ToolResult];
    const reply = toCallResult(finished, tool);
    if (!needsDrawing(finished)) return reply;
    return (await import('./blocks.js')).withBlocks(
      reply,
      finished,
      this.kit.runtime,
      identity,
      hasApp(tool) && capabilities,
    );
  }

  private roundTrip(
    params: Params,
    context: ServerContext,
    identity: Identity,
    modes: ElicitationModes | undefined,
  ): RoundTripCall {
    const binding = JSON.stringify([identity.user, identity.session, params.name]);
    const state = context.mcpReq.requestState<string>();
    if (state === undefined) {
      return new RoundTripCall(this.suspended, binding, context, (call) =>
        this.run(params, identity, () => call.context, call.signal, within(modes, call.onAsk)),
      );
    }
    const call = this.suspended.get(state);
    if (call?.binding !== binding) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        'Invalid or expired requestState: this server holds no such call. Call the tool again.',
      );
    }
    this.suspended.delete(state);
    call.resume(context);
    return call;
  }

  private run(
    params: Params,
    identity: Identity,
    contextNow: () => ServerContext,
    signal: AbortSignal,
    onAsk?: AskHandler,
  ): Promise<ToolResult> {
    const { user, session, permits } = identity;
    if (params._meta?.progressToken === undefined) {
      return this.kit.call(params.name, params.arguments, {
        user,
        session,
        permits,
        signal,
        onAsk,
        mayDropArguments: true,
        answerWithinMs: ANSWER_WITHIN_MS,
      });
    }
    const reporter = new ProgressReporter(contextNow);
    const options = { user, session, permits, signal, onAsk, mayDropArguments: true, onProgress: reporter.report };
    return this.kit.call(params.name, params.arguments, options).finally(() => reporter.stop());
  }
}
