import { digest } from '../../core/digest.js';
import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import type { HttpRequest } from '../net/http.js';
import { net } from '../net/net.js';
import { jsonOf, requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import { parsePointer, valueAt } from '../values/pointer.js';
import type { AuthConfig } from './schema.js';
import type { GrantSource } from './token-keeper.js';

/** The token of `fetch.auth`: one request, and a field of its reply. */
export function twoStepGrant(runtime: Runtime, config: AuthConfig, request: HttpRequest, user: string): GrantSource {
  return {
    owner: { user },
    key: digest(request.method, request.url.href, request.headers, String(request.body), config.field),
    async renew(_last, deadline) {
      const response = await runtime
        .use(net)
        .request({ ...request, isWrite: false, tokenField: config.field }, deadline);
      await requireOk(response).catch((error: ToolError) => {
        throw new ToolError('auth_failed', `No token could be got: ${error.message}`, error.hint, error.extras);
      });
      const accessToken = toText(valueAt(await jsonOf(response), parsePointer(config.field)));
      if (accessToken === '') {
        throw new ToolError(
          'auth_failed',
          `The reply from ${request.url.host} has no token at ${config.field}.`,
          'The operator must mend `auth.field`.',
        );
      }
      return { accessToken, expiresAt: Date.now() + config.cache_ttl_secs * 1000 };
    },
  };
}
