import { createInterface } from 'node:readline';
import { Agent } from '../../agent/agent.js';
import type { RunOptions, RunResult } from '../../agent/types.js';
import { prepareRun } from '../agent/before-run.js';
import { type AgentFlags, exitStatusOf, showRun, tellHowToResume } from '../agent/show-run.js';
import { EXIT, type ExitStatus, tell } from '../output.js';
import { hasTerminal } from '../terminal.js';
import { withToolkit } from '../toolkit-flags.js';

const COMMANDS = '/new starts afresh, /resume goes on with a run that stopped, /exit ends.';
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** One message, or `undefined` at Ctrl-C or Ctrl-D. Lines that are pasted together are one message. */
function typeMessage(history: string[]): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output: process.stderr, prompt: '\n> ', history });
  const lines: string[] = [];
  return new Promise((resolve) => {
    reader.on('line', (line) => {
      if (lines.push(line) === 1) setImmediate(() => reader.close());
    });
    reader.on('close', () => resolve(lines.length > 0 ? [...lines, reader.line].join('\n') : undefined));
    reader.prompt();
  });
}

async function* typedMessages(): AsyncGenerator<string> {
  const history: string[] = [];
  for (let message = await typeMessage(history); message !== undefined; message = await typeMessage(history))
    yield message;
}

/** A signal stops the reply and what its tools have started. */
async function reply(
  agent: Agent,
  prompt: string | undefined,
  identity: RunOptions,
  flags: AgentFlags,
): Promise<{ result: RunResult; stoppedBy?: NodeJS.Signals }> {
  const stopped = new AbortController();
  let stoppedBy: NodeJS.Signals | undefined;
  const stop = (name: NodeJS.Signals): void => {
    stoppedBy = name;
    stopped.abort();
  };
  for (const name of STOP_SIGNALS) process.once(name, stop);
  try {
    return { result: await showRun(agent, prompt, { ...identity, signal: stopped.signal }, flags), stoppedBy };
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop);
  }
}

export function chat(flags: AgentFlags): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    const identity = await prepareRun(kit, flags);
    const agent = new Agent(kit);
    const isTyped = hasTerminal();
    if (isTyped) tell(`Chat with ${kit.settings.name}. ${COMMANDS}`);
    for await (const typed of isTyped ? typedMessages() : createInterface({ input: process.stdin })) {
      const message = typed.trim();
      const resumes = message === '/resume' && Boolean(identity.conversation);
      if (message === '/exit' || message === '/quit') break;
      if (message === '/new') identity.conversation = null;
      else if (/^\/[a-z?]+$/.test(message) && !resumes) tell(COMMANDS);
      else if (message !== '') {
        const { result, stoppedBy = 'SIGINT' } = await reply(agent, resumes ? undefined : message, identity, flags);
        identity.conversation = result.conversation;
        if (result.status === 'completed') continue;
        // Ctrl-C ends the reply, not the chat. But the next line of a script is no answer to whatever stopped this run.
        if (!isTyped || stoppedBy !== 'SIGINT') {
          tellHowToResume(result, flags);
          return exitStatusOf(result);
        }
        tell('To go on, type /resume or a new message.');
      }
    }
    if (isTyped && identity.conversation) tell(`\nTo come back to this chat, add: --resume ${identity.conversation}`);
    return EXIT.success;
  });
}
