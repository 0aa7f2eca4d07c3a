import { once } from 'node:events';
import { ConfigError } from '../../core/errors.js';
import { keptSecret } from '../../engines/home.js';
import { isLoopback, singleToken } from '../../mcp/http/access.js';
import { serveOverHttp } from '../../mcp/http/server.js';
import { osUser, type Toolkit } from '../../toolkit/toolkit.js';
import { tell } from '../output.js';
import { interruption } from '../signals.js';

export interface HttpFlags {
  http: string;
  auth: boolean;
  publicHost?: string[];
  user?: string;
}

function parseAddress(address: string): { host: string; port: number } {
  const [, host = '127.0.0.1', port] = /^(?:\[?([^[\]]+?)\]?:)?(\d{1,5})$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65_535)
    throw new ConfigError(`--http takes PORT or HOST:PORT, not "${address}".`);
  return { host, port: Number(port) };
}

function tellHowToConnect(kit: Toolkit, url: string, token: string | undefined): void {
  const isChosen = Boolean(process.env.TOOLRIG_TOKEN);
  const header = token && `Authorization: Bearer ${isChosen ? '$TOOLRIG_TOKEN' : token}`;
  const lines = [
    `Serving ${kit.listed().length} tools at ${url}`,
    header
      ? `Clients send the header  ${header}`
      : 'No token is needed: any program on this machine can call the tools.',
    `To connect Claude Code:  claude mcp add --transport http toolrig ${url}${header ? ` --header "${header}"` : ''}`,
  ];
  tell(lines.join('\n'));
}

/** Resolves once the server has been told to stop, and has stopped. */
export async function serveHttp(
  kit: Toolkit,
  { http, auth, publicHost = [], user = osUser() }: HttpFlags,
): Promise<void> {
  const { host, port } = parseAddress(http);
  if (!auth && !isLoopback(host))
    throw new ConfigError(`--no-auth works on loopback only, not on ${host}. Leave it out to use a token.`);
  const token = auth ? process.env.TOOLRIG_TOKEN || keptSecret(kit.runtime.home, 'token') : undefined;
  if (token) kit.runtime.secrets.add(token);
  const stopped = once(interruption(), 'abort');
  const service = await serveOverHttp(kit, {
    host,
    port,
    publicHosts: publicHost.map((name) => name.toLowerCase()),
    authenticate: token ? singleToken(token, user) : () => ({ user }),
  });
  tellHowToConnect(kit, `${service.origin}/mcp`, token);
  await stopped;
  await service.close();
}
