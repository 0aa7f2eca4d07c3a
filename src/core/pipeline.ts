import { approvalNeed, requireApproval, stricter } from './approval.js';
import { ArgumentReader } from './arguments.js';
import { Questions, type Sealer } from './asking.js';
import { Call, type Caller } from './call.js';
import { clip, lengthOf, renderContent } from './content.js';
import { ANEW, CONTINUE, passesContinue } from './continuation.js';
import { Deadline } from './deadline.js';
import { EarlierResults } from './earlier-results.js';
import { ToolError } from './errors.js';
import { jobs } from './jobs.js';
import { isRecord, stringifyJson } from './json.js';
import { outputOf, outputOfError, resultOf, segmentsOf } from './outcome.js';
import { Pages, type RepeatableCall } from './pages.js';
import type { Quota } from './quota.js';
import type { ToolResult } from './result.js';
import { isSecretName } from './secret-names.js';
import { REDACTED } from './secrets.js';
import type { Session } from './session.js';
import type { CallRecord, Store } from './store.js';
import { suggest } from './suggest.js';
import type { Arguments, Tool, ToolOutput } from './tool.js';

/** The tools of one loaded config. A reload replaces it whole. */
export interface Catalog {
  agent: string;
  tools: readonly Tool[];
  byName: ReadonlyMap<string, Tool>;
  /** Why each declared tool that is missing did not load. */
  loadErrors: ReadonlyMap<string, string>;
  /** Whether any tool reads earlier results, which are then stored as well as kept in memory. */
  storesResults: boolean;
  limits: { max_result_chars: number; timeout_secs: number };
}

interface Nesting {
  parent?: Call;
  whole?: boolean;
}

const MAX_LOGGED_CHARS = 2000;

/** The one path of every call. It never throws: a failure is a result. */
export class Pipeline {
  readonly questions: Questions;
  readonly earlier: EarlierResults;
  private readonly pages: Pages;
  private readonly readers = new WeakMap<Tool, ArgumentReader>();
  private readonly running = new Set<Deadline>();

  constructor(
    public catalog: Catalog,
    private readonly store: Store,
    sealer: Sealer,
    private readonly quota: Quota,
    private readonly onCall?: (call: CallRecord) => void,
  ) {
    this.questions = new Questions(store, sealer);
    this.earlier = new EarlierResults(store);
    this.pages = new Pages(store);
  }

  get runningCalls(): number {
    return this.running.size;
  }

  toolsFor({ permits }: Pick<Caller, 'permits'>): readonly Tool[] {
    return permits ? this.catalog.tools.filter(permits) : this.catalog.tools;
  }

  call(name: string, given: unknown, from: Caller, nesting: Nesting = {}): Promise<ToolResult> {
    const startedAt = performance.now();
    const result = this.answer(name, given, from, nesting, startedAt);
    if (this.catalog.storesResults) this.earlier.expect(from.session, { tool: name, startedAt, result });
    return result;
  }

  /** Cancels what is running and writes what is kept. */
  async close(): Promise<void> {
    for (const deadline of this.running) deadline.cancel();
    await this.earlier.flush();
  }

  private async answer(
    name: string,
    given: unknown,
    from: Caller,
    { parent, whole }: Nesting,
    startedAt: number,
  ): Promise<ToolResult> {
    const { session, answerWithinMs = Number.POSITIVE_INFINITY } = from;
    try {
      const tool = this.find(name, from);
      const handle = isRecord(given) ? given[CONTINUE] : undefined;
      const route = parent ? `${parent.tool.name} ${name}` : name;
      if (handle) session.use(passesContinue).add(route);
      if (handle && handle !== ANEW)
        return await (session.use(jobs).resume(String(handle), answerWithinMs) ??
          this.pages.read(String(handle), session));
      const isRepeatMeant = from.mayDropArguments && (whole || session.use(passesContinue).has(route));
      const caller = isRepeatMeant ? { ...from, mayDropArguments: false } : from;

      const reader = this.readers.get(tool) ?? (await this.compileReader(tool));
      const args = reader.read(handle ? { ...(given as object), [CONTINUE]: undefined } : given, tool);
      const earlier =
        (!handle && session.use(jobs).rejoin(name, args, answerWithinMs)) ||
        (caller.mayDropArguments && this.pages.insteadOfRepeat(session, name, args));
      if (earlier) return await earlier;

      const maxChars = whole ? Number.POSITIVE_INFINITY : (tool.maxResultChars ?? this.catalog.limits.max_result_chars);
      const call = this.begin(tool, args, caller, parent, startedAt);
      const result = this.execute(call, maxChars, startedAt);
      if (call.deadline.budgetMs <= answerWithinMs) return await result;
      const job = {
        tool: name,
        args,
        maxChars,
        startedAt,
        result,
        partial: () => call.readPartial?.(),
        cancel: call.deadline.cancel,
      };
      return await session.use(jobs).await(job, answerWithinMs);
    } catch (error) {
      const result = await this.present(outputOfError(error), session, this.catalog.limits.max_result_chars);
      this.record(clip(String(name), 100), '', result, session, startedAt);
      return result;
    }
  }

  private find(name: string, caller: Caller): Tool {
    const tool = this.catalog.byName.get(name);
    if (tool && (caller.permits?.(tool) ?? true)) return tool;
    const loadError = this.catalog.loadErrors.get(name);
    // Access rules go by name, and hold for a tool that did not load as well.
    if (loadError && (caller.permits?.({ name } as Tool) ?? true))
      throw new ToolError('invalid_config', `${name} did not load: ${loadError}`, 'The operator must mend its config.');
    const known = this.toolsFor(caller).map((other) => other.name);
    throw new ToolError('unknown_tool', `There is no tool "${clip(String(name), 100)}".`, suggest(String(name), known));
  }

  private async compileReader(tool: Tool): Promise<ArgumentReader> {
    const reader = await ArgumentReader.of(tool);
    this.readers.set(tool, reader);
    return reader;
  }

  private begin(tool: Tool, args: Arguments, caller: Caller, parent: Call | undefined, startedAt: number): Call {
    const own = typeof tool.timeoutSecs === 'object' ? tool.timeoutSecs.of(args) : tool.timeoutSecs;
    const deadline = new Deadline((own ?? this.catalog.limits.timeout_secs) * 1000, parent?.deadline);
    return new Call(this, tool, args, caller, deadline, parent, parent?.askedAt ?? startedAt);
  }

  private async execute(call: Call, maxChars: number, startedAt: number): Promise<ToolResult> {
    const { tool, session } = call;
    session.hold();
    let result: ToolResult;
    try {
      const output = await this.runGuarded(call);
      result = call.finished?.has(output)
        ? (output as ToolResult)
        : await this.present(output, session, maxChars, call);
    } catch (error) {
      result = await this.present(outputOfError(error), session, maxChars, call);
    }
    session.release();
    if (result.success && result.data !== undefined)
      this.earlier.keep(session, tool.name, result, this.catalog.storesResults);
    this.record(tool.name, loggedArguments(call), result, session, startedAt);
    return result;
  }

  /** Gets approval and runs the tool, until its deadline or its caller stops it. */
  private async runGuarded(call: Call): Promise<ToolOutput> {
    const { tool, args, deadline, parent, caller } = call;
    const unlink = caller.stop?.whenStopped(deadline.cancel);
    this.running.add(deadline);
    let leave: (() => void) | undefined;
    try {
      // A nested call is part of one that is counted as running already.
      if (!parent) leave = this.quota.enter(call.user);
      return await deadline.race(async () => {
        if (call.isTooDeep)
          throw new ToolError('too_deep', 'Tools call each other too deeply.', 'Call the innermost tool directly.');
        if (tool.prepare) await tool.prepare(call);
        const effect = tool.effectOf?.(args) ?? tool.effect;
        const need = stricter(approvalNeed(tool, effect, parent !== undefined), caller.demandsApproval?.(tool, effect));
        if (this.quota.hasRate) await this.quota.spend(call.user);
        if (need) await requireApproval(need, { tool, args, context: call }, this.store);
        deadline.throwIfStopped();
        call.mayHaveWritten = effect !== 'read';
        return outputOf(await tool.run(args, call));
      });
    } catch (error) {
      return outputOfError(error, call.mayHaveWritten);
    } finally {
      deadline.dispose();
      this.running.delete(deadline);
      unlink?.();
      leave?.();
    }
  }

  /** Redacts before it cuts, so that no secret is split across pages. */
  private async present(output: ToolOutput, session: Session, maxChars: number, call?: Call): Promise<ToolResult> {
    const segments = segmentsOf(output, session.secrets);
    const content =
      lengthOf(segments) > maxChars
        ? await this.pages.cut(segments, maxChars, session, call && repeatable(call))
        : renderContent(segments);
    return resultOf(output, content, session.secrets);
  }

  private record(tool: string, args: string, result: ToolResult, session: Session, startedAt: number): void {
    const call: CallRecord = {
      at: Date.now(),
      user: session.user,
      session: session.id,
      agent: this.catalog.agent,
      tool,
      arguments: args,
      errorCode: result.error?.code ?? null,
      durationMs: performance.now() - startedAt,
      resultChars: result.content.length,
    };
    this.store.calls.record(call);
    this.onCall?.(call);
  }
}

const repeatable = ({ caller, tool, args, mayHaveWritten }: Call): RepeatableCall | undefined =>
  caller.mayDropArguments && mayHaveWritten ? { tool: tool.name, args } : undefined;

const privateNames = new WeakMap<Tool, string[]>();

function loggedArguments({ tool, args, session }: Call): string {
  let names = privateNames.get(tool);
  if (!names) {
    names = [...(tool.privateArguments ?? []), ...Object.keys(tool.inputSchema.properties ?? {}).filter(isSecretName)];
    privateNames.set(tool, names);
  }
  let shown = args;
  for (const name of names) if (name in args) shown = { ...shown, [name]: REDACTED };
  return clip(session.secrets.redact(stringifyJson(shown)), MAX_LOGGED_CHARS);
}
