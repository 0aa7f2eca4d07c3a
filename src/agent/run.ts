import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AskRequest } from '../core/asking.js';
import { messageOf, ToolError } from '../core/errors.js';
import type { ToolResult, VisualBlock } from '../core/result.js';
import type { CallOptions, Toolkit } from '../toolkit/toolkit.js';
import { Budget, nothingSpent } from './budget.js';
import { ContextWindow, estimateTokens } from './context-window.js';
import { type CallRecord, type Conversation, type ModelTurn, textOf } from './conversation.js';
import { type Image, imagesOf } from './images.js';
import { Lineage, REPORT_TOOL } from './lineage.js';
import type { Model } from './model/connect.js';
import { faultOf } from './model/faults.js';
import { declarationOf, promptOf } from './model/prompt.js';
import { type Reply, streamReply } from './model/reply.js';
import { callsForPlan, PLANNER, planningOf } from './planning.js';
import { TurnCalls } from './tool-calls.js';
import type { Emit, RunOptions, RunResult, RunStatus } from './types.js';

/** What makes a run a sub-agent's. */
export interface Delegation extends Pick<CallOptions, 'demandsApproval'> {
  parent: Lineage | undefined;
  levelsLeft: number;
}

export interface RunSetup {
  kit: Toolkit;
  model: Model;
  options: RunOptions & { signal: AbortSignal };
  delegation?: Delegation;
  id: string;
  conversation: Conversation;
  emit: Emit;
  save(): Promise<void>;
  saveAsWaiting(): Promise<void>;
}

const STATUS_OF_CODE: Record<string, RunStatus> = {
  max_turns: 'limit',
  max_tokens: 'limit',
  max_output_tokens: 'limit',
  cancelled: 'aborted',
};

const ABORTED = new ToolError('cancelled', 'The run was aborted.', 'Resume it to go on.');

/** The model loop: one prompt, worked on until there is an answer or a reason to stop. */
export class Run {
  private readonly window: ContextWindow;
  private readonly caller: CallOptions;
  private readonly visual: VisualBlock[] = [];
  /** Shown once, with the results that they came with. */
  private images: Image[] = [];
  private pending: AskRequest[] = [];
  private report: ToolResult | undefined;
  private budget: Budget;

  constructor(private readonly setup: RunSetup) {
    const { kit, options, conversation, delegation, model } = setup;
    const { user, signal, scopes, permits = kit.permitsFor(user, scopes), onAsk = kit.options.onAsk } = options;
    this.caller = {
      user,
      signal,
      onAsk,
      mayDropArguments: true,
      session: conversation.session,
      demandsApproval: delegation?.demandsApproval,
      permits: (tool) => (tool.name === REPORT_TOOL ? delegation !== undefined : permits(tool)),
    };
    this.window = new ContextWindow(model.contextTokens);
    this.budget = this.budgetOn(conversation);
  }

  /** Never rejects. Without a prompt, it goes on where the conversation stopped. */
  async finish(prompt: string | undefined): Promise<RunResult> {
    const { kit, conversation, id, emit, options } = this.setup;
    const session = kit.session(this.caller);
    session.hold();
    emit('run_started', 'Run started', {
      prompt: prompt ?? conversation.prompt,
      conversation: id,
      resumed: prompt === undefined,
    });
    for (const server of new Set(kit.listed(this.caller).flatMap((tool) => tool.server ?? [])))
      emit('mcp_attached', `MCP server attached: ${server}`, { server });
    let error: ToolError | undefined;
    try {
      await (prompt === undefined ? this.takeUp() : this.begin(prompt));
      await this.loop();
    } catch (thrown) {
      error =
        thrown instanceof ToolError
          ? thrown
          : new ToolError('run_failed', messageOf(thrown), 'Resume the run to try again.');
      if (options.signal.aborted) error = ABORTED;
    }
    session.release();
    const status = this.pending.length > 0 ? 'waiting' : error ? (STATUS_OF_CODE[error.code] ?? 'failed') : 'completed';
    conversation.status = status;
    await this.setup.save().catch((fault) => kit.runtime.warn(`The conversation was not saved. ${messageOf(fault)}`));

    const last = conversation.turns.at(-1);
    const output = this.report?.content ?? (last?.role === 'assistant' ? textOf(last) : '');
    const failure = error ?? this.report?.error;
    return {
      success: status === 'completed' && !failure,
      status,
      output,
      ...(failure && {
        error: session.secrets.redactDeep({ code: failure.code, message: failure.message, hint: failure.hint }),
      }),
      pending: this.pending,
      visual: this.visual,
      ...conversation.spent,
      conversation: id,
    };
  }

  private budgetOn({ spent }: Conversation): Budget {
    const { kit, options, delegation } = this.setup;
    const limits = {
      turns: options.maxTurns ?? kit.settings.max_turns,
      tokens: options.maxTokens ?? kit.settings.max_tokens,
    };
    return new Budget(spent, limits, delegation?.parent?.budget);
  }

  private renewBudget(): void {
    this.setup.conversation.spent = nothingSpent();
    this.budget = this.budgetOn(this.setup.conversation);
  }

  /** A pause keeps the budget running. A person who resumes a run that met its limit grants a new one. */
  private takeUp(): void {
    const { conversation } = this.setup;
    if (conversation.status === 'limit') this.renewBudget();
    const last = conversation.turns.at(-1);
    const wasCutShort =
      conversation.status !== 'completed' &&
      conversation.status !== 'running' &&
      last?.role === 'assistant' &&
      last.calls.length === 0;
    if (wasCutShort)
      conversation.turns.push({
        role: 'user',
        text: 'Your reply was cut off. Go on from where it stopped.',
        isAdded: true,
      });
    conversation.status = 'running';
  }

  private async begin(prompt: string): Promise<void> {
    const { conversation } = this.setup;
    this.renewBudget();
    const last = conversation.turns.at(-1);
    if (last?.role === 'assistant') await this.callsOf(last).close();
    Object.assign(conversation, { prompt, status: 'running' });
    conversation.turns.push({ role: 'user', text: prompt.toWellFormed() });
    await this.plan();
    await this.setup.save();
  }

  /** Adds the planner's outline before the first step, and again every `replan_interval` steps. */
  private async plan(): Promise<void> {
    const { kit, options, conversation, emit } = this.setup;
    const { prompt, spent } = conversation;
    const planner = kit.tool(PLANNER);
    if (!planner || !this.caller.permits?.(planner) || !callsForPlan(prompt)) return;
    const { auto_plan = kit.settings.auto_plan, replan_interval } = planningOf(planner);
    const isDue = spent.turns === 0 || (replan_interval && spent.turns % replan_interval === 0);
    if (!isDue || !(options.autoPlan ?? auto_plan)) return;
    emit('planning_started', 'Planning', { prompt });
    const { success, content } = await kit.call(PLANNER, { goal: prompt }, this.caller);
    // A tool's result with no call before it would be refused by the providers.
    if (success) conversation.turns.push({ role: 'user', text: content, isAdded: true });
    emit('planning_completed', 'Planning completed', { output: content });
  }

  private async loop(): Promise<void> {
    const { conversation, options } = this.setup;
    for (;;) {
      const last = conversation.turns.at(-1);
      if (last?.role === 'assistant') {
        if (last.calls.length === 0) return;
        const calls = this.callsOf(last);
        await calls.run();
        this.pending = [...calls.pending.values()];
        if (this.pending.length > 0 || this.report) return;
        options.signal.throwIfAborted();
        if (conversation.spent.turns > 0) await this.plan();
      }
      options.signal.throwIfAborted();
      this.budget.takeTurn();
      this.accept(await this.askModel());
    }
  }

  private async askModel(): Promise<Reply> {
    const { kit, model, options, conversation, emit } = this.setup;
    const iteration = conversation.spent.turns;
    const listed = kit.listed(this.caller).map(declarationOf);
    const tools = listed.length > 0 ? listed : undefined;
    const instructions = [kit.instructions, options.instructions].filter(Boolean).join('\n');
    const fixedTokens = estimateTokens(instructions + JSON.stringify(listed));
    emit('step_started', `Step ${iteration}`, { tool_count: listed.length, iteration });
    for (let failures = 0; ; failures++) {
      const shortened = this.window.fit(conversation, fixedTokens);
      if (shortened > 0)
        emit('context_snapshot', 'Shortened earlier output', {
          tokens: this.window.tokens,
          context_tokens: this.window.size,
          shortened,
        });
      try {
        return await streamReply(
          model,
          { prompt: promptOf(instructions, conversation, this.images), tools, iteration },
          emit,
          options.signal,
        );
      } catch (thrown) {
        const { error, waitMs, isTooLong } = faultOf(thrown, failures, model);
        if (options.signal.aborted || waitMs === undefined || failures >= model.retries) throw error;
        if (isTooLong) this.window.shrink();
        const message = kit.runtime.secrets.redact(error.message);
        const when = waitMs >= 1000 ? ` in ${Math.round(waitMs / 1000)} s` : '';
        emit('llm_retry', `${message} Trying again${when}.`, { attempt: failures + 1, error: message });
        await sleep(waitMs, undefined, { signal: options.signal });
      }
    }
  }

  private accept({ turn, usage, finishReason }: Reply): void {
    const { turns } = this.setup.conversation;
    const [input, output] = [usage.inputTokens.total, usage.outputTokens.total];
    if (input) this.window.learn(input);
    const input_tokens = input ?? this.window.tokens;
    const output_tokens = output ?? estimateTokens(textOf(turn) + turn.calls.map((call) => call.input).join(''));
    const isEstimated = input === undefined || output === undefined;
    this.budget.add({
      input_tokens,
      output_tokens,
      total_tokens: input_tokens + output_tokens,
      ...(isEstimated && { estimated: true }),
    });
    this.images = [];

    if (finishReason.unified === 'content-filter')
      throw new ToolError('content_filter', 'The provider withheld the reply.', 'Reword the prompt.');
    // Some servers give no ids, or the same ones in every turn.
    const taken = new Set(
      turns.flatMap((earlier) => (earlier.role === 'assistant' ? earlier.calls.map(({ id }) => id) : [])),
    );
    for (const call of turn.calls) {
      if (!call.id || taken.has(call.id)) call.id = `call_${randomUUID().slice(0, 8)}`;
      taken.add(call.id);
    }
    const isEmpty = turn.calls.length === 0 && textOf(turn) === '';
    if (!isEmpty) turns.push(turn);
    if (turn.calls.length === 0 && finishReason.unified === 'length')
      throw new ToolError(
        'max_output_tokens',
        'The reply was cut off at its length limit.',
        'Raise `model.max_output_tokens`, or resume the run.',
      );
    if (isEmpty) throw new ToolError('empty_reply', 'The model ended with no answer.', 'Resume the run to ask again.');
  }

  private callsOf({ calls }: ModelTurn): TurnCalls {
    const { kit, options, conversation, delegation, emit, save, saveAsWaiting } = this.setup;
    const model = options.model ?? kit.settings.model;
    return new TurnCalls(calls, {
      kit,
      emit,
      save,
      saveAsWaiting,
      signal: options.signal,
      iteration: conversation.spent.turns,
      optionsFor: ({ id }) => ({
        ...this.caller,
        carried: new Lineage(id, this.budget, model, delegation?.levelsLeft),
      }),
      receive: (call, result) => this.receive(call, result),
    });
  }

  private receive({ name }: CallRecord, result: ToolResult): string {
    if (name === REPORT_TOOL && result.metadata?.is_report) this.report = result;
    this.visual.push(...(result.visual ?? []));
    const images = imagesOf(result);
    if (this.setup.model.seesImages) this.images.push(...images);
    return images.length > 0 && !this.setup.model.seesImages
      ? `${result.content}\n[The image is not shown to you: \`model.vision\` is off.]`
      : result.content;
  }
}
