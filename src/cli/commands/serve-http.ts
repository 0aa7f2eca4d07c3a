import { once } from 'node:events';
import { openConsole } from '../../console/console.js';
import { ConfigError } from '../../core/errors.js';
import { hasNamedCallers } from '../../engines/access/rules.js';
import { keptSecret } from '../../engines/home.js';
import { plural } from '../../engines/visual/blocks.js';
import { type Authenticator, isLoopback } from '../../mcp/http/access.js';
import { affinity } from '../../mcp/http/affinity.js';
import { bearerAuthenticator, resourceMetadata } from '../../mcp/http/credentials.js';
import { HttpRefusal } from '../../mcp/http/reply.js';
import { serveOverHttp } from '../../mcp/http/server.js';
import { osUser, type Toolkit } from '../../toolkit/toolkit.js';
import type { ServerLog } from '../log.js';
import { interruption } from '../signals.js';

export interface HttpFlags {
  http: string;
  auth: boolean;
  publicHost?: string[];
  user?: string;
  log: 'text' | 'json';
}

const NO_AUTH_CONFLICT = '--no-auth would ignore the tokens under `access`. Leave out one or the other.';

function parseAddress(address: string): { host: string; port: number } {
  const [, host = '127.0.0.1', port] = /^(?:\[?([^[\]]+?)\]?:)?(\d{1,5})$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new ConfigError(`--http takes PORT or HOST:PORT, not "${address}".`);
  return { host, port: Number(port) };
}

/** The host and port of a name, or of a whole address. */
function hostOf(name: string): string {
  const address = name.includes('://') ? name : `https://${name}`;
  if (!URL.canParse(address)) throw new ConfigError(`--public-host takes HOST or HOST:PORT, not "${name}".`);
  return new URL(address).host;
}

function howToConnect(url: string, token: string | undefined, { auth }: HttpFlags): string {
  const shown = token === process.env.TOOLRIG_TOKEN ? '$TOOLRIG_TOKEN' : token;
  const header = auth && `Authorization: Bearer ${token ? shown : '$YOUR_TOKEN'}`;
  return [
    header
      ? `Clients send the header  ${header}`
      : 'No token is needed: any program on this machine can call the tools.',
    `To connect Claude Code:  claude mcp add --transport http toolrig ${url}${header ? ` --header "${header}"` : ''}`,
  ].join('\n');
}

/** The server's own token. Where the config names its callers there is none, unless the operator sets one. */
function ownToken(kit: Toolkit, host: string, { auth }: HttpFlags): string | undefined {
  const hasCallers = hasNamedCallers(kit.settings.access);
  if (auth) return process.env.TOOLRIG_TOKEN || (hasCallers ? undefined : keptSecret(kit.runtime.home, 'token'));
  if (!isLoopback(host))
    throw new ConfigError(`--no-auth works on loopback only, not on ${host}. Leave it out to use a token.`);
  if (hasCallers) throw new ConfigError(NO_AUTH_CONFLICT);
  return undefined;
}

/** A reload that adds tokens closes the server, which would otherwise stay open while its operator thinks it is not. */
function admittingAll(kit: Toolkit, user: string): Authenticator {
  return () => {
    if (hasNamedCallers(kit.settings.access)) throw new HttpRefusal(503, NO_AUTH_CONFLICT);
    return { user, permits: kit.permitsFor(user) };
  };
}

/** Resolves once the server has been told to stop, and has stopped. */
export async function serveHttp(kit: Toolkit, flags: HttpFlags, log: ServerLog, isTraced: boolean): Promise<void> {
  const { http, auth, publicHost = [], user = osUser() } = flags;
  const { host, port } = parseAddress(http);
  const token = ownToken(kit, host, flags);
  if (token) kit.runtime.secrets.add(token);
  const authenticate = auth ? bearerAuthenticator(kit, token ? { token, user } : undefined) : admittingAll(kit, user);
  const audience = kit.settings.access.oauth?.audience;
  const publicHosts = publicHost.map(hostOf);
  if (audience && !isLoopback(new URL(audience).hostname)) publicHosts.push(hostOf(audience));
  const stopped = once(interruption(), 'abort');
  const web = openConsole(kit, authenticate, { token, host, user });
  const service = await serveOverHttp(kit, {
    host,
    port,
    publicHosts,
    authenticate,
    isTraced,
    routes: [affinity(authenticate), resourceMetadata(kit), web.route],
  });
  const url = `${service.origin}/mcp`;
  const serving = `Serving ${plural(kit.listed({ permits: () => true }).length, 'tool')} at ${url}`;
  // JSON logs are collected and kept, so they hold no token.
  log.info(
    flags.log === 'json'
      ? serving
      : `${serving}\n${howToConnect(url, token, flags)}\nConsole:  ${web.addressAt(service.origin)}`,
  );
  await stopped;
  log.info('Stopping once the running calls have ended.');
  await service.close();
}
