import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import type { Identity } from '../request.js';
import { HttpRefusal } from './reply.js';

export type Principal = Omit<Identity, 'session'>;

/** Says who sent a request, or throws an `HttpRefusal`. */
export type Authenticator = (request: IncomingMessage) => Principal | Promise<Principal>;

export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)$/i.test(host);

export function bearerOf(request: IncomingMessage): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
}

const nameOf = (host: string): string => host.replace(/:\d+$/, '').toLowerCase();

/** Keeps web pages out: by Host those that rebind a name to this machine, by Origin all others. */
export function checkHostAndOrigin(
  { headers }: IncomingMessage,
  boundHost: string,
  publicHosts: readonly string[],
): void {
  const { host = '', origin } = headers;
  const name = nameOf(host);
  const isPublic = (other?: string): boolean => publicHosts.some((known) => nameOf(known) === other);
  const isKnown = isLoopback(name) || isPublic(name) || name === boundHost;
  // An address cannot be rebound, and a server on all interfaces does not know which of them it is called by.
  if (!isKnown && (isLoopback(boundHost) || !isIP(name.replace(/^\[|\]$/g, '')))) {
    throw new HttpRefusal(403, 'This Host is not served here. The operator can add it with --public-host.');
  }
  if (origin === undefined) return;
  const url = URL.canParse(origin) ? new URL(origin) : undefined;
  if (url?.host !== host && !isPublic(url?.hostname))
    throw new HttpRefusal(403, 'Requests from this Origin are not served here.');
}
