import { text } from 'node:stream/consumers';
import { Agent } from '../../agent/agent.js';
import { ConfigError } from '../../core/errors.js';
import { checkBeforeRun } from '../agent/before-run.js';
import { type AgentFlags, exitStatusOf, identityOf, showRun } from '../agent/show-run.js';
import type { ExitStatus } from '../output.js';
import { interruption } from '../signals.js';
import { withToolkit } from '../toolkit-flags.js';

export async function run(words: string[], flags: AgentFlags): Promise<ExitStatus> {
  const given = words.length > 0 ? words.join(' ') : undefined;
  const prompt = given === '-' ? await text(process.stdin) : given;
  const identity = identityOf(flags);
  if (prompt === undefined && !identity.conversation)
    throw new ConfigError('Give a prompt, or --resume with the id that a saved run printed.');
  return withToolkit(flags, {}, async (kit) => {
    await checkBeforeRun(kit, flags.user);
    return exitStatusOf(await showRun(new Agent(kit), prompt, { ...identity, signal: interruption() }, flags));
  });
}
