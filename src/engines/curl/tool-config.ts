import { ConfigError } from '../../core/errors.js';
import { ExactNumber, isRecord, parseExactJson, plainJson, toText } from '../../core/json.js';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { headerInAnyCase } from '../net/http.js';
import { withHeadersOf } from '../rest/profile.js';
import { argumentCode, literal } from '../template/source.js';
import { safeNames } from '../tool-names.js';
import type { CurlRequest } from './command.js';
import { SecretMover } from './secrets.js';
import { VARIABLE_MARK } from './shell-words.js';

/** What a browser adds, and what only held for the one request. */
const NOISE =
  /^(?:sec-.*|host|content-length|connection|accept-encoding|priority|te|dnt|if-none-match|if-modified-since)$/i;
const URL_PARTS = /^(?:(https?):\/\/)?(?:([^/?#]*)@)?([^/?#\s]+)([^?#]*)(?:\?([^#]*))?/i;
const FORM_TYPE = 'application/x-www-form-urlencoded';

type Pairs = Iterable<[string, string]>;

function jsonIn(text: string): unknown {
  try {
    return /^\s*[{[]/.test(text) ? parseExactJson(text) : undefined;
  } catch {
    return undefined;
  }
}

function schemaFor(value: unknown): JsonSchema {
  if (Array.isArray(value)) return { type: 'array', items: schemaFor(value[0] ?? '') };
  if (typeof value === 'number' || value instanceof ExactNumber) return { type: 'number' };
  return { type: typeof value };
}

/** Makes arguments of a request's plain values, with the copied ones as defaults. */
class Template {
  readonly properties = new Map<string, JsonSchema>();

  constructor(readonly secrets: SecretMover) {}

  pairs(pairs: Pairs, place: string): Record<string, unknown> {
    const grouped = new Map<string, string[]>();
    for (const [key, value] of pairs) grouped.set(key, [...(grouped.get(key) ?? []), value]);
    return this.members(
      Object.fromEntries([...grouped].map(([key, all]) => [key, all.length > 1 ? all : all[0]])),
      place,
    );
  }

  members(values: Record<string, unknown>, place: string): Record<string, unknown> {
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, this.value(key, value, place)]));
  }

  value(key: string, value: unknown, place: string): unknown {
    if (isRecord(value)) return this.members(value, place);
    // A default cannot hold all the digits of such a number, so it stays as it was written.
    if (value instanceof ExactNumber && typeof value.toJSON() === 'string') return value;
    const where = `"${key}" in the ${place}`;
    const leaves: unknown[] = [value].flat();
    const isPlain = (leaf: unknown): boolean => {
      const text = toText(leaf);
      if (typeof leaf === 'boolean') return true;
      return (
        typeof plainJson(leaf) === schemaFor(leaf).type &&
        typeof plainJson(leaf) !== 'object' &&
        this.secrets.named(key, text, where) === literal(text)
      );
    };
    if (leaves.every((leaf) => isPlain(leaf) && schemaFor(leaf).type === schemaFor(leaves[0]).type))
      return this.argument(key, value);
    if (Array.isArray(value)) return value.map((item) => this.value(key, item, place));
    return value === null ? null : this.secrets.named(key, toText(value), where);
  }

  private argument(key: string, value: unknown): string {
    const name = safeNames([...this.properties.keys(), key]).at(-1) as string;
    this.properties.set(name, { ...schemaFor(value), default: value });
    return `{{ ${argumentCode(name)} }}`;
  }
}

function headersOf({ headers }: CurlRequest, user: string | undefined, secrets: SecretMover): Record<string, string> {
  let result: Record<string, string> = {};
  if (user !== undefined) {
    const isFromShell = /^[^:]*:\uE000\w+\uE000$|^\uE000\w+\uE000:$/.test(user);
    const codeOf = (part: string): string =>
      part.startsWith(VARIABLE_MARK) ? secrets.codeFor('', part, '') : JSON.stringify(part);
    const code = isFromShell
      ? `(${user
          .split(/(\uE000\w+\uE000)/)
          .filter(Boolean)
          .map(codeOf)
          .join(' ~ ')})`
      : secrets.codeFor('credentials', user, 'user:password');
    result.Authorization = `Basic {{ ${code} | base64 }}`;
  }
  for (const [name, value] of headers.filter(([given]) => !NOISE.test(given))) {
    const isAuthorization = /^authorization$/i.test(name);
    const [, scheme = '', rest = value] = (isAuthorization && /^([A-Za-z][\w-]* +)(.+)$/s.exec(value)) || [];
    const where = `the ${name} header${scheme && `, after "${scheme.trim()}"`}`;
    result = withHeadersOf(result, { [name]: scheme + secrets.named(isAuthorization ? 'token' : name, rest, where) });
  }
  return result;
}

function bodyOf({ data, parts, file }: CurlRequest, contentType: string, template: Template): Record<string, unknown> {
  if (file === '-')
    throw new ConfigError('A body that curl reads from stdin cannot be imported. Put its text in its place.');
  if (file !== undefined) return { file: literal(file) };
  if (parts.length > 0) {
    const fields = template.pairs(
      parts.filter(({ isFile }) => !isFile).map(({ name, value }) => [name, value]),
      'form',
    );
    const files = parts.filter(({ isFile }) => isFile).map(({ name, value }) => [name, literal(value)]);
    return { multipart: { fields, ...(files.length > 0 && { files: Object.fromEntries(files) }) } };
  }
  if (data.length === 0) return {};
  const text = data.join('&');
  const json = jsonIn(text);
  if (json !== undefined) return { json: template.value('body', json, 'body') };
  if (contentType.startsWith(FORM_TYPE) && /^[^=&]+=/.test(text))
    return { form: template.pairs(new URLSearchParams(text), 'form') };
  return { body: template.secrets.text(text, 'secret', 'a token in the body') };
}

/** The config of a `rest_tool` that makes the same request, and the variables that now stand for its secrets. */
export function curlTool(
  request: CurlRequest,
  name?: string,
): { tool: Record<string, unknown>; variables: ReadonlyMap<string, string> } {
  const [, scheme, userInfo, host, path = '', query = ''] = URL_PARTS.exec(request.url) ?? [];
  if (!host || host.endsWith(':')) throw new ConfigError('Only an http or https address can be imported.');
  const labels = host.replace(/:\d+$/, '').split('.');
  const site = /^[a-z]/i.test(labels.at(-1) ?? '')
    ? labels.filter((label) => !/^(?:www|api|com?|org|net)$/.test(label))
    : [];
  const secrets = new SecretMover(
    (site.length === labels.length && site.length > 1 ? site.at(-2) : site.at(-1)) ?? 'api',
  );
  const template = new Template(secrets);

  const inQuery = request.sendsDataInQuery ? request.data : [];
  const start = scheme || !host.startsWith(VARIABLE_MARK) ? `${scheme ?? 'http'}://` : '';
  const origin = host.includes(VARIABLE_MARK) ? secrets.text(host, '', '') : literal(host);
  const segments = path
    .split('/')
    .map((segment) => secrets.text(segment, 'path_token', "a part of the address's path"));
  const pairs = [query, ...inQuery].join('&').split('&');
  // A name with no value, as in `?acl`, is part of the address: `query` leaves empty values out.
  const flags = pairs.filter((pair) => /^[^=]+$/.test(pair));
  const ending = flags.length > 0 ? `?${secrets.text(flags.join('&'), 'query_token', 'a part of the query')}` : '';
  const queryValues = template.pairs(
    new URLSearchParams(pairs.filter((pair) => pair.includes('=')).join('&')),
    'query',
  );
  const headers = headersOf(request, request.user ?? userInfo, secrets);
  const contentType = headerInAnyCase(headers, 'content-type') ?? FORM_TYPE;
  const body = bodyOf(request.sendsDataInQuery ? { ...request, data: [] } : request, contentType, template);
  const hasBody = Object.keys(body).length > 0;
  const method = request.method ?? (hasBody ? 'POST' : 'GET');
  // curl labels any data a form unless told otherwise.
  const sentHeaders = withHeadersOf(body.json || body.body ? { 'Content-Type': FORM_TYPE } : {}, headers);

  const words = segments.filter((segment) => /^[a-z][a-z_.-]+$/i.test(segment) && segment !== 'api').slice(-2);
  const tool = {
    kind: 'rest_tool',
    name: name ?? safeNames([[method.toLowerCase(), ...words].join('_')])[0],
    description: `${method} ${`${origin}${segments.join('/')}`.replace(/\{\{.*?\}\}/g, '…')}`,
    approval: 'writes',
    parameters: objectSchema(Object.fromEntries(template.properties)),
    fetch: {
      method,
      url: start + origin + segments.join('/') + ending,
      ...(Object.keys(queryValues).length > 0 && { query: queryValues }),
      ...(Object.keys(sentHeaders).length > 0 && { headers: sentHeaders }),
      ...body,
    },
  };
  return { tool, variables: secrets.variables };
}
