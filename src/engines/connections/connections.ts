import { randomUUID } from 'node:crypto';
import { ToolError } from '../../core/errors.js';
import type { Collection } from '../../core/store.js';
import { BLOCKED, matchesHost } from '../net/address-policy.js';
import { type Grant, type GrantSource, tokenKeeper } from '../rest/token-keeper.js';
import type { Engine, Runtime } from '../runtime.js';
import { addressOf, askForGrant, clientOf, howToConnect, type OAuthClient, type Values } from './oauth.js';
import type { Service } from './services.js';

/** One user's connection to one service. The token keeper holds its tokens. */
interface Connection {
  /** New with each connection, so that no process goes on with the tokens of an earlier one. */
  grantKey: string;
  values: Values;
  /** Kept, since the process that refreshes may lack the variables of the one that connected. */
  client?: OAuthClient;
  /** When a token that cannot be refreshed runs out. */
  endsAt?: number;
}

/** What one call needs in order to act as its user. */
export interface Account {
  values: Values;
  grant: GrantSource;
  placement: { header: string; prefix: string; query?: string };
  /** Throws unless the token may go to this address. */
  checkDestination(url: URL, alsoAllowed?: readonly string[]): void;
}

export const notConnected = (service: Service, message = `${service.title} is not connected.`): ToolError =>
  new ToolError('not_connected', message, howToConnect(service), { metadata: { service: service.name } });

const unusable = (message: string, hint: string): ToolError => new ToolError('invalid_arguments', message, hint);

/** The value of each of the service's `fields`. They become part of addresses, so only plain words pass by default. */
export function checkedValues({ fields = {} }: Service, given: Record<string, string | undefined>): Values {
  const values = Object.entries(fields).map(([name, { description, pattern = '[\\w-]+' }]) => {
    const match = new RegExp(`^(?:${pattern})$`, 'i').exec(given[name]?.trim() ?? '');
    if (!match) throw unusable(`"${name}" is missing or not valid.`, `Give: ${description}`);
    return [name, match[1] ?? match[0]];
  });
  return Object.fromEntries(values);
}

/** Users' connections to services, encrypted in the store. */
class Connections {
  constructor(private readonly runtime: Runtime) {}

  async isConnected(user: string, service: Service): Promise<boolean> {
    return (await this.find(user, service)) !== undefined;
  }

  async saveKey(user: string, service: Service, pasted: string, values: Values): Promise<void> {
    const key = pasted.trim().replace(/^Bearer\s+/i, '');
    if (!/^[\x21-\x7e]{1,8192}$/.test(key))
      throw unusable('That is not a key: it is empty, or holds spaces or unusual characters.', 'Paste the key alone.');
    await this.save(user, service, { accessToken: key }, { values });
  }

  async save(user: string, service: Service, grant: Grant, how: Pick<Connection, 'values' | 'client'>): Promise<void> {
    const grantKey = `connection ${randomUUID()}`;
    const endsAt = grant.refreshToken ? undefined : grant.expiresAt;
    await this.runtime.use(tokenKeeper).keep({ owner: { user }, key: grantKey }, grant);
    await this.replace(user, service, () => ({ grantKey, values: how.values, client: how.client, endsAt }));
  }

  /** Whether there was a connection. */
  async remove(user: string, service: Service): Promise<boolean> {
    return (await this.replace(user, service, () => undefined)) !== undefined;
  }

  async open(service: Service, user: string): Promise<Account> {
    const connection = await this.find(user, service);
    if (!connection) throw notConnected(service);
    const { values } = connection;
    const { header = 'Authorization', query } = service;
    return {
      values,
      grant: this.grantSource(user, service, connection),
      placement: { header, prefix: service.prefix ?? (/^authorization$/i.test(header) ? 'Bearer ' : ''), query },
      checkDestination: (url, alsoAllowed = []) => {
        if (matchesHost(url, alsoAllowed) || this.isOwnHost(url, service, values)) return;
        const hint = `The operator can point \`base_url\` at it, or add it to \`services.${service.name}.hosts\`.`;
        throw new ToolError(BLOCKED, `The ${service.title} token is not sent to ${url.origin}.`, hint);
      },
    };
  }

  private isOwnHost(url: URL, service: Service, values: Values): boolean {
    if (url.protocol === 'https:' && matchesHost(url, service.hosts ?? [])) return true;
    const bases = [service.base_url, this.runtime.settings.base_url];
    return bases.some((base) => base !== undefined && addressOf(base, values, this.runtime).url.origin === url.origin);
  }

  private collectionOf(user: string): Collection<string> {
    return this.runtime.store.collection({ user }, 'connections');
  }

  private async find(user: string, service: Service): Promise<Connection | undefined> {
    const sealed = await this.collectionOf(user).get(service.account);
    const connection = sealed === undefined ? undefined : this.runtime.vault.open<Connection>(sealed);
    return connection && (connection.endsAt ?? Number.POSITIVE_INFINITY) > Date.now() ? connection : undefined;
  }

  /** Returns the connection that was replaced, whose tokens are deleted. */
  private async replace(
    user: string,
    service: Service,
    change: (current: Connection | undefined) => Connection | undefined,
  ): Promise<Connection | undefined> {
    const { vault } = this.runtime;
    let replaced: Connection | undefined;
    await this.collectionOf(user).update(service.account, (sealed) => {
      const current = sealed === undefined ? undefined : this.readable(sealed);
      const next = change(current);
      replaced = next === current ? undefined : current;
      return next && vault.seal(next);
    });
    if (replaced) await this.runtime.use(tokenKeeper).forget({ owner: { user }, key: replaced.grantKey });
    return replaced;
  }

  /** Connecting again is the way out after the key has been lost, so what cannot be decrypted is simply replaced. */
  private readable(sealed: string): Connection | undefined {
    try {
      return this.runtime.vault.open(sealed);
    } catch {
      return undefined;
    }
  }

  private grantSource(user: string, service: Service, { grantKey, values, client }: Connection): GrantSource {
    return {
      owner: { user },
      key: grantKey,
      renew: async (last, deadline) => {
        if (!last?.refreshToken || !client)
          throw notConnected(service, `${service.title} refused the stored token (HTTP 401).`);
        const current = clientOf(service);
        const how = { values, client: current?.id === client.id && current.secret ? current : client };
        const form = { grant_type: 'refresh_token', refresh_token: last.refreshToken };
        try {
          return await askForGrant(service, how, form, this.runtime, deadline);
        } catch (error) {
          if (!(error instanceof ToolError) || error.extras.metadata?.oauth_error !== 'invalid_grant') throw error;
          await this.replace(user, service, (stored) => (stored?.grantKey === grantKey ? undefined : stored));
          throw notConnected(service, `The connection to ${service.title} has expired or was revoked.`);
        }
      },
    };
  }
}

export const connections: Engine<Connections> = (runtime) => new Connections(runtime);
