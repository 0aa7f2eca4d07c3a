import type { ApprovalNeed } from './approval.js';
import type { Answer, Asker, AskHandler, Question, Visit } from './asking.js';
import type { Content } from './content.js';
import type { Deadline, StopSource } from './deadline.js';
import type { Pipeline } from './pipeline.js';
import type { ToolResult } from './result.js';
import { type RequestListener, redacting } from './sent-request.js';
import type { Session } from './session.js';
import type { Arguments, Effect, Progress, Tool, ToolContext } from './tool.js';

/** Who makes a call and how they can be reached. Calls that a tool makes in turn inherit it. */
export interface Caller {
  session: Session;
  /** Cancels the call. */
  stop?: StopSource;
  onAsk?: AskHandler;
  onProgress?(update: Progress): void;
  /** Hears of each HTTP request that the call sends, with secrets masked. */
  onRequest?: RequestListener;
  /** Work that would take longer returns what it has and a handle. */
  answerWithinMs?: number;
  /** Set where a model calls through a client that may drop `_continue`. A plain repeat of a cut write then reads on. */
  mayDropArguments?: boolean;
  /** Tools for which this is false do not exist for the caller. */
  permits?(tool: Tool): boolean;
  /** Asks for approval beyond what the tool itself does. */
  demandsApproval?(tool: Tool, effect: Effect): ApprovalNeed;
  /** The caller's own object, for tools that know it. An agent run passes itself to `delegate` so. */
  carried?: object;
  /** Stands between the tool and each call that it makes. */
  intercept?(name: string, args: unknown, proceed: () => Promise<ToolResult>): Promise<ToolResult>;
}

/** The part of a caller that holds in another toolkit too. */
export type Standing = Pick<Caller, 'onAsk' | 'permits' | 'demandsApproval' | 'carried'>;

const MAX_NESTING = 8;

/** One running call: the context that its tool is given. */
export class Call implements ToolContext {
  readPartial: (() => Content) | undefined;
  /** Results of nested calls, which have been through the pipeline and must not be fenced or cut again. */
  finished: WeakSet<object> | undefined;
  /** Whether the tool has been started on a call that writes. */
  mayHaveWritten = false;
  readonly depth: number;

  constructor(
    private readonly pipeline: Pipeline,
    readonly tool: Tool,
    readonly args: Arguments,
    readonly caller: Caller,
    readonly deadline: Deadline,
    readonly parent: Call | undefined,
    /** When the outermost call began, by `performance.now()`. */
    readonly askedAt: number,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }

  get isTooDeep(): boolean {
    return this.depth > MAX_NESTING;
  }

  get user(): string {
    return this.caller.session.user;
  }

  get session(): Session {
    return this.caller.session;
  }

  get agent(): string {
    return this.pipeline.catalog.agent;
  }

  get signal(): AbortSignal {
    return this.deadline.signal;
  }

  get onRequest(): RequestListener | undefined {
    return this.caller.onRequest && redacting(this.caller.onRequest, this.session.secrets);
  }

  // Arrow functions, so that a tool may destructure its context.
  readonly whenStopped = (listener: (reason: Error) => void): (() => void) => this.deadline.whenStopped(listener);

  readonly remainingMs = (): number => this.deadline.remainingMs();

  readonly progress = (update: Progress): void => this.caller.onProgress?.(this.session.secrets.redactDeep(update));

  readonly partial = (read: () => Content): void => {
    this.readPartial = read;
    this.parent?.partial(read);
  };

  readonly ask = (question: Question): Promise<Answer> =>
    this.deadline.paused(() => this.pipeline.questions.ask(question, this.asker));

  readonly visit = <T>(visit: Visit<T>): Promise<T | undefined> =>
    this.deadline.paused(() => this.pipeline.questions.visit(visit, this.asker));

  private get asker(): Asker {
    const { session, tool, args, signal, caller } = this;
    return { session, tool: tool.name, args, signal, onAsk: caller.onAsk };
  }

  readonly call = async (name: string, args: unknown, options?: { whole?: boolean }): Promise<ToolResult> => {
    const caller = { ...this.caller, stop: this, answerWithinMs: undefined, intercept: undefined };
    const proceed = (): Promise<ToolResult> =>
      this.pipeline.call(name, args, caller, { parent: this, whole: options?.whole });
    const result = await (this.caller.intercept?.(name, args, proceed) ?? proceed());
    this.finished ??= new WeakSet();
    if (!options?.whole) this.finished.add(result);
    return result;
  };

  readonly isWithin = (tool: string): boolean =>
    this.parent !== undefined && (this.parent.tool.name === tool || this.parent.isWithin(tool));

  readonly standing = (): Standing => {
    const { onAsk, permits, demandsApproval, carried } = this.caller;
    const pausing: AskHandler = (request, options) => this.deadline.paused(async () => onAsk?.(request, options));
    return { onAsk: onAsk && pausing, permits, demandsApproval, carried };
  };

  readonly tools = (): readonly Tool[] => this.pipeline.toolsFor(this.caller);

  readonly earlier: ToolContext['earlier'] = (tool) => this.pipeline.earlier.get(this.session, tool, this.askedAt);
}
