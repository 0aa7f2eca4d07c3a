import { stripVTControlCharacters } from 'node:util';
import { ToolError } from '../../core/errors.js';
import type { ToolContext, ToolOutput } from '../../core/tool.js';
import { type ProgramOutput, type RunOptions, runProgram } from '../../engines/process/run.js';

/** The program is ended this long before the call's deadline, so that the answer can hold what it printed. */
const HEAD_START_MS = 50;
const MAX_TIMER_MS = 2 ** 31 - 1;

function textOf({ stdout, stderr }: ProgramOutput): string[] {
  const [out = '', errors] = [stdout, stderr].map(({ text }) => stripVTControlCharacters(text).trimEnd());
  return errors ? [out, `[stderr]\n${errors}`] : [out];
}

const dataOf = ({ stdout, stderr }: ProgramOutput): object => ({
  stdout: stdout.text,
  stderr: stderr.text,
  truncated: stdout.omittedBytes + stderr.omittedBytes > 0,
});

export async function runCommand(
  program: string,
  args: string[],
  options: RunOptions,
  context: ToolContext,
): Promise<ToolOutput> {
  let output: ProgramOutput | undefined;
  const onStart = (started: ProgramOutput): void => {
    output = started;
    context.partial(() => textOf(started));
  };
  const budgetMs = Math.min(context.remainingMs(), MAX_TIMER_MS);
  const whenStopped: ToolContext['whenStopped'] = (stop) => {
    const timer = setTimeout(() => {
      const message = `The command did not finish within ${Number((budgetMs / 1000).toFixed(1))} s, and was ended.`;
      const extras = output && { detail: textOf(output), data: dataOf(output) };
      stop(new ToolError('timeout', message, 'Ask for less at once, or raise `timeout_secs` for this tool.', extras));
    }, budgetMs - HEAD_START_MS);
    const stopListening = context.whenStopped(stop);
    return () => {
      clearTimeout(timer);
      stopListening();
    };
  };
  const result = await runProgram(program, args, { whenStopped }, { ...options, onStart });
  const data = { exit_code: result.exitCode, ...dataOf(result) };
  const content = textOf(result);
  if (result.exitCode === 0) return { content: content.some(Boolean) ? content : 'Done, with no output.', data };
  const message = `The command ended with ${result.signal ?? `exit code ${result.exitCode}`}.`;
  const hint = content.some(Boolean) ? 'Its output follows.' : 'It printed nothing.';
  throw new ToolError('command_failed', message, hint, { detail: content, data });
}
