import { APICallError } from '@ai-sdk/provider';
import { clip } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import { retryAfterMs } from '../../engines/net/retry.js';

export interface ModelFault {
  error: ToolError;
  /** How long to wait before another attempt. Absent if one would not help. */
  waitMs?: number;
  isTooLong: boolean;
}

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 60_000;
/** No status or code is common to the providers, so only their words tell. */
const TOO_LONG =
  /context[ _](?:length|size|window)|(?:prompt|input) is too long|too many tokens|exceeds the maximum number of tokens/i;

function describe(thrown: unknown): string {
  if (isRecord(thrown)) return String(thrown.message ?? stringifyJson(thrown));
  const message = messageOf(thrown);
  const cause = thrown instanceof Error && thrown.cause ? describe(thrown.cause) : '';
  return message.includes(cause) ? message : `${message}: ${cause}`;
}

function hintFor(status: number | undefined): string {
  if (status === 401 || status === 403) return 'Check the key that `model.api_key_env` names.';
  if (status === 429) return 'The provider limits the rate or the quota: resume the run later.';
  if (status === undefined) return 'Check that the server at `model.base_url` is running, then resume the run.';
  return status < 500 ? 'Check `model.id` and `model.base_url`.' : 'The provider is failing: resume the run later.';
}

/** What a failed request means. @param failures How many attempts failed before this one. */
export function faultOf(thrown: unknown, failures: number): ModelFault {
  const call = APICallError.isInstance(thrown) ? thrown : undefined;
  const status = call?.statusCode && call.statusCode >= 300 ? call.statusCode : undefined;
  const cause = clip(describe(thrown), 600).replace(/\.$/, '');
  const isTooLong = status !== 429 && (status === 413 || TOO_LONG.test(cause));
  const error = new ToolError(
    isTooLong ? 'context_overflow' : 'model_error',
    `The model failed${status ? ` with HTTP ${status}` : ''}: ${cause}.`,
    isTooLong ? 'Shorten the prompt, list fewer tools, or use a model with a larger context.' : hintFor(status),
  );
  if (isTooLong) return { error, isTooLong, waitMs: 0 };
  const waitMs = retryAfterMs({ headers: call?.responseHeaders ?? {} }) ?? FIRST_WAIT_MS * 2 ** failures;
  const isPassing = (status === undefined || call?.isRetryable) && waitMs <= LONGEST_WAIT_MS;
  return { error, isTooLong, waitMs: isPassing ? waitMs : undefined };
}
