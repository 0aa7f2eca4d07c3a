import { type LookupAddress, lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';
import { ToolError } from '../../core/errors.js';
import type { NetworkSettings } from './settings.js';

export type AddressClass = 'public' | 'private' | 'metadata';

/** How far one request may go: to public addresses, to private ones too, or wherever the operator pointed it. */
export type Reach = 'public' | 'private' | 'trusted';

const METADATA_RANGES = [
  '169.254.169.254/32', // AWS, Azure, Google and most others
  '169.254.170.0/24', // AWS container credentials
  '169.254.0.23/32', // Tencent
  '100.100.100.200/32', // Alibaba
  '192.0.0.192/32', // Oracle
  '168.63.129.16/32', // Azure's host agent
  'fd00:ec2::/32', // AWS
  'fd20:ce::254/128', // Google
].map((range) => ipaddr.parseCIDR(range));

/** NAT64 and 6to4 addresses lead to the IPv4 address inside them. */
function destinationOf(address: string): ipaddr.IPv4 | ipaddr.IPv6 {
  const parsed = ipaddr.process(address);
  if (parsed.kind() === 'ipv4') return parsed;
  const bytes = parsed.toByteArray();
  if (parsed.range() === '6to4') return new ipaddr.IPv4(bytes.slice(2, 6));
  const embedsLast =
    parsed.range() === 'rfc6052' || parsed.range() === 'rfc6145' || bytes.slice(0, 12).every((byte) => byte === 0);
  return embedsLast ? new ipaddr.IPv4(bytes.slice(12)) : parsed;
}

export function classifyAddress(address: string): AddressClass {
  const destination = destinationOf(address);
  const isMetadata = METADATA_RANGES.some(
    ([base, bits]) => base.kind() === destination.kind() && destination.match(base, bits),
  );
  if (isMetadata) return 'metadata';
  return destination.range() === 'unicast' ? 'public' : 'private';
}

const portOf = (url: URL): string => url.port || (url.protocol === 'https:' || url.protocol === 'wss:' ? '443' : '80');

export function parseHostPattern(pattern: string): { name: string; port?: string; coversSubdomains: boolean } {
  const [, wildcard, host = '', port] = /^(\*\.)?(.*?)(?::(\d+))?$/.exec(pattern) ?? [];
  return { name: domainToASCII(host), port, coversSubdomains: wildcard !== undefined };
}

export function matchesHost(url: URL, patterns: readonly string[]): boolean {
  const hostname = url.hostname.replace(/\.$/, '');
  return patterns.some((pattern) => {
    const { name, port, coversSubdomains } = parseHostPattern(pattern);
    return (
      (port === undefined || port === portOf(url)) &&
      (coversSubdomains ? hostname.endsWith(`.${name}`) : hostname === name)
    );
  });
}

export const BLOCKED = 'blocked_address';

/** Throws unless `reach` covers the address that `host` resolved to. */
function checkAddress(address: string, host: string, reach: Reach): void {
  const found = reach === 'trusted' ? 'public' : classifyAddress(address);
  if (found === 'metadata') {
    throw new ToolError(BLOCKED, `${host} is a cloud metadata address.`, 'No setting opens these addresses.');
  }
  if (found === 'private' && reach === 'public') {
    const hint = `The operator can allow it with --allow-host ${host} or --allow-private (\`network\` in the agent file).`;
    throw new ToolError(BLOCKED, `${host} is not a public address.`, hint);
  }
}

export const bareHost = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

/** Judges all that a URL shows by itself. A host name must still be checked when it is resolved. */
export function reachOf(url: URL, settings: NetworkSettings, trustedOrigin?: string): Reach {
  if (url.protocol !== 'http:' && url.protocol !== 'https:') {
    throw new ToolError(
      BLOCKED,
      `Only http and https addresses can be opened, not ${url.protocol}`,
      'Give a full https:// address.',
    );
  }
  if (url.origin === trustedOrigin) return 'trusted';
  if (settings.only_hosts.length > 0 && !matchesHost(url, settings.only_hosts)) {
    throw new ToolError(
      BLOCKED,
      `${url.host} is not among the allowed hosts.`,
      'The operator can add it to `network.only_hosts`.',
    );
  }
  const reach = settings.allow_private || matchesHost(url, settings.allow_hosts) ? 'private' : 'public';
  if (isIP(bareHost(url))) checkAddress(bareHost(url), url.host, reach);
  return reach;
}

/** A socket's `lookup` that checks the very addresses it will connect to, which defeats DNS rebinding. */
export function guardedLookup(reach: Reach): LookupFunction {
  return (hostname, options, callback) => {
    lookup(hostname, { ...options, all: true }, (error, addresses) => {
      if (error) return callback(error, '');
      try {
        for (const { address } of addresses) checkAddress(address, hostname, reach);
      } catch (refusal) {
        return callback(refusal as Error, '');
      }
      const [first] = addresses as [LookupAddress];
      return options.all ? callback(null, addresses) : callback(null, first.address, first.family);
    });
  };
}

/** The check for a connection that someone else makes, such as a proxy or a remote browser. */
export function checkResolved(url: URL, reach: Reach): Promise<void> {
  if (reach === 'trusted') return Promise.resolve();
  return new Promise((resolve, reject) => {
    guardedLookup(reach)(bareHost(url), { all: true }, (error) => (error ? reject(error) : resolve()));
  });
}
