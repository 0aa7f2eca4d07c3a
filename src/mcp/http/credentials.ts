import { hash } from 'node:crypto';
import { ConfigError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import type { AccessSettings, OAuthSettings } from '../../engines/access/settings.js';
import type { Toolkit } from '../../toolkit/toolkit.js';
import { type Authenticator, bearerOf, type Principal } from './access.js';
import type { Grantee, TokenVerifier } from './oauth.js';
import { HttpRefusal, sendJson } from './reply.js';
import type { Route } from './server.js';

const METADATA_PATH = '/.well-known/oauth-protected-resource';

export const sha256 = (token: string): string => hash('sha256', token);

/** The server's own token, and the user that it stands for. */
export interface OwnToken {
  token: string;
  user: string;
}

/** The credentials that one version of the config accepts. */
class Credentials {
  /** By hash, so that the time of a look-up says nothing of a token. */
  private readonly byHash = new Map<string, Grantee>();
  private readonly verifier: (() => Promise<TokenVerifier>) | undefined;
  readonly missingVariables: string[] = [];

  constructor(
    private readonly kit: Toolkit,
    readonly settings: AccessSettings,
    own: OwnToken | undefined,
  ) {
    if (own) this.byHash.set(sha256(own.token), { user: own.user, scopes: [] });
    for (const { user, scopes, token_env = '', token_sha256 } of settings.tokens) {
      const token = process.env[token_env];
      if (token) kit.runtime.secrets.add(token);
      if (token || token_sha256)
        this.byHash.set(token ? sha256(token) : String(token_sha256).toLowerCase(), { user, scopes });
      else this.missingVariables.push(token_env);
    }
    const { oauth } = settings;
    this.verifier = oauth && lazy(async () => new (await import('./oauth.js')).TokenVerifier(kit.runtime, oauth));
  }

  authenticate(token: string | undefined): Principal | Promise<Principal> {
    const named = token === undefined ? undefined : this.byHash.get(sha256(token));
    if (named) return this.principalOf(named);
    if (token === undefined || !this.verifier) throw this.challenge(401, token && 'invalid_token');
    return this.verifier().then(async (verifier) => {
      const grantee = await verifier.verify(token);
      if (!grantee) throw this.challenge(401, 'invalid_token');
      if (this.settings.oauth?.required_scopes.some((scope) => !grantee.scopes.includes(scope)))
        throw this.challenge(403, 'insufficient_scope');
      return this.principalOf(grantee);
    });
  }

  private principalOf({ user, scopes }: Grantee): Principal {
    return { user, permits: this.kit.permitsFor(user, scopes) };
  }

  private challenge(status: number, error: string | undefined): HttpRefusal {
    const { oauth } = this.settings;
    const parameters = {
      realm: 'toolrig',
      error,
      resource_metadata: oauth && metadataUrlOf(oauth),
      scope: oauth?.required_scopes.join(' '),
    };
    const header = Object.entries(parameters).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
    const message =
      status === 403
        ? `The token needs the scopes: ${parameters.scope}.`
        : 'Send the header "Authorization: Bearer TOKEN", with a valid token for this server.';
    return new HttpRefusal(status, message, { 'www-authenticate': `Bearer ${header.join(', ')}` });
  }
}

function metadataUrlOf({ audience }: OAuthSettings): string {
  const { origin, pathname } = new URL(audience);
  return `${origin}${METADATA_PATH}${pathname.replace(/\/$/, '')}`;
}

/** Accepts the config's named tokens and OAuth tokens, and the server's own token. A reload takes effect on the next request. */
export function bearerAuthenticator(kit: Toolkit, own: OwnToken | undefined): Authenticator {
  let credentials = new Credentials(kit, kit.settings.access, own);
  const [missing] = credentials.missingVariables;
  if (missing) throw new ConfigError(`access.tokens: the environment variable ${missing} is not set.`);
  return (request) => {
    if (credentials.settings !== kit.settings.access) {
      credentials = new Credentials(kit, kit.settings.access, own);
      for (const name of credentials.missingVariables)
        kit.runtime.warn(`access.tokens: the environment variable ${name} is not set.`);
    }
    return credentials.authenticate(bearerOf(request));
  };
}

/** Tells clients, by RFC 9728, where to get a token. */
export function resourceMetadata(kit: Toolkit): Route {
  return (_request, response, path) => {
    const { oauth, tools } = kit.settings.access;
    if (!oauth || !path.startsWith(METADATA_PATH)) return false;
    const scopes = [...new Set([...oauth.required_scopes, ...tools.flatMap((rule) => rule.scopes)])];
    const metadata = {
      resource: oauth.audience,
      authorization_servers: [oauth.issuer],
      bearer_methods_supported: ['header'],
    };
    sendJson(response, 200, scopes.length > 0 ? { ...metadata, scopes_supported: scopes } : metadata);
    return true;
  };
}
