import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { ATTEMPT_TIMEOUT, TransportFailure } from './exchange.js';
import { type HttpRequest, type HttpResponse, headerOf, isWrite } from './http.js';

/** A wait that leaves less than this for the attempt after it is not worth starting. */
const MIN_ATTEMPT_MS = 250;
const LASTING_FAILURE = /^(?:ENOTFOUND|UND_ERR_INVALID_ARG|ERR_TLS|ERR_SSL)|CERT|SIGNATURE/;

export const OUTCOME_UNKNOWN = 'outcome_unknown';
export const CHECK_BEFORE_REPEAT = 'Check whether it took effect before you repeat it.';

export function retryAfterMs(response: Pick<HttpResponse, 'headers'> & { status?: number }): number | undefined {
  const value = headerOf(response, 'retry-after')?.trim();
  if (!value) {
    // X and GitHub give the time, in seconds since 1970, at which the limit is lifted.
    const isLimited =
      response.status === 429 || (response.status === 403 && headerOf(response, 'x-ratelimit-remaining') === '0');
    const resetsAt = isLimited
      ? Number(headerOf(response, 'x-rate-limit-reset') ?? headerOf(response, 'x-ratelimit-reset')) * 1000
      : 0;
    return resetsAt > Date.now() ? resetsAt - Date.now() : undefined;
  }
  const ms = /^\d+(?:\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

function isSafeToRepeat(request: HttpRequest): boolean {
  if (!isWrite(request) || request.retry?.retryWrites) return true;
  return Object.keys(request.headers ?? {}).some((name) => /idempoten(?:cy|ce)-key$/.test(name));
}

function isWorthRepeating(outcome: HttpResponse | TransportFailure, request: HttpRequest): boolean {
  if (outcome instanceof TransportFailure) {
    return !LASTING_FAILURE.test(codeOf(outcome.cause) ?? '') && (!outcome.wasSent || isSafeToRepeat(request));
  }
  const verdict = request.retry?.verdict?.(outcome);
  if (verdict !== undefined) return verdict && (outcome.status < 500 || isSafeToRepeat(request));
  return outcome.status === 429 || (outcome.status >= 500 && outcome.status !== 501 && isSafeToRepeat(request));
}

function describeFailure(failure: TransportFailure, request: HttpRequest, mayHaveWritten: boolean): ToolError {
  const { host } = request.url;
  const code = codeOf(failure.cause);
  const cause = code === 'ENOTFOUND' ? 'no such host' : failure.message;
  if (mayHaveWritten) {
    return new ToolError(
      OUTCOME_UNKNOWN,
      `The request to ${host} was sent, then failed: ${cause}. Its outcome is unknown.`,
      CHECK_BEFORE_REPEAT,
    );
  }
  const hint = 'Check the address, or try again later.';
  return new ToolError(
    code === ATTEMPT_TIMEOUT ? 'timeout' : 'network_error',
    `The request to ${host} failed: ${cause}.`,
    hint,
  );
}

/** Repeats `attempt` on passing failures, within the call's deadline. The last reply is returned whatever its status. */
export async function withRetries(
  request: HttpRequest,
  call: Cancellation,
  attempt: () => Promise<HttpResponse>,
): Promise<HttpResponse> {
  const { retries = 0, backoffMs = 0 } = request.retry ?? {};
  let wasSent = false;
  for (let made = 0; ; made++) {
    let outcome: HttpResponse | TransportFailure;
    try {
      outcome = await attempt();
    } catch (error) {
      if (!(error instanceof TransportFailure)) throw error;
      outcome = error;
    }
    wasSent ||= outcome instanceof TransportFailure ? outcome.wasSent : outcome.status !== 429;
    if (made < retries && isWorthRepeating(outcome, request)) {
      const waitMs = (outcome instanceof TransportFailure ? undefined : retryAfterMs(outcome)) ?? backoffMs * 2 ** made;
      if (waitMs + MIN_ATTEMPT_MS < call.remainingMs()) {
        await sleep(waitMs, undefined, { signal: call.signal });
        continue;
      }
    }
    if (outcome instanceof TransportFailure) throw describeFailure(outcome, request, wasSent && isWrite(request));
    return outcome;
  }
}
