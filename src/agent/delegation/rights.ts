import { approvalNeed, stricter } from '../../core/approval.js';
import type { Standing } from '../../core/call.js';
import type { Tool } from '../../core/tool.js';
import type { NetworkSettings } from '../../engines/net/settings.js';

/** An empty `only_hosts` would mean any host. The name is reserved, and resolves nowhere. */
const NO_HOST = 'nothing.invalid';

function split(pattern: string): { host: string; port?: string } {
  const [, host = '', port] = /^(.*?)(:\d+)?$/.exec(pattern.toLowerCase()) ?? [];
  return { host, port };
}

const covers = (wide: string, narrow: string): boolean =>
  wide === narrow || (wide.startsWith('*.') && narrow.endsWith(wide.slice(1)));

/** The pattern for what both patterns match, if there is any such address. */
function overlap(first: string, second: string): string[] {
  const [one, other] = [split(first), split(second)];
  const host = covers(one.host, other.host) ? other.host : covers(other.host, one.host) && one.host;
  const portsAgree = !one.port || !other.port || one.port === other.port;
  return host && portsAgree ? [`${host}${one.port ?? other.port ?? ''}`] : [];
}

/** `undefined` stands for every host. */
function common(one: string[] | undefined, other: string[] | undefined): string[] | undefined {
  return one && other ? one.flatMap((first) => other.flatMap((second) => overlap(first, second))) : (one ?? other);
}

/** The addresses that both a parent and its sub-agent may reach. */
export function sharedNetwork(parent: NetworkSettings, child: NetworkSettings): NetworkSettings {
  const privateHosts = ({ allow_private, allow_hosts }: NetworkSettings): string[] | undefined =>
    allow_private ? undefined : allow_hosts;
  const onlyHosts = ({ only_hosts }: NetworkSettings): string[] | undefined =>
    only_hosts.length > 0 ? only_hosts : undefined;
  const allowed = common(privateHosts(parent), privateHosts(child));
  const only = common(onlyHosts(parent), onlyHosts(child));
  return {
    allow_private: allowed === undefined,
    allow_hosts: allowed ?? [],
    only_hosts: only?.length === 0 ? [NO_HOST] : (only ?? []),
  };
}

/**
 * A sub-agent's call needs whatever approval its parent would need for a tool of that name.
 * @param isUnseen Whether the task came from a client, which cannot see the sub-agent's calls and so cannot ask about them itself.
 */
export function inheritedApproval(
  parentTools: readonly Tool[],
  { demandsApproval }: Standing,
  isUnseen: boolean,
): Standing['demandsApproval'] {
  return (tool, effect) => {
    const namesake = parentTools.find(({ name }) => name === tool.name);
    const needs = [
      demandsApproval?.(tool, effect),
      approvalNeed(tool, effect, isUnseen),
      namesake && approvalNeed(namesake, effect, isUnseen),
    ];
    return needs.reduce(stricter);
  };
}
