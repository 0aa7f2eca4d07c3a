import { randomUUID } from 'node:crypto';
import {
  type ElicitRequestFormParams,
  type ElicitResult,
  type InputRequiredResult,
  inputRequired,
} from '@modelcontextprotocol/server';
import type { Answer, AskHandler, AskRequest } from '../core/asking.js';
import { Deadline } from '../core/deadline.js';
import { isRecord } from '../core/json.js';
import type { ToolResult } from '../core/result.js';
import type { OpenRequest } from './request.js';

/** How long a call waits in memory for a person. Its request stays open in the store after that. */
const PATIENCE_MS = 10 * 60_000;

// A form with no field is one that some clients accept without showing it.
const YES_OR_NO = { type: 'object', properties: { approve: { type: 'boolean', title: 'Approve', default: true } } };

function formOf({ message, schema }: AskRequest): ElicitRequestFormParams {
  return {
    mode: 'form',
    message,
    requestedSchema: (schema ?? YES_OR_NO) as ElicitRequestFormParams['requestedSchema'],
  };
}

/** Clients also decline without showing anything, so only an accepted form is a person's word. */
function answerOf({ schema }: AskRequest, reply: unknown): Answer | undefined {
  const { action, content = {} } = (isRecord(reply) ? reply : {}) as Partial<ElicitResult>;
  if (action !== 'accept' || !isRecord(content)) return undefined;
  return schema ? { approved: true, values: content } : { approved: (content.approve ?? true) === true };
}

export interface ElicitationModes {
  form: boolean;
  url: boolean;
}

/** Undefined for a client that takes no questions. One that names no mode takes forms. */
export function elicitationModes(capabilities: unknown): ElicitationModes | undefined {
  const elicitation = isRecord(capabilities) ? capabilities.elicitation : undefined;
  if (!isRecord(elicitation)) return undefined;
  const url = elicitation.url !== undefined;
  return { form: elicitation.form !== undefined || !url, url };
}

/** A handler that puts to the client only what it can show. */
export function within(modes: ElicitationModes | undefined, ask: AskHandler): AskHandler {
  const handler: AskHandler = (request, options) => (request.url || modes?.form ? ask(request, options) : undefined);
  handler.opensPages = modes?.url;
  return handler;
}

/** The 2025 revisions: the server sends a request of its own in the middle of the call. */
export function askByRequest({ elicit, notify }: OpenRequest): AskHandler {
  return async (request, { signal }) => {
    const { message, url, id: elicitationId } = request;
    const params = url ? ({ mode: 'url', message, url, elicitationId } as const) : formOf(request);
    const reply = await elicit?.(params, { signal, timeout: PATIENCE_MS }).catch(() => undefined);
    const answer = answerOf(request, reply);
    if (url && answer) {
      const complete = { method: 'notifications/elicitation/complete', params: { elicitationId } } as const;
      signal.addEventListener('abort', () => void notify(complete).catch(() => undefined));
    }
    return answer;
  };
}

interface OpenQuestion {
  request: AskRequest;
  settle(answer: Answer | undefined): void;
}

/**
 * The 2026 revision: a question ends the request, and the client sends a new one with the answer.
 * The call itself stays suspended in between, so that nothing it has done runs twice.
 */
export class RoundTripCall {
  /** It outlasts each request. */
  readonly stop = new Deadline();
  private readonly open: OpenQuestion[] = [];
  private onQuestion: (() => void) | undefined;
  private isFirstRound = true;
  private expiry: NodeJS.Timeout | undefined;
  private readonly result: Promise<ToolResult>;

  constructor(
    private readonly suspended: Map<string, RoundTripCall>,
    /** The caller and the tool, which the next round must match. */
    readonly binding: string,
    /** The request now being answered. */
    public request: OpenRequest,
    start: (call: RoundTripCall) => Promise<ToolResult>,
  ) {
    this.result = start(this);
  }

  readonly onAsk: AskHandler = (request) => {
    // A client may answer a question before it is put. An approval counts only as the answer to a request that we made.
    const early = request.schema && this.isFirstRound ? answerOf(request, this.replyTo(request)) : undefined;
    this.isFirstRound = false;
    if (early) return early;
    return new Promise((settle) => {
      this.open.push({ request, settle });
      this.onQuestion?.();
    });
  };

  /** Gives the suspended call the answer that `request` carries. */
  resume(request: OpenRequest): void {
    clearTimeout(this.expiry);
    this.request = request;
    const [question] = this.open;
    const reply = question && this.replyTo(question.request);
    // With no reply under the question's key, it is put again.
    if (question && reply !== undefined) this.open.shift()?.settle(answerOf(question.request, reply));
  }

  private replyTo({ kind }: AskRequest): unknown {
    return this.request.inputResponses?.[kind];
  }

  /** The call's result, or its next question. */
  async next(): Promise<ToolResult | InputRequiredResult> {
    const unlink = this.request.stop.whenStopped(this.stop.cancel);
    const asked = new Promise<undefined>((resolve) => {
      this.onQuestion = () => resolve(undefined);
      if (this.open.length > 0) resolve(undefined);
    });
    const result = await Promise.race([this.result, asked]);
    unlink();
    if (result) return result;

    const requestState = randomUUID();
    this.suspended.set(requestState, this);
    this.expiry = setTimeout(() => {
      this.suspended.delete(requestState);
      this.stop.cancel();
    }, PATIENCE_MS).unref();
    const { request } = this.open[0] as OpenQuestion;
    const { kind, message, url } = request;
    const question = url ? inputRequired.elicitUrl({ message, url }) : inputRequired.elicit(formOf(request));
    return inputRequired({ inputRequests: { [kind]: question }, requestState });
  }
}
