import {
  type CallToolRequest,
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
} from '@modelcontextprotocol/server';
import type { AskHandler } from '../core/asking.js';
import type { StopSource } from '../core/deadline.js';
import type { ToolResult } from '../core/result.js';
import { hasApp, needsDrawing } from '../engines/visual/app.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import { askByRequest, type ElicitationModes, elicitationModes, RoundTripCall, within } from './elicitation.js';
import { ProgressReporter } from './progress.js';
import type { Identity, OpenRequest } from './request.js';
import { toCallResult } from './wire.js';

type Params = CallToolRequest['params'];

/** Clients give up on a call at about 60 s. */
const ANSWER_WITHIN_MS = 55_000;

/** `tools/call`, in either era of the protocol. */
export class ToolCalls {
  private readonly suspended = new Map<string, RoundTripCall>();

  constructor(private readonly kit: Toolkit) {}

  async call(params: Params, identity: Identity, request: OpenRequest): Promise<CallToolResult | InputRequiredResult> {
    const { capabilities, elicit, stop } = request;
    const modes = elicitationModes(capabilities);
    const asksByRoundTrip = !elicit && (modes || request.requestState !== undefined);
    const result = await (asksByRoundTrip
      ? this.roundTrip(params, identity, request, modes).next()
      : this.run(params, identity, () => request, stop, modes && within(modes, askByRequest(request))));
    if (!('success' in result)) return result;
    const [tool, finished] = [this.kit.tool(params.name), result as ToolResult];
    const reply = toCallResult(finished, tool);
    if (!needsDrawing(finished)) return reply;
    const { withBlocks } = await import('./blocks.js');
    return withBlocks(reply, finished, this.kit.runtime, identity, hasApp(tool) && capabilities);
  }

  private roundTrip(
    params: Params,
    identity: Identity,
    request: OpenRequest,
    modes: ElicitationModes | undefined,
  ): RoundTripCall {
    const binding = JSON.stringify([identity.user, identity.session, params.name]);
    const { requestState } = request;
    if (requestState === undefined) {
      return new RoundTripCall(this.suspended, binding, request, (call) =>
        this.run(params, identity, () => call.request, call.stop, within(modes, call.onAsk)),
      );
    }
    const call = this.suspended.get(requestState);
    if (call?.binding !== binding) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        'Invalid or expired requestState: this server holds no such call. Call the tool again.',
      );
    }
    this.suspended.delete(requestState);
    call.resume(request);
    return call;
  }

  private run(
    params: Params,
    { user, session, permits }: Identity,
    requestNow: () => OpenRequest,
    stop: StopSource,
    onAsk?: AskHandler,
  ): Promise<ToolResult> {
    const reporter = params._meta?.progressToken === undefined ? undefined : new ProgressReporter(requestNow);
    const result = this.kit.call(params.name, params.arguments, {
      user,
      session,
      permits,
      stop,
      onAsk,
      mayDropArguments: true,
      onProgress: reporter?.report,
      answerWithinMs: reporter ? undefined : ANSWER_WITHIN_MS,
    });
    return reporter ? result.finally(() => reporter.stop()) : result;
  }
}
