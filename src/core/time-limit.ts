import { createContext, Script } from 'node:vm';
import { codeOf, ToolError } from './errors.js';
import { lazy } from './lazy.js';

const REGEX_LIMIT_MS = 1000;

const runner = lazy(() => ({ script: new Script('work()'), context: createContext({ work: undefined }) }));

/** Runs code that applies a regular expression to outside text. A match that backtracks without end is stopped. */
export function withRegexLimit<T>(work: () => T): T {
  const { script, context } = runner();
  context.work = work;
  try {
    return script.runInContext(context, { timeout: REGEX_LIMIT_MS });
  } catch (error) {
    if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new ToolError(
      'too_slow',
      `A regular expression ran for over ${REGEX_LIMIT_MS} ms.`,
      'Give a shorter value; the operator should rewrite it without nested repeats.',
    );
  } finally {
    context.work = undefined;
  }
}
