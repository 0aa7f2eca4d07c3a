import { type AskHandler, type AskRequest, WAITING_FOR_PERSON } from '../core/asking.js';
import { ToolError } from '../core/errors.js';
import { plainJson } from '../core/json.js';
import type { ToolResult } from '../core/result.js';
import type { Arguments } from '../core/tool.js';
import { CHECK_BEFORE_REPEAT, OUTCOME_UNKNOWN } from '../engines/net/retry.js';
import type { CallOptions, Toolkit } from '../toolkit/toolkit.js';
import { failure, readArguments } from './arguments.js';
import type { CallRecord } from './conversation.js';
import { replayingInnerCalls } from './inner-calls.js';
import type { Emit } from './types.js';

/** What the calls of a turn need from their run. */
export interface CallScope {
  kit: Toolkit;
  signal: AbortSignal;
  iteration: number;
  emit: Emit;
  optionsFor(call: CallRecord): CallOptions;
  /** Returns the text that the model gets for a result. */
  receive(call: CallRecord, result: ToolResult): string;
  save(): Promise<void>;
  /** Saves the run so that it is found again if the process ends while a person is asked. */
  saveAsWaiting(): Promise<void>;
}

const INTERRUPTED = new ToolError(
  OUTCOME_UNKNOWN,
  'The process ended while this call ran. Its outcome is unknown.',
  CHECK_BEFORE_REPEAT,
);
const OVERTAKEN = new ToolError(
  'not_run',
  'This call did not run: the user wrote a new message instead.',
  'Go by that message.',
);
const AFTER_REFUSAL = new ToolError(
  'not_run',
  'This call did not run: a person refused an earlier one.',
  'Call it again only if it is still wanted.',
);

/** Runs the calls of one turn of the model, and gives each exactly one result. */
export class TurnCalls {
  /** The questions that nobody has answered. */
  readonly pending = new Map<string, AskRequest>();
  private wasRefused = false;

  constructor(
    private readonly calls: readonly CallRecord[],
    private readonly scope: CallScope,
  ) {}

  /** Runs the calls that have no result. It stops early if one waits for a person, or on an abort. */
  async run(): Promise<void> {
    for (const group of this.groups(this.unsettled())) {
      if (this.pending.size > 0 || this.scope.signal.aborted) break;
      if (this.wasRefused) for (const call of group) this.settleUnrun(call, AFTER_REFUSAL);
      else await this.runTogether(group, true);
    }
    await this.scope.save();
  }

  /** Makes way for a new message: a call whose question has been answered meanwhile runs, and no other does. */
  async close(): Promise<void> {
    const waiting = this.unsettled().filter(({ state }) => state === 'waiting');
    for (const group of this.groups(waiting)) await this.runTogether(group, false);
    for (const call of this.unsettled()) {
      for (const id of call.requests ?? []) await this.scope.kit.questions.withdraw(id);
      this.settleUnrun(call, OVERTAKEN);
    }
  }

  /** A write that an ended process left running may have happened, so it is reported instead of repeated. */
  private unsettled(): CallRecord[] {
    for (const call of this.calls)
      if (!call.result && call.state === 'running' && !this.isRead(call)) this.settleUnrun(call, INTERRUPTED);
    return this.calls.filter(({ result }) => !result);
  }

  private isRead({ name, input }: CallRecord): boolean {
    const tool = this.scope.kit.tool(name);
    if (!tool?.effectOf) return (tool?.effect ?? 'read') === 'read';
    try {
      return tool.effectOf(readArguments(input).args as Arguments) === 'read';
    } catch {
      // The arguments have not been validated yet.
      return false;
    }
  }

  /** Neighbouring reads and sub-agents run together. A write may affect what follows, so it keeps its place, as does a review. */
  private groups(calls: readonly CallRecord[]): CallRecord[][] {
    const isIndependent = (call: CallRecord): boolean =>
      call.name === 'delegate' || (call.name !== 'human_review' && this.isRead(call));
    const groups: CallRecord[][] = [];
    for (const call of calls) {
      const last = groups.at(-1);
      if (last?.[0] && isIndependent(last[0]) && isIndependent(call)) last.push(call);
      else groups.push([call]);
    }
    return groups;
  }

  private async runTogether(group: readonly CallRecord[], mayAsk: boolean): Promise<void> {
    for (const call of group) call.state = 'running';
    if (!group.every((call) => this.isRead(call))) await this.scope.save();
    await Promise.all(
      group.map(async (call) => {
        await this.runOne(call, mayAsk);
        if (this.calls.some(({ result }) => !result)) await this.scope.save();
      }),
    );
  }

  private async runOne(call: CallRecord, mayAsk: boolean): Promise<void> {
    const { kit, emit, signal } = this.scope;
    const { args, refusal } = readArguments(call.input);
    const options = this.scope.optionsFor(call);
    call.requests = [];
    this.announce(call);
    const onAsk: AskHandler = (request, { signal: isMoot }) =>
      this.ask(call, request, isMoot, mayAsk && (options.onAsk ?? true));
    const onProgress: CallOptions['onProgress'] = ({ message }) =>
      message && emit('tool_progress', message, this.about(call));
    const result =
      refusal ??
      (await kit.call(call.name, args, { ...options, onAsk, onProgress, intercept: replayingInnerCalls(call) }));
    const isPaused = call.requests.length > 0 && (result.error?.code === WAITING_FOR_PERSON || signal.aborted);
    if (isPaused) return;
    for (const id of call.requests) {
      this.pending.delete(id);
      await kit.questions.withdraw(id);
    }
    this.settle(call, result);
  }

  /** @param person How to reach one; `true` if they can only be told, and `false` if not even that. */
  private async ask(
    call: CallRecord,
    request: AskRequest,
    isMoot: AbortSignal,
    person: AskHandler | boolean,
  ): Promise<Awaited<ReturnType<AskHandler>>> {
    const { scope } = this;
    const answered = (): Promise<void> => {
      this.pending.delete(request.id);
      call.requests = call.requests?.filter((id) => id !== request.id);
      if (call.requests?.length === 0 && !call.result) call.state = 'running';
      return scope.save();
    };
    const answeredElsewhere = (): void => void (scope.signal.aborted || answered().catch(() => undefined));
    isMoot.addEventListener('abort', answeredElsewhere);
    try {
      this.pending.set(request.id, request);
      call.requests?.push(request.id);
      call.state = 'waiting';
      await scope.saveAsWaiting();
      const payload = request.payload ?? { tool: request.tool, arguments: request.arguments };
      if (person) scope.emit('interactive_request', request.message, { kind: request.kind, payload, request });
      const answer = typeof person === 'function' ? await person(request, { signal: isMoot }) : undefined;
      if (answer !== undefined && answer !== null && !isMoot.aborted) await answered();
      return answer;
    } finally {
      isMoot.removeEventListener('abort', answeredElsewhere);
    }
  }

  private about({ id, name }: CallRecord): { tool: string; call_id: string; iteration: number } {
    return { tool: name, call_id: id, iteration: this.scope.iteration };
  }

  private announce(call: CallRecord): void {
    const { secrets } = this.scope.kit.session(this.scope.optionsFor(call));
    const shown = secrets.redactDeep(plainJson(readArguments(call.input).args ?? call.input));
    this.scope.emit('tool_called', call.name, { ...this.about(call), arguments: shown });
  }

  private settleUnrun(call: CallRecord, reason: ToolError): void {
    this.announce(call);
    this.settle(call, failure(reason));
  }

  private settle(call: CallRecord, result: ToolResult): void {
    const { emit, receive } = this.scope;
    call.result = { success: result.success, content: receive(call, result) };
    call.state = call.requests = call.inner = undefined;
    this.wasRefused ||= result.error?.code === 'denied';
    if (result.error) emit('tool_failed', call.name, { ...this.about(call), error: result.error.message, result });
    else emit('tool_completed', call.name, { ...this.about(call), output: result.content, result });
  }
}
