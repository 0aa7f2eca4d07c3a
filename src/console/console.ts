// All that `serve` loads of the console until a browser asks for it.
import { randomBytes } from 'node:crypto';
import { lazy } from '../core/lazy.js';
import { type Authenticator, bearerOf, isLoopback } from '../mcp/http/access.js';
import { sha256 } from '../mcp/http/credentials.js';
import type { Route } from '../mcp/http/server.js';
import type { Toolkit } from '../toolkit/toolkit.js';

interface Operator {
  user: string;
  /** The server's own token, if it has one. */
  token: string | undefined;
  host: string;
}

export interface WebConsole {
  route: Route;
  /** The token stands in the fragment, which a browser sends to no server and in no referrer. */
  addressAt(origin: string): string;
}

const CONSOLE_PATH = /^\/(?:$|console\.(?:js|css)$|api\/)/;

export function openConsole(kit: Toolkit, authenticate: Authenticator, { user, token, host }: Operator): WebConsole {
  // A token that the operator chose is never printed. On loopback, a key that ends with this process stands in for it.
  const isChosen = token !== undefined && token === process.env.TOOLRIG_TOKEN;
  const key = isChosen && isLoopback(host) ? randomBytes(32).toString('base64url') : undefined;
  const either: Authenticator = (request) =>
    key && sha256(bearerOf(request) ?? '') === sha256(key)
      ? { user, permits: kit.permitsFor(user) }
      : authenticate(request);
  const load = lazy(async () => (await import('./server.js')).consoleServer(kit, either));
  const shown = isChosen ? (key ?? '$TOOLRIG_TOKEN') : token;
  return {
    route: async (request, response, path) => CONSOLE_PATH.test(path) && (await load())(request, response, path),
    addressAt: (origin) => `${origin}/${shown ? `#token=${shown}` : ''}`,
  };
}
