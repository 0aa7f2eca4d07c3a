import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, plainJson } from '../../core/json.js';
import type { Cancellation } from '../../core/tool.js';
import type { HttpResponse } from '../net/http.js';
import type { Net } from '../net/net.js';
import { excerptOf, jsonOf, requireOk, textOf } from '../net/response.js';
import { retryAfterMs } from '../net/retry.js';
import type { Account } from './account.js';
import { type ApiProvider, endpointOf, type Findings, type Query, type Trouble } from './provider.js';

/** A model would rather hear of a longer wait than sit through it. */
const LONGEST_WAIT_MS = 3000;
const USUAL_TROUBLE: Record<number, Trouble> = {
  401: 'invalid_key',
  403: 'invalid_key',
  402: 'quota_exhausted',
  429: 'rate_limited',
};

function explainTrouble(
  trouble: Trouble,
  response: HttpResponse,
  { key, keyVariable }: Account,
): [what: string, hint: string] {
  const withKey = key ? '' : ` No key is set: the operator can set ${keyVariable}.`;
  if (trouble === 'invalid_key')
    return key
      ? ['refused the API key', `The operator must check ${keyVariable} or \`api_key\`.`]
      : ['asks for an API key', withKey.trim()];
  if (trouble === 'quota_exhausted')
    return ['says that the credits or the quota are used up', `Trying again will not help: tell the user.${withKey}`];
  const waitMs = retryAfterMs(response);
  return [
    'limits the rate of searches',
    `Try again ${waitMs === undefined ? 'later' : `in ${Math.ceil(waitMs / 1000)} s`}.${withKey}`,
  ];
}

async function requireAnswer(response: HttpResponse, api: ApiProvider, account: Account): Promise<void> {
  const { status } = response;
  if (status < 300) return;
  const body = await textOf(response);
  const extras = { detail: outside(excerptOf(body)), metadata: { provider: account.provider, status } };
  const ownHint = api.hints?.[status];
  if (ownHint) throw new ToolError('http_error', `${account.provider} answered HTTP ${status}.`, ownHint, extras);
  const trouble = api.troubleOf?.(status, body) ?? USUAL_TROUBLE[status];
  if (!trouble) return requireOk(response);
  const [what, hint] = explainTrouble(trouble, response, account);
  throw new ToolError(trouble, `${account.provider} ${what} (HTTP ${status}).`, hint, extras);
}

/** Asks a provider's API, for as many pages as the limit needs. */
export async function searchApi(
  net: Net,
  api: ApiProvider,
  query: Query,
  account: Account,
  call: Cancellation,
): Promise<Findings> {
  const impatient = {
    signal: call.signal,
    whenStopped: call.whenStopped.bind(call),
    remainingMs: () => Math.min(call.remainingMs(), LONGEST_WAIT_MS),
  };
  const readPage = async (page: number): Promise<Findings> => {
    const { headers, json, query: parameters } = api.request(query, account, page);
    const url = endpointOf(account.baseUrl ?? api.baseUrl, api.path, parameters);
    const response = await net.request(
      {
        url,
        method: json ? 'POST' : 'GET',
        headers: { accept: 'application/json', ...(json && { 'content-type': 'application/json' }), ...headers },
        body: json && JSON.stringify(json),
        trustedOrigin: url.origin,
        isWrite: false,
        retry: { retries: 1, backoffMs: 500 },
      },
      impatient,
    );
    await requireAnswer(response, api, account);
    const reply = plainJson(await jsonOf(response));
    const found = isRecord(reply) && api.read(reply, query);
    if (found) return found;
    throw new ToolError(
      'bad_response',
      `The search at ${account.provider} failed.`,
      'Its reply may say why. Try again later.',
      {
        detail: outside(excerptOf(await textOf(response))),
      },
    );
  };
  const first = await readPage(0);
  const { pageSize = Number.POSITIVE_INFINITY } = api;
  // A page with more after it may still be a result or two short.
  if (query.limit <= Math.max(pageSize, first.hits.length) || first.hits.length < pageSize - 2) return first;
  try {
    return { ...first, hits: [...first.hits, ...(await readPage(1)).hits] };
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    return { ...first, notes: [...(first.notes ?? []), `These are of the first page only. ${error.message}`] };
  }
}
