import { ConfigMistake } from '../../core/errors.js';
import { isRecord } from '../../core/json.js';
import { isSecretName } from '../../core/secret-names.js';
import type { Secrets } from '../../core/secrets.js';
import { suggest } from '../../core/suggest.js';
import { BUILTIN_FILTERS, lookupFilter } from '../template/filters.js';
import { type Template, Templates } from '../template/template.js';
import type { Render } from '../template/tree.js';
import { type Address, compileAddress } from './address.js';
import { compileHeaders, type Headers } from './headers.js';
import { compilePayload, type Payload } from './payload.js';
import type { FetchConfig } from './schema.js';

/** The templates of one HTTP request. */
export interface MessagePlan {
  method: string;
  address: Address;
  headers: Headers;
  payload: Render<Payload | undefined> | undefined;
}

/** A `fetch` config, checked and compiled. Making one loads no HTTP client. */
export interface RequestPlan extends MessagePlan {
  config: FetchConfig;
  /** The token request of `auth`, or the address of `oauth2`'s. */
  tokenRequest: MessagePlan | undefined;
  signed: Template | undefined;
  sendsSecret: boolean;
}

/** The compiler for a tool's templates, with its lookup tables as filters. */
export function templatesFor({ filters = {} }: FetchConfig, secrets: Secrets): Templates {
  const lookups = Object.entries(filters).flatMap(([name, table]) => {
    if (isRecord(table)) return [[name, lookupFilter(name, table)] as const];
    if (Object.hasOwn(BUILTIN_FILTERS, name) || new Templates(secrets).jinja.hasFilter(name)) return [];
    throw new ConfigMistake(
      ['fetch', 'filters', name],
      'There is no built-in filter of this name.',
      suggest(name, Object.keys(BUILTIN_FILTERS)),
    );
  });
  return new Templates(secrets, lookups.length > 0 ? Object.fromEntries(lookups) : undefined);
}

function refuseContradictions(config: FetchConfig): void {
  const { auth, oauth2, connection, sign, method, body, json, form, multipart, file } = config;
  if (connection && (auth || oauth2))
    throw new ConfigMistake(
      ['fetch', 'connection'],
      'A connection takes the place of `auth` and `oauth2`.',
      'Remove one of them.',
    );
  if (auth && oauth2)
    throw new ConfigMistake(['fetch', 'oauth2'], '`auth` and `oauth2` exclude each other.', 'Remove one of them.');
  if (sign?.header && sign.query)
    throw new ConfigMistake(
      ['fetch', 'sign', 'query'],
      '`header` and `query` exclude each other.',
      'Remove one of them.',
    );
  if (oauth2?.grant === 'refresh_token' && !oauth2.refresh_token_env) {
    throw new ConfigMistake(
      ['fetch', 'oauth2'],
      'The refresh_token grant needs `refresh_token_env`.',
      'Add it, or set `grant: client_credentials`.',
    );
  }
  if ((method === undefined || method === 'HEAD') && (body ?? json ?? form ?? multipart ?? file) !== undefined) {
    throw new ConfigMistake(
      ['fetch', 'method'],
      method ? 'A HEAD request cannot have a body.' : 'A request with a body must name its method.',
      'Set `method: POST`, and `effect: read` if it only reads.',
    );
  }
}

function planTokenRequest(
  { auth, oauth2 }: FetchConfig,
  templates: Templates,
  folder: string,
): MessagePlan | undefined {
  const tokenUrl = (auth ?? oauth2)?.token_url;
  if (tokenUrl === undefined) return undefined;
  const path = ['fetch', auth ? 'auth' : 'oauth2'];
  const payload = auth && compilePayload(auth, path, templates, folder);
  return {
    method: auth?.method ?? (payload ? 'POST' : 'GET'),
    address: compileAddress({ url: tokenUrl }, templates, [...path, 'token_url']),
    headers: compileHeaders(auth?.headers, [...path, 'headers'], templates),
    payload,
  };
}

/** The values that the config itself holds under keys such as `api_key`. */
function literalSecretsIn(tree: unknown): string[] {
  if (!isRecord(tree)) return [];
  return Object.entries(tree).flatMap(([key, value]) =>
    isSecretName(key) && typeof value === 'string' && !value.includes('{') ? [value] : literalSecretsIn(value),
  );
}

/** @param folder Where the paths of uploaded files start. */
export function planRequest(config: FetchConfig, templates: Templates, folder: string): RequestPlan {
  refuseContradictions(config);
  const { auth, oauth2, sign, method = 'GET' } = config;
  const address = compileAddress(config, templates);
  const headers = compileHeaders(config.headers, ['fetch', 'headers'], templates);
  const payload = compilePayload(config, ['fetch'], templates, folder);
  const tokenRequest = planTokenRequest(config, templates, folder);
  const signed = sign && templates.compile(sign.template, ['fetch', 'sign', 'template']);
  const literals = [config.query, config.json, config.form, auth?.json, auth?.form].flatMap(literalSecretsIn);
  // A plain word, as in `auth: anonymous`, is a setting.
  for (const literal of literals) if (!/^[a-z_]*$/.test(literal)) templates.secrets.add(literal);
  const sendsSecret =
    Boolean(auth ?? oauth2 ?? sign) ||
    headers.holdCredential ||
    templates.all.some(({ template }) => template.readsSecret) ||
    literals.length > 0;
  if (sendsSecret && !config.allow_hosts && (address.hasChosenOrigin || tokenRequest?.address.hasChosenOrigin)) {
    const hint = 'List the hosts that may receive it in `fetch.allow_hosts`, or write the host into the address.';
    throw new ConfigMistake(['fetch'], 'This tool would send a secret to a host that the model chooses.', hint);
  }
  return { config, method, address, headers, payload, tokenRequest, signed, sendsSecret };
}
