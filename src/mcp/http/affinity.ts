import { digest } from '../../core/digest.js';
import type { Authenticator } from './access.js';
import type { Route } from './server.js';

/**
 * Tells a proxy what to route a request by: a name for its user, which stays the same when a token is refreshed.
 * It refuses nobody, so that the request itself gets the refusal with its challenge.
 */
export function affinity(authenticate: Authenticator): Route {
  return async (request, response, path) => {
    if (path !== '/affinity') return false;
    try {
      response.setHeader('toolrig-affinity', digest((await authenticate(request)).user).slice(0, 16));
    } catch {
      // Any replica can refuse it.
    }
    response.writeHead(204).end();
    return true;
  };
}
