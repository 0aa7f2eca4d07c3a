import { createContext, Script } from 'node:vm';
import { codeOf, ToolError } from './errors.js';
import { lazy } from './lazy.js';

const LEAST_MS = 50;
const MOST_MS = 1000;
/** A match that does not backtrack reads text fifty times as fast. */
const CHARS_PER_MS = 2000;

const runner = lazy(() => ({ script: new Script('work()'), context: createContext({ work: undefined }) }));

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/**
 * Runs code that applies a regular expression to outside text, and stops a match that backtracks without end.
 * Nothing else is answered meanwhile, so the time allowed follows the length of the text.
 * @param work It may be stopped at any point, and run again.
 */
export function withRegexLimit<T>(work: () => T, chars = Number.POSITIVE_INFINITY): T {
  const { script, context } = runner();
  const limitMs = Math.min(MOST_MS, Math.ceil(LEAST_MS + chars / CHARS_PER_MS));
  const startedAt = cpuMs();
  // The timeout goes by the clock. On a busy machine, work that had little of the processor gets another turn.
  do {
    context.work = work;
    try {
      return script.runInContext(context, { timeout: limitMs });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    } finally {
      context.work = undefined;
    }
  } while (cpuMs() - startedAt < limitMs / 2);
  throw new ToolError(
    'too_slow',
    `A regular expression ran for over ${limitMs} ms.`,
    'Give a shorter value; the operator should rewrite it without nested repeats.',
  );
}
