import { createHash } from 'node:crypto';
import { ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { parseUrl } from '../net/http.js';
import { requestGrant } from '../rest/oauth2.js';
import type { Grant } from '../rest/token-keeper.js';
import type { Runtime } from '../runtime.js';
import { Scope } from '../template/scope.js';
import { Templates } from '../template/template.js';
import { renderUrl } from '../template/url.js';
import type { Service } from './services.js';

/** What a user gave for a service's `fields`. */
export type Values = Record<string, string>;

/** The operator's application at the provider. */
export interface OAuthClient {
  id: string;
  secret?: string;
}

/** One visit to a provider's consent page. */
export interface Consent {
  client: OAuthClient;
  values: Values;
  redirectUri: string;
  verifier: string;
}

export const howToConnect = ({ name }: Service): string =>
  `Ask the user to run \`toolrig connect ${name}\`, or to press Connect in Toolrig's console, then repeat this call.`;

export function clientVariables({ account, oauth2 }: Service): [id: string, secret: string] {
  const stem = account.toUpperCase().replaceAll('-', '_');
  return [oauth2?.client_id_env ?? `${stem}_CLIENT_ID`, oauth2?.client_secret_env ?? `${stem}_CLIENT_SECRET`];
}

/** Undefined unless the service has OAuth and the operator has named an application. */
export function clientOf(service: Service): OAuthClient | undefined {
  const [id, secret] = clientVariables(service).map((name) => process.env[name] || undefined);
  return service.oauth2 && id ? { id, secret } : undefined;
}

/** An address of the config, which may use `env_var()` and the user's `connection` values. */
export function addressOf(source: string, values: Values, runtime: Runtime): { url: URL; isOriginTrusted: boolean } {
  const template = new Templates(runtime.secrets).compile(source, [], { encodesUrls: true, inPieces: true });
  const { text, isOriginTrusted } = renderUrl(template.pieces(new Scope({ connection: values })));
  return { url: parseUrl(text), isOriginTrusted };
}

function oauthAddress(
  service: Service,
  key: 'authorize_url' | 'token_url',
  values: Values,
  runtime: Runtime,
): ReturnType<typeof addressOf> {
  const source = service.oauth2?.[key];
  if (source) return addressOf(source, values, runtime);
  throw new ToolError('invalid_config', `\`services.${service.name}.oauth2\` has no \`${key}\`.`, 'Add it.');
}

export function consentUrl(service: Service, consent: Consent, state: string, runtime: Runtime): string {
  const { scope, pkce = true, authorize_params } = service.oauth2 ?? {};
  const { url } = oauthAddress(service, 'authorize_url', consent.values, runtime);
  const challenge = createHash('sha256').update(consent.verifier).digest('base64url');
  const parameters = {
    ...authorize_params,
    response_type: 'code',
    client_id: consent.client.id,
    redirect_uri: consent.redirectUri,
    state,
    ...(scope && { scope }),
    ...(pkce && { code_challenge: challenge, code_challenge_method: 'S256' }),
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  // Not every provider reads "+" as a space.
  url.search = url.search.replaceAll('+', '%20');
  return url.href;
}

export function askForGrant(
  service: Service,
  { client, values }: Pick<Consent, 'client' | 'values'>,
  form: Record<string, unknown>,
  runtime: Runtime,
  call: Cancellation,
): Promise<Grant> {
  if (client.secret) runtime.secrets.add(client.secret);
  const { url, isOriginTrusted } = oauthAddress(service, 'token_url', values, runtime);
  // A client with no secret is a public one, which names itself in the body.
  const clientAuth = (client.secret && service.oauth2?.client_auth) || 'body';
  const credentials =
    clientAuth === 'secret_as_user'
      ? ({ clientId: client.secret as string, clientAuth: 'basic' } as const)
      : { clientId: client.id, clientSecret: client.secret, clientAuth };
  const hint = `Check ${clientVariables(service).join(' and ')}, then run \`toolrig connect ${service.name}\` again.`;
  const retry = { retries: 2, backoffMs: 500 };
  return requestGrant(runtime, { url, isOriginTrusted, ...credentials, retry, hint }, form, call);
}

export function tradeCode(
  service: Service,
  consent: Consent,
  code: string,
  runtime: Runtime,
  call: Cancellation,
): Promise<Grant> {
  const { pkce = true, token_params } = service.oauth2 ?? {};
  const form = {
    ...token_params,
    grant_type: 'authorization_code',
    code,
    redirect_uri: consent.redirectUri,
    code_verifier: pkce ? consent.verifier : undefined,
  };
  return askForGrant(service, consent, form, runtime, call);
}
