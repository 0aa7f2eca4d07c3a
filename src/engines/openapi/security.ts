import { envCode, literal } from '../template/source.js';
import { listOf, type Node, nodeOf, type OpenApiDocument, textIn } from './document.js';
import type { Operation } from './operations.js';

/** What the operator has for a scheme: a variable that holds the key, or the keys of `fetch.oauth2`. */
export type Credential = { variable: string; isOptional?: boolean } | { oauth2: Record<string, unknown> };

/** Templates by name, for each place in a request. */
export interface Placed {
  header: Record<string, string>;
  query: Record<string, string>;
  cookie: Record<string, string>;
}

export function schemesOf(document: OpenApiDocument): Map<string, Node> {
  const { components, securityDefinitions } = document.root;
  const schemes = Object.entries(nodeOf(nodeOf(components).securitySchemes ?? securityDefinitions));
  return new Map(schemes.map(([name, scheme]) => [name, document.resolve(scheme)]));
}

/** The sets of schemes of which an operation needs any one. */
export function requirementsOf({ node }: Operation, document: OpenApiDocument): string[][] {
  return listOf(node.security ?? document.root.security).map((requirement) => Object.keys(nodeOf(requirement)));
}

export function tokenUrlOf({ flows, tokenUrl }: Node): string | undefined {
  const { clientCredentials, authorizationCode } = nodeOf(flows);
  return textIn(tokenUrl ?? nodeOf(clientCredentials ?? authorizationCode).tokenUrl) || undefined;
}

function placeOf(scheme: Node): { place: keyof Placed; name: string; prefix: string; filter: string } | undefined {
  const type = textIn(scheme.type).toLowerCase();
  if (type === 'apikey') {
    const place = scheme.in === 'query' || scheme.in === 'cookie' ? scheme.in : 'header';
    return { place, name: textIn(scheme.name), prefix: '', filter: '' };
  }
  const word = type === 'http' ? textIn(scheme.scheme).toLowerCase() : type;
  if (word === 'basic') return { place: 'header', name: 'Authorization', prefix: 'Basic ', filter: ' | base64' };
  const isBearer = ['bearer', 'oauth2', 'openidconnect'].includes(word);
  return isBearer ? { place: 'header', name: 'Authorization', prefix: 'Bearer ', filter: '' } : undefined;
}

export const isSupported = (scheme: Node): boolean => placeOf(scheme) !== undefined;

/** The credentials of the first requirement that can be met. With none, the request goes without and the service decides. */
export function secure(
  requirements: string[][],
  schemes: ReadonlyMap<string, Node>,
  credentials: ReadonlyMap<string, Credential>,
): Placed & { oauth2?: object } {
  const secured: ReturnType<typeof secure> = { header: {}, query: {}, cookie: {} };
  const met = requirements.find((names) => names.length > 0 && names.every((name) => credentials.has(name)));
  for (const schemeName of met ?? []) {
    const credential = credentials.get(schemeName) as Credential;
    const where = placeOf(schemes.get(schemeName) ?? {});
    if ('oauth2' in credential) secured.oauth2 = credential.oauth2;
    else if (where) {
      const { place, name, prefix, filter } = where;
      const code = envCode(credential.variable);
      const value = `${place === 'cookie' ? literal(`${name}=`) : prefix}{{ ${code}${filter} }}`;
      secured[place][name] = credential.isOptional ? `{% if ${code} %}${value}{% endif %}` : value;
    }
  }
  return secured;
}
