import { spawn } from 'node:child_process';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { findProgram } from './find.js';
import { CappedOutput } from './output.js';
import { endGroup, endTree } from './tree.js';

const MAX_OUTPUT_BYTES = 1024 * 1024;
/** How long a process left in the background may hold the output open after the program has ended. */
const LINGER_MS = 1000;

const INHERITED = /^(?:PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|SYSTEMROOT|USERPROFILE|(?:LOCAL)?APPDATA)$/i;
const NO_PROMPTS = { TERM: 'dumb', NO_COLOR: '1', PAGER: 'cat', GIT_PAGER: 'cat', GIT_TERMINAL_PROMPT: '0' };

export interface RunOptions {
  cwd?: string;
  /** Laid over a minimal environment, which holds none of the server's credentials. */
  env?: Record<string, string>;
  /** Written to stdin. Without it, stdin is closed. */
  input?: string | Uint8Array;
  /** The most that is kept of each stream. Default: 1 MiB. */
  maxOutputBytes?: number;
  /** Is given the two streams as the program starts, to read them while it runs. */
  onStart?(output: ProgramOutput): void;
}

export interface ProgramOutput {
  stdout: CappedOutput;
  stderr: CappedOutput;
}

export interface ProgramResult extends ProgramOutput {
  /** Null if a signal ended the program. */
  exitCode: number | null;
  signal: NodeJS.Signals | null;
}

function minimalEnvironment(): Record<string, string | undefined> {
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))), ...NO_PROMPTS };
}

const running = new Set<number>();

/** A child in a process group of its own would outlive this process. */
function endAll(): void {
  for (const pid of running) endTree(pid);
}

function cannotStart(program: string, error: unknown): ToolError {
  if (codeOf(error) === 'E2BIG')
    return new ToolError('too_large', 'The arguments are too long for a command.', 'Pass long text in a file.');
  const hint = 'Check the program and its working directory.';
  return new ToolError('command_failed', `${program} could not be started: ${messageOf(error)}.`, hint);
}

/**
 * Runs a program with no shell, and resolves however it exits. When the call is stopped, the program is ended with all
 * that it started, and the promise rejects with the reason.
 */
export function runProgram(
  program: string,
  args: readonly string[],
  cancellation: Pick<Cancellation, 'whenStopped'>,
  { cwd, env: given, input, maxOutputBytes = MAX_OUTPUT_BYTES, onStart }: RunOptions = {},
): Promise<ProgramResult> {
  return new Promise<ProgramResult>((resolve, reject) => {
    const env = { ...minimalEnvironment(), ...given };
    const path = findProgram(program, env.PATH);
    if (!path) {
      const hint = 'Ask the user to install it, or to put it on PATH.';
      throw new ToolError('missing_program', `The program ${program} was not found, or is not executable.`, hint);
    }
    if (args.some((argument) => argument.includes('\0')))
      throw new ToolError('invalid_arguments', 'An argument holds a NUL character.', 'Remove it.');

    const child = spawn(path, args, {
      cwd,
      env,
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    child.on('error', reject);
    const { pid } = child;
    if (pid === undefined) return;
    if (running.size === 0) process.on('exit', endAll);
    running.add(pid);

    const output = { stdout: new CappedOutput(maxOutputBytes), stderr: new CappedOutput(maxOutputBytes) };
    child.stdout?.on('data', (chunk) => output.stdout.add(chunk));
    child.stderr?.on('data', (chunk) => output.stderr.add(chunk));
    // A program may end without reading its input. Its exit code tells whether that was a failure.
    child.stdin?.on('error', () => undefined).end(input);
    onStart?.(output);

    const stopListening = cancellation.whenStopped((reason) => {
      if (running.has(pid)) endTree(pid);
      reject(reason);
    });
    let linger: NodeJS.Timeout | undefined;
    child.on('exit', () => {
      running.delete(pid);
      if (running.size === 0) process.off('exit', endAll);
      const letGo = (): void => void [child.stdout, child.stderr].map((stream) => stream?.destroy());
      linger = setTimeout(() => setImmediate(letGo), LINGER_MS);
    });
    child.on('close', (exitCode, signal) => {
      clearTimeout(linger);
      stopListening();
      endGroup(pid);
      resolve({ ...output, exitCode, signal });
    });
  }).catch((error) => Promise.reject(error instanceof ToolError ? error : cannotStart(program, error)));
}

/** Runs a line that the operator wrote whole, such as a check, in the system's shell. No value from a model may be in it. */
export function runOperatorLine(
  line: string,
  cwd: string,
  cancellation: Pick<Cancellation, 'whenStopped'>,
  env?: Record<string, string>,
): Promise<ProgramResult> {
  const [shell, flag] = process.platform === 'win32' ? ['cmd', '/c'] : ['/bin/sh', '-c'];
  return runProgram(shell, [flag, line], cancellation, { cwd, env });
}
