import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { digest } from '../core/digest.js';
import { ConfigError } from '../core/errors.js';
import type { Collection } from '../core/store.js';
import type { Toolkit } from '../toolkit/toolkit.js';
import { ConversationFile, newConversation } from './conversation.js';
import { connectModel } from './model/connect.js';
import { type Delegation, Run } from './run.js';
import type { Emit, RunOptions, RunResult } from './types.js';

interface Start {
  kit: Toolkit;
  /** Absent to resume. */
  prompt: string | undefined;
  options: RunOptions;
  emit: Emit;
  delegation?: Delegation;
}

/** As long as its question stays open. */
const PAUSED_MS = 24 * 60 * 60_000;

/** The conversations of paused runs that were given no name, by their prompts. */
export const pausedRuns = ({ runtime, settings }: Toolkit, user: string): Collection<string> =>
  runtime.store.collection({ user }, 'paused-runs', settings.name);

/**
 * Finds the conversation and runs on it, while no other process does. As with a tool call that waits for a person,
 * repeating a paused run's prompt goes on with that run.
 */
export async function startRun({ kit, prompt, options, emit, delegation }: Start): Promise<RunResult> {
  if (prompt?.trim() === '') throw new ConfigError('The prompt is empty.');
  const { runtime } = kit;
  const model = await connectModel(options.model, runtime);
  const { user, id: session } = kit.session(options);
  const agent = kit.settings.name;
  const paused = pausedRuns(kit, user);
  const keyOf = (text: string | undefined, inSession: string): string =>
    digest(inSession, text, delegation?.parent?.callId);
  const named = options.conversation === null ? undefined : (options.conversation ?? options.session);
  const id = named ?? (await paused.get(keyOf(prompt, session))) ?? randomBytes(6).toString('hex');
  const file = new ConversationFile(runtime, user, id);

  const work = async (): Promise<RunResult> => {
    const stored = await file.read();
    if (!stored && prompt === undefined)
      throw new ConfigError(`${agent} has no conversation "${id}" with ${user} to resume.`);
    const conversation = stored ?? newConversation(session);
    const last = conversation.turns.at(-1);
    const isRepeat =
      prompt === conversation.prompt && last?.role === 'assistant' && last.calls.some(({ result }) => !result);
    const save = (): Promise<void> => file.write(conversation);
    let hasPaused = stored !== undefined;
    const saveAsWaiting = async (): Promise<void> => {
      hasPaused = true;
      await save();
      if (named === undefined) await paused.set(keyOf(prompt, session), id, { ttlMs: PAUSED_MS });
    };
    // Each of a turn's parallel calls listens to it.
    const signal = AbortSignal.any(options.signal ? [options.signal] : []);
    setMaxListeners(0, signal);
    const run = new Run({
      kit,
      model,
      options: { ...options, signal },
      delegation,
      id,
      conversation,
      emit,
      save,
      saveAsWaiting,
    });
    const result = await run.finish(isRepeat ? undefined : prompt);
    if (hasPaused && result.status !== 'waiting')
      await paused.update(keyOf(conversation.prompt, conversation.session), (held) => (held === id ? undefined : held));
    return result;
  };
  const result = await runtime.store.exclusive(`conversation ${digest(user, agent, id)}`, work, options.signal);
  emit('run_completed', `Run ${result.status}`, { ...result, content: result.output, format: 'markdown' });
  return result;
}
