import { APICallError, TypeValidationError } from '@ai-sdk/provider';
import { clip } from '../../core/content.js';
import { messageOf, ToolError } from '../../core/errors.js';
import { isRecord, stringifyJson } from '../../core/json.js';
import { retryAfterMs } from '../../engines/net/retry.js';
import type { Model } from './connect.js';
import { NoStream } from './reply.js';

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
/** Google refuses a key with HTTP 400. */
const BAD_KEY = /api[ _-]?key/i;

function describe(thrown: unknown): string {
  if (TypeValidationError.isInstance(thrown))
    return `it sent what its API does not allow: ${stringifyJson(thrown.value)}`;
  // The SDK reads only errors in the provider's own shape. Of any other, it keeps just the name of the status.
  if (APICallError.isInstance(thrown) && thrown.data === undefined && /^\s*[^<\s]/.test(thrown.responseBody ?? ''))
    return String(thrown.responseBody).trim();
  if (isRecord(thrown)) return String(thrown.message ?? stringifyJson(thrown));
  const message = messageOf(thrown);
  const cause = thrown instanceof Error && thrown.cause ? describe(thrown.cause) : '';
  return message.includes(cause) ? message : `${message}: ${cause}`;
}

function addressHint({ baseUrl }: Model): string {
  if (baseUrl === undefined) return "Check the model's name and address.";
  const ending = /\/(?:chat\/completions|responses|messages)\/?$/.exec(baseUrl)?.[0];
  if (ending) return `Take ${ending} off the end of \`model.base_url\`.`;
  if (new URL(baseUrl).pathname === '/')
    return 'Check `model.id` and `model.base_url`, which for most servers ends in /v1.';
  return 'Check `model.id` and `model.base_url`.';
}

function hintFor(thrown: unknown, status: number | undefined, cause: string, model: Model): string {
  if (status === 401 || status === 403 || (status === 400 && BAD_KEY.test(cause)))
    return model.keyVariable
      ? `Check the key in ${model.keyVariable}.`
      : 'If the server needs a key, name its variable in `model.api_key_env`.';
  if (status === 429) return 'The provider limits the rate or the quota: resume the run later.';
  if (status === 400 || status === 422) return 'Check that the model takes tools, and the settings under `model`.';
  if (thrown instanceof NoStream || (status !== undefined && status < 500)) return addressHint(model);
  if (status !== undefined) return 'The provider is failing: resume the run later.';
  const isUnreached = APICallError.isInstance(thrown) && thrown.statusCode === undefined;
  return isUnreached ? 'Check that the server is running, then resume the run.' : 'Resume the run to ask again.';
}

/** What a failed request means. @param failures How many attempts failed before this one. */
export function faultOf(thrown: unknown, failures: number, model: Model): ModelFault {
  const call = APICallError.isInstance(thrown) ? thrown : undefined;
  const status = call?.statusCode && call.statusCode >= 300 ? call.statusCode : undefined;
  const cause = clip(describe(thrown).replace(/\s+/g, ' '), 600).replace(/\.$/, '');
  const isTooLong = status !== 429 && (status === 413 || TOO_LONG.test(cause));
  const error = new ToolError(
    isTooLong ? 'context_overflow' : 'model_error',
    `The model${model.baseUrl ? ` at ${model.baseUrl}` : ''} failed${status ? ` with HTTP ${status}` : ''}: ${cause}.`,
    isTooLong
      ? 'Shorten the prompt, list fewer tools, or use a model with a larger context.'
      : hintFor(thrown, status, cause, model),
  );
  if (isTooLong) return { error, isTooLong, waitMs: 0 };
  const waitMs = retryAfterMs({ headers: call?.responseHeaders ?? {} }) ?? FIRST_WAIT_MS * 2 ** failures;
  const isPassing = status === undefined ? !(thrown instanceof NoStream) : call?.isRetryable;
  return { error, isTooLong, waitMs: isPassing && waitMs <= LONGEST_WAIT_MS ? waitMs : undefined };
}
