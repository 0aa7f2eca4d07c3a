import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Agent } from '../../agent/agent.js';
import type { AgentEvent, RunOptions, RunResult } from '../../agent/types.js';
import type { AskHandler } from '../../core/asking.js';
import { clip } from '../../core/content.js';
import { toText } from '../../core/json.js';
import { blockText } from '../../engines/visual/text.js';
import { EXIT, type ExitStatus, harmless, print, tell, write } from '../output.js';
import { askInTerminal, hasTerminal } from '../terminal.js';
import type { ToolkitFlags } from '../toolkit-flags.js';

export interface AgentFlags extends ToolkitFlags {
  user?: string;
  session?: string;
  resume?: string | true;
  json?: boolean;
}

const MAX_LINE_CHARS = 160;

/** Parallel calls may ask at once, and there is one keyboard. */
function askInTurn(): AskHandler {
  let last: Promise<unknown> = Promise.resolve();
  return (request, { signal }) => {
    // The wait lets the events before the question be shown first.
    const answer = last
      .then(() => nextTurn())
      .then(() => (signal.aborted ? undefined : askInTerminal(request, { signal })));
    last = answer.catch(() => undefined);
    return answer;
  };
}

function noticesOf({ type, message, payload }: AgentEvent): string[] {
  const oneLine = (text: string): string => clip(text.replace(/\s+/g, ' '), MAX_LINE_CHARS);
  switch (type) {
    case 'tool_called':
      return [`→ ${oneLine(`${message} ${toText(payload.arguments)}`)}`];
    case 'tool_progress':
      return [`  ${oneLine(message)}`];
    case 'tool_completed':
      return [`✓ ${message}`, ...(payload.result.visual ?? []).map(blockText)];
    case 'tool_failed':
      return [`✗ ${oneLine(`${message}: ${payload.error}`)}`];
    case 'planning_started':
    case 'context_snapshot':
    case 'llm_retry':
      return [message];
    default:
      return [];
  }
}

function explainEnd({ error, pending }: RunResult): void {
  if (error) tell(`toolrig: ${error.message} ${error.hint}`);
  for (const { id, message } of pending)
    tell(`Waiting for a person: ${message}\nTo answer, in a terminal: toolrig approve ${id}`);
}

/** For a run that stopped: the command that goes on with it. */
export function tellHowToResume({ status, conversation }: RunResult, flags: AgentFlags): void {
  const quoted = (word: string): string => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
  // The store's URL is left out, since it may hold a password.
  const repeated = [
    ...(['config', 'user'] as const).flatMap((name) => (flags[name] ? [`--${name}`, flags[name]] : [])),
    ...(flags.allowHost ?? []).flatMap((host) => ['--allow-host', host]),
    ...(flags.allowPrivate ? ['--allow-private'] : []),
  ];
  if (status !== 'completed')
    tell(
      `The run is saved. To go on${flags.store ? ', with the same --store' : ''}: toolrig run ${[...repeated, '--resume', conversation].map(quoted).join(' ')}`,
    );
}

export const exitStatusOf = ({ status }: RunResult): ExitStatus =>
  status === 'completed' ? EXIT.success : status === 'waiting' ? EXIT.waiting : EXIT.failed;

/**
 * Runs a prompt in front of the person. Text streams to a terminal as it comes. A pipe gets only the finished answer,
 * since neither what the model says on the way nor a reply that broke off is a result.
 */
export async function showRun(
  agent: Agent,
  prompt: string | undefined,
  options: RunOptions,
  flags: AgentFlags,
): Promise<RunResult> {
  const streamsToStdout = process.stdout.isTTY && !flags.json;
  const stream = streamsToStdout
    ? write
    : process.stderr.isTTY
      ? (text: string) => process.stderr.write(text)
      : undefined;
  let isMidLine = false;
  let hasStreamed = false;
  for await (const event of agent.stream(prompt, { ...options, onAsk: hasTerminal() ? askInTurn() : undefined })) {
    if (event.type === 'text_delta') {
      stream?.(harmless(event.message));
      isMidLine = !event.message.endsWith('\n');
      hasStreamed = true;
      continue;
    }
    const notices = noticesOf(event);
    if (isMidLine && (notices.length > 0 || event.type === 'run_completed')) {
      stream?.('\n');
      isMidLine = false;
    }
    for (const notice of notices) tell(notice);
    if (event.type !== 'run_completed') continue;
    const { content, format, ...result } = event.payload;
    if (flags.json) print(JSON.stringify(result));
    else if (result.success && !(streamsToStdout && hasStreamed)) print(result.output);
    else if (!result.success && !stream && result.output) tell(result.output);
    explainEnd(result);
    return result;
  }
  throw new Error('The run ended without a result.');
}
