import { head, outside, type Segment, withoutFences } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import type { Runtime } from '../../engines/runtime.js';
import type { CallReply, ScriptFault } from '../../engines/script/protocol.js';
import { type Excerpt, sandbox } from '../../engines/script/sandbox.js';
import type { ScriptLimits } from './run.js';

const MAX_SCRIPT_CHARS = 100_000;
const NOTHING: Excerpt = { text: '', length: 0 };

/** One call of `run`: counts the script's tool calls, and words what came of it. */
export class ScriptRun {
  private printed = NOTHING;
  private calls = 0;
  private readonly failures: string[] = [];
  private readonly writers = new Set<string>();
  private lastFailure: { code: string; metadata?: Record<string, unknown> } | undefined;

  constructor(
    private readonly limits: ScriptLimits,
    private readonly maxChars: number,
    private readonly context: ToolContext,
  ) {}

  async execute(source: string, runtime: Runtime): Promise<ToolOutput> {
    const { context, limits, maxChars } = this;
    if (context.isWithin('run'))
      throw new ToolError('blocked', 'run cannot call run.', 'Put that code in the first script.');
    if (source.length > MAX_SCRIPT_CHARS)
      throw new ToolError(
        'too_large',
        `The script is over the limit of ${MAX_SCRIPT_CHARS} characters.`,
        'Let it fetch its data with tool().',
      );
    context.partial(() => this.output(NOTHING));
    const end = await runtime
      .use(sandbox)
      .run({
        source,
        maxChars,
        memoryMb: limits.max_memory_mb,
        computeSecs: limits.max_compute_secs,
        signal: context.signal,
        onPrint: ({ text, length }) => {
          this.printed = { text: this.printed.text + text, length: this.printed.length + length };
        },
        onCall: (name, args, wantsData) => this.call(name, args, wantsData),
      })
      .catch((error) => {
        if (!(error instanceof ToolError)) throw error;
        throw new ToolError(error.code, error.message, error.hint, {
          detail: this.soFar(),
          metadata: { tool_calls: this.calls },
        });
      });
    if ('fault' in end) return this.thrown(end.fault);
    const output = this.output(end.value);
    const failed =
      this.failures.length > 0
        ? `[${this.failures.length} of ${this.calls} tool calls failed: ${[...new Set(this.failures)].join(', ')}.]`
        : '';
    return {
      content: [
        ...(output.length > 0 ? output : ['The script ended with no output. Use print(x), or end it with a value.']),
        failed,
      ],
      metadata: { tool_calls: this.calls },
    };
  }

  private async call(name: string, args: unknown, wantsData: boolean): Promise<CallReply> {
    const { context, limits } = this;
    if (this.calls === limits.max_calls)
      throw new ToolError(
        'too_large',
        `The script was stopped at its limit of ${limits.max_calls} tool calls.`,
        'Split the job over several runs.',
      );
    this.calls++;
    const { content, data = null, error, metadata } = await context.call(name, args, { whole: true });
    context.partial(() => this.output(NOTHING));
    const tool = context.tools().find((known) => known.name === name);
    if (error) {
      this.failures.push(tool ? `${name} (${error.code})` : error.code);
      this.lastFailure = { code: error.code, metadata };
      return { fault: { code: error.code, message: `${name}: ${withoutFences(content).replace(/^Error: /, '')}` } };
    }
    if (tool?.effect !== 'read') this.writers.add(name);
    return { value: wantsData ? data : withoutFences(content) };
  }

  /** The printed lines and the final value within `maxChars`. A flood of either leaves the other half of the room. */
  private output(value: Excerpt): Segment[] {
    const { printed, maxChars } = this;
    const shownValue = head(value.text, Math.max(maxChars - printed.length, maxChars >> 1));
    const shownPrint = head(printed.text, maxChars - shownValue.length);
    const cut = (left: number): string =>
      left > 0 ? `[${left} more characters cut. Print less, or raise max_chars.]` : '';
    return [
      shownPrint && outside(shownPrint.replace(/\n$/, '')),
      cut(printed.length - 1 - shownPrint.length),
      shownValue && outside(shownValue),
      cut(value.length - shownValue.length),
    ].filter(Boolean);
  }

  private soFar(): Segment[] {
    const written =
      this.writers.size > 0 ? `Calls to ${[...this.writers].join(', ')} had already run, and would run again.` : '';
    return [...this.output(NOTHING), written];
  }

  /** What a script threw may hold outside text, so it stands in the fence. */
  private thrown({ code, message }: ScriptFault): ToolOutput {
    const cause = this.lastFailure?.code === code ? this.lastFailure : undefined;
    const hint = code
      ? 'Deal with that failure, or catch it with try.'
      : 'Mend it. It is JavaScript, with no files, network, modules or timers.';
    return {
      error: { code: code ?? 'script_error', message, hint },
      content: ['Error: The script failed.', outside(message), hint, ...this.soFar()],
      metadata: { ...cause?.metadata, tool_calls: this.calls },
    };
  }
}
