import { CommanderError } from 'commander';
import { ConfigError, explain, ToolError } from '../core/errors.js';
import { EXIT, exit, reserveStdout, tell } from './output.js';
import { createProgram } from './program.js';
import { spareWasmOptimiser } from './v8-flags.js';

async function runProgram(): Promise<number> {
  try {
    await createProgram().parseAsync();
    return Number(process.exitCode ?? EXIT.success);
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.success : EXIT.usage;
    // The system's own errors, such as a folder that cannot be written, are no fault in the code either.
    const isExpected = error instanceof ConfigError || error instanceof ToolError || 'syscall' in Object(error);
    tell(`toolrig: ${isExpected || !(error instanceof Error) ? explain(error) : error.stack}`);
    return error instanceof ConfigError ? EXIT.usage : EXIT.failed;
  }
}

export async function main(): Promise<never> {
  reserveStdout();
  spareWasmOptimiser();
  // A plugin's stray rejection must not take every other tool down with it.
  process.on('unhandledRejection', (error) => tell(`toolrig: a background task failed. ${explain(error)}`));
  return exit(await runProgram());
}
