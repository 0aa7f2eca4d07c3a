import { ConversationFile } from '../../agent/conversation.js';
import { connectModel } from '../../agent/model/connect.js';
import { pausedRuns } from '../../agent/start.js';
import type { RunOptions } from '../../agent/types.js';
import { ConfigError } from '../../core/errors.js';
import { missingDependencies } from '../../engines/process/dependencies.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import type { AgentFlags } from './show-run.js';

async function onlyPausedRun(kit: Toolkit, user: string): Promise<string> {
  const [first, ...others] = (await pausedRuns(kit, user).list()).map(({ value }) => value);
  if (first === undefined)
    throw new ConfigError('No run is waiting. Give --resume the id that a saved run printed, or add its --session.');
  if (others.length > 0)
    throw new ConfigError(`Several runs are waiting. Give --resume one of: ${[first, ...others].join(', ')}.`);
  return first;
}

/** Null for a new one. A mistyped id must not pass for a conversation in which nothing was said. */
async function conversationOf(kit: Toolkit, user: string, { session, resume }: AgentFlags): Promise<string | null> {
  if (!resume) return session ?? null;
  const id = resume === true ? (session ?? (await onlyPausedRun(kit, user))) : resume;
  if (await new ConversationFile(kit.runtime, user, id).read()) return id;
  throw new ConfigError(
    `${kit.settings.name} has no conversation "${id}" with ${user} to resume. Give the id, --config and --user of the run that was saved.`,
  );
}

/** Makes sure of all that `run` and `chat` need before the first token is spent, and returns who talks in which conversation. */
export async function prepareRun(kit: Toolkit, flags: AgentFlags): Promise<RunOptions> {
  const { user } = kit.session({ user: flags.user });
  const missing = await missingDependencies(kit.settings);
  if (missing.length > 0) throw new ConfigError(missing.join('\n'));
  await connectModel(undefined, kit.runtime);
  const conversation = await conversationOf(kit, user, flags);
  // A missing connection is no fault: the run may never need it.
  if (kit.tools.some(({ connection }) => connection))
    await (await import('../connecting.js')).offerConnections(kit, user);
  return { user, session: flags.session ?? 'cli', conversation };
}
