import { WAITING_FOR_PERSON } from '../core/asking.js';
import type { Caller } from '../core/call.js';
import { digest } from '../core/digest.js';
import type { CallRecord } from './conversation.js';

/**
 * A tool that calls others, such as a script, starts again from its beginning after a pause.
 * This gives it the results that it already had, so that those calls do not run again.
 */
export function replayingInnerCalls(call: CallRecord): Caller['intercept'] {
  const made = new Map<string, number>();
  return async (name, args, proceed) => {
    const kind = digest(name, args);
    made.set(kind, (made.get(kind) ?? 0) + 1);
    const key = `${kind} ${made.get(kind)}`;
    const result = call.inner?.[key] ?? (await proceed());
    const isFinal =
      result.error?.code !== WAITING_FOR_PERSON && !(result.error?.code === 'cancelled' && call.state === 'waiting');
    if (isFinal && !call.result) call.inner = { ...call.inner, [key]: result };
    return result;
  };
}
