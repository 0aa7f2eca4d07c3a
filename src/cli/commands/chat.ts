import { createInterface } from 'node:readline';
import { Agent } from '../../agent/agent.js';
import { checkBeforeRun } from '../agent/before-run.js';
import { type AgentFlags, exitStatusOf, identityOf, showRun } from '../agent/show-run.js';
import { EXIT, type ExitStatus, tell } from '../output.js';
import { hasTerminal } from '../terminal.js';
import { withToolkit } from '../toolkit-flags.js';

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

export function chat(flags: AgentFlags): Promise<ExitStatus> {
  return withToolkit(flags, {}, async (kit) => {
    await checkBeforeRun(kit, flags.user);
    const agent = new Agent(kit);
    const identity = identityOf(flags);
    const isTyped = hasTerminal();
    if (isTyped)
      tell(`Chat with ${kit.settings.name}. /new starts afresh, /resume goes on with a run that stopped, /exit ends.`);
    let status: ExitStatus = EXIT.success;
    for await (const typed of isTyped ? typedMessages() : createInterface({ input: process.stdin })) {
      const message = typed.trim();
      if (message === '/exit' || message === '/quit') break;
      if (message === '/new') identity.conversation = null;
      if (message === '' || message === '/new' || (message === '/resume' && !identity.conversation)) continue;

      // Ctrl-C ends the reply, not the chat.
      const interrupted = new AbortController();
      const interrupt = (): void => interrupted.abort();
      process.once('SIGINT', interrupt);
      const prompt = message === '/resume' ? undefined : message;
      const result = await showRun(agent, prompt, { ...identity, signal: interrupted.signal }, flags);
      process.off('SIGINT', interrupt);
      identity.conversation = result.conversation;
      if (!isTyped) status = exitStatusOf(result);
      // The next line of a script is no answer to whatever stopped this run.
      if (status !== EXIT.success) break;
    }
    if (isTyped && identity.conversation) tell(`\nTo come back to this chat, add: --resume ${identity.conversation}`);
    return status;
  });
}
