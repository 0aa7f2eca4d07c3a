import { text } from 'node:stream/consumers';
import { Agent } from '../../agent/agent.js';
import { pausedRuns } from '../../agent/start.js';
import { ConfigError } from '../../core/errors.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { checkBeforeRun } from '../agent/before-run.js';
import { type AgentFlags, exitStatusOf, identityOf, showRun } from '../agent/show-run.js';
import type { ExitStatus } from '../output.js';
import { interruption } from '../signals.js';
import { withToolkit } from '../toolkit-flags.js';

async function onlyPausedRun(kit: Toolkit, user: string | undefined): Promise<string> {
  const [first, ...others] = (await pausedRuns(kit, kit.session({ user }).user).list()).map(({ value }) => value);
  if (first === undefined)
    throw new ConfigError('No run is waiting. Give --resume the id that a saved run printed, or add its --session.');
  if (others.length > 0)
    throw new ConfigError(`Several runs are waiting. Give --resume one of: ${[first, ...others].join(', ')}.`);
  return first;
}

export async function run(words: string[], flags: AgentFlags): Promise<ExitStatus> {
  const given = words.length > 0 ? words.join(' ') : undefined;
  const prompt = given === '-' ? await text(process.stdin) : given;
  const identity = identityOf(flags);
  if (prompt === undefined && !identity.conversation && !flags.resume)
    throw new ConfigError('Give a prompt, or --resume with the id that a saved run printed.');
  return withToolkit(flags, {}, async (kit) => {
    await checkBeforeRun(kit, flags.user);
    if (flags.resume) identity.conversation ??= await onlyPausedRun(kit, flags.user);
    return exitStatusOf(await showRun(new Agent(kit), prompt, { ...identity, signal: interruption() }, flags));
  });
}
