import { outside } from '../../core/content.js';
import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import { isRecord, toText } from '../../core/json.js';
import { SHARED } from '../../core/store.js';
import type { Cancellation } from '../../core/tool.js';
import { secretFromEnv } from '../environment.js';
import type { HttpResponse, RetryPolicy } from '../net/http.js';
import { net } from '../net/net.js';
import { jsonOf } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import { encodeComponent } from '../template/filters.js';
import { encodePairs } from './pairs.js';
import type { OAuth2Config } from './schema.js';
import type { Grant, GrantSource } from './token-keeper.js';

/** A token is renewed this long before it runs out, or half its life before if that is less. */
const EARLY_MS = 30_000;

export interface TokenEndpoint {
  url: URL;
  /** False where a user chose part of the host. */
  isOriginTrusted?: boolean;
  clientId: string;
  clientSecret?: string;
  clientAuth: 'body' | 'basic';
  retry?: RetryPolicy;
  /** What to do when the provider refuses. */
  hint: string;
}

function refusal({ status }: HttpResponse, endpoint: TokenEndpoint, code: string, description: string): ToolError {
  // Only the standard's own codes stand outside the fence. A person who connects sees the message alone.
  const isStandard = /^(?:invalid_(?:request|client|grant|scope)|unauthorized_client|unsupported_grant_type)$/.test(
    code,
  );
  const message = `${endpoint.url.host} gave no access token (HTTP ${status}${isStandard ? `, ${code}` : ''}).`;
  const otherWay = endpoint.clientAuth === 'body' ? 'basic' : 'body';
  const advice =
    code === 'invalid_client' ? ` If they are right, the provider may want \`client_auth: ${otherWay}\`.` : '';
  const hint = status >= 500 || status === 429 ? 'Try again later.' : endpoint.hint + advice;
  const detail = outside(`${isStandard ? '' : code} ${description}`.trim());
  return new ToolError('auth_failed', message, hint, { detail, metadata: { oauth_error: code } });
}

/** One request to an OAuth 2 token endpoint. It is sent by hand, since strict clients refuse the replies of loose providers. */
export async function requestGrant(
  runtime: Runtime,
  endpoint: TokenEndpoint,
  form: Record<string, unknown>,
  call: Cancellation,
): Promise<Grant> {
  const { url, clientId, clientSecret, clientAuth } = endpoint;
  const headers: Record<string, string> = {
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
  };
  if (clientAuth === 'basic') {
    const pair = Buffer.from(`${encodeComponent(clientId)}:${encodeComponent(clientSecret)}`).toString('base64');
    runtime.secrets.add(pair);
    headers.authorization = `Basic ${pair}`;
  }
  const body = encodePairs(
    clientAuth === 'basic' ? form : { ...form, client_id: clientId, client_secret: clientSecret },
    false,
  );
  // A refresh token may be good for one use, so that request counts as a write.
  const isWrite = form.grant_type !== 'client_credentials';
  const retry = endpoint.retry && { ...endpoint.retry, retryWrites: false };
  const trustedOrigin = endpoint.isOriginTrusted === false ? undefined : url.origin;
  const request = { url, method: 'POST', headers, body, trustedOrigin, isWrite, retry, tokenField: 'access_token' };
  const response = await runtime
    .use(net)
    .request(request, call)
    .catch((error) => {
      throw error instanceof ToolError
        ? new ToolError('auth_failed', `No access token could be got. ${error.message}`, 'Try again later.')
        : error;
    });
  const parsed = await jsonOf(response).catch(() => undefined);
  const { access_token, refresh_token, expires_in, error, error_description } = isRecord(parsed)
    ? parsed
    : ({} as Record<string, unknown>);
  if (response.status >= 300 || typeof access_token !== 'string' || access_token === '') {
    throw refusal(response, endpoint, toText(error), toText(error_description));
  }
  const lifeMs = Number(toText(expires_in) || Number.NaN) * 1000;
  return {
    accessToken: access_token,
    expiresAt: Number.isNaN(lifeMs) ? undefined : Date.now() + lifeMs - Math.min(EARLY_MS, lifeMs / 2),
    refreshToken: toText(refresh_token ?? form.refresh_token) || undefined,
  };
}

/** The grant that the operator's environment stands for. New values there start afresh. */
export function operatorGrant(runtime: Runtime, config: OAuth2Config, url: URL, retry: RetryPolicy): GrantSource {
  const secret = (name: string | undefined): string | undefined =>
    name === undefined ? undefined : secretFromEnv(name, runtime.secrets);
  const clientId = process.env[config.client_id_env] || (secret(config.client_id_env) as string);
  const clientSecret = secret(config.client_secret_env);
  const firstRefreshToken = config.grant === 'refresh_token' ? secret(config.refresh_token_env) : undefined;
  const variables = [
    config.client_id_env,
    config.client_secret_env,
    firstRefreshToken && config.refresh_token_env,
  ].filter(Boolean);
  const endpoint = {
    url,
    clientId,
    clientSecret,
    clientAuth: config.client_auth,
    retry,
    hint: `The operator must check ${variables.join(', ')}.`,
  };
  return {
    owner: SHARED,
    // Tools that share a refresh token must share its rotation, whatever else they set.
    key: digest(url.href, clientId, firstRefreshToken ?? [clientSecret, config.scope, config.token_params]),
    renew(last, deadline) {
      const refreshToken = firstRefreshToken && (last?.refreshToken ?? firstRefreshToken);
      return requestGrant(
        runtime,
        endpoint,
        { ...config.token_params, grant_type: config.grant, refresh_token: refreshToken, scope: config.scope },
        deadline,
      );
    },
  };
}
