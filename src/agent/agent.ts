import { EventEmitter, on } from 'node:events';
import type { Toolkit } from '../toolkit/toolkit.js';
import type { AgentEvent, Emit, RunOptions, RunResult } from './types.js';

/**
 * A model that works with a toolkit's tools until it has an answer.
 *
 * @example
 * const agent = new Agent(await loadToolkit('agent.yaml'));
 * const { output } = await agent.run('Which orders are late?');
 */
export class Agent {
  /** @param defaults The options of every run. */
  constructor(
    readonly kit: Toolkit,
    private readonly defaults: RunOptions = {},
  ) {}

  /** Rejects only if the run cannot start, as with no model: what goes wrong later is in the result. */
  run(prompt: string, options: RunOptions = {}): Promise<RunResult> {
    return this.start(prompt, options, () => undefined);
  }

  /** Goes on with a run that paused, failed or met a limit, also one of another process. No finished call runs again. */
  resume(conversation: string, options: RunOptions = {}): Promise<RunResult> {
    return this.start(undefined, { ...options, conversation }, () => undefined);
  }

  /** A run as events, of which the last is `run_completed`. Leaving the loop aborts the run. With no prompt, it resumes. */
  async *stream(prompt: string | undefined, options: RunOptions = {}): AsyncGenerator<AgentEvent, void> {
    const left = new AbortController();
    const given = options.signal ?? this.defaults.signal;
    const signal = given ? AbortSignal.any([given, left.signal]) : left.signal;
    const source = new EventEmitter();
    const events = on(source, 'event');
    const emit: Emit = (type, message, payload) => source.emit('event', { type, message, payload });
    const ended = this.start(prompt, { ...options, signal }, emit);
    ended.catch(() => source.emit('event'));
    try {
      for await (const [event] of events as AsyncIterable<[AgentEvent?]>) {
        if (event) yield event;
        if (!event || event.type === 'run_completed') return;
      }
    } finally {
      left.abort();
      await ended;
    }
  }

  private async start(prompt: string | undefined, options: RunOptions, emit: Emit): Promise<RunResult> {
    const { startRun } = await import('./start.js');
    return startRun({ kit: this.kit, prompt, options: { ...this.defaults, ...options }, emit });
  }
}
