import { text } from 'node:stream/consumers';
import { Agent } from '../../agent/agent.js';
import { ConfigError } from '../../core/errors.js';
import { prepareRun } from '../agent/before-run.js';
import { type AgentFlags, exitStatusOf, showRun, tellHowToResume } from '../agent/show-run.js';
import type { ExitStatus } from '../output.js';
import { interruption } from '../signals.js';
import { withToolkit } from '../toolkit-flags.js';

export async function run(words: string[], flags: AgentFlags): Promise<ExitStatus> {
  const given = words.length > 0 ? words.join(' ') : undefined;
  const prompt = given === '-' ? await text(process.stdin) : given;
  if (prompt === undefined && !flags.session && !flags.resume)
    throw new ConfigError('Give a prompt, or --resume with the id that a saved run printed.');
  return withToolkit(flags, {}, async (kit) => {
    const identity = await prepareRun(kit, flags);
    const result = await showRun(new Agent(kit), prompt, { ...identity, signal: interruption() }, flags);
    tellHowToResume(result, flags);
    return exitStatusOf(result);
  });
}
