import { type ArgumentAliases, type Effect, type JsonSchema, objectSchema } from '../../core/tool.js';
import { effectOfMethod } from '../rest/effect.js';
import { withHeadersOf } from '../rest/profile.js';
import type { PairStyle } from '../rest/schema.js';
import { argumentCode } from '../template/source.js';
import { type Node, type OpenApiDocument, textIn, Unusable } from './document.js';
import { bodyOf, type Operation, offersJsonAmongOthers, type Parameter, parametersOf } from './operations.js';
import { pairStyleOf, planBody } from './request-body.js';
import { flattened, inlineSchema, plainText } from './schema.js';
import { type Credential, type Placed, requirementsOf, schemesOf, secure } from './security.js';

/** An operation as the config of a `rest_tool`. */
export interface ToolConfig {
  kind: 'rest_tool';
  name: string;
  description: string;
  effect: Effect;
  approval: 'writes';
  parameters: JsonSchema;
  fetch: Record<string, unknown>;
}

export interface CompiledOperation {
  config: ToolConfig;
  /** The document's names for the arguments that had to be renamed. */
  aliases: ArgumentAliases | undefined;
}

export interface CompileOptions {
  /** Keys of `fetch` that say where an operation's path starts. */
  baseOf(operation: Operation): Record<string, unknown>;
  credentials: ReadonlyMap<string, Credential>;
  /** Sent with every request, in place of parameters of the same name. */
  headers?: Record<string, unknown>;
  uploadDir?: string;
}

/** OpenAPI has these said elsewhere, and the last two are the HTTP client's own. */
const RESERVED_HEADERS = ['accept', 'content-type', 'authorization', 'content-length', 'host'];
const MAX_RENAMED_CHARS = 56;
const PLACES = ['path', 'query', 'header', 'cookie'];
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const SIMPLE_DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

const unlessEmpty = <T extends object>(value: T): T | undefined => (Object.keys(value).length > 0 ? value : undefined);

function descriptionOf({ node, pathItem, method, path }: Operation): string {
  const summary = plainText(node.summary ?? pathItem.summary).replace(/(?<=[^.!?:])$/, '.');
  // A paragraph that is a quote is a notice, not the account of what the operation does.
  const paragraphs = textIn(node.description).split(/\r?\n\s*\n/, 8);
  const detail = plainText(paragraphs.find((text) => /^\s*[^\s>#]/.test(text)));
  const said = detail.startsWith(summary.slice(0, -1)) && detail ? detail : `${summary} ${detail}`.trim();
  return `${said || `${method} ${path}`}${node.deprecated === true ? ' Deprecated.' : ''}`;
}

const mayBe = (type: string, schema: JsonSchema): boolean =>
  [schema.type].flat().includes(type) || ((schema.anyOf ?? []) as JsonSchema[]).some((branch) => mayBe(type, branch));

/** A value inside a path, a header or a cookie. */
function inlineValue(
  { name, style, explodes, keepsSlashes, in: place }: Parameter,
  code: string,
  schema: JsonSchema,
): string {
  const hasParts = mayBe('object', schema) || (mayBe('array', schema) && place !== 'path');
  if (style === 'json') return `{{ ${code} | tojson }}`;
  if (SIMPLE_DELIMITERS[style] && mayBe('array', schema))
    return `{{ ${code} | join(${JSON.stringify(SIMPLE_DELIMITERS[style])}) }}`;
  if (style === 'label' || style === 'matrix' || hasParts) {
    const word = `${style === 'label' || style === 'matrix' ? style : 'simple'}${explodes && place !== 'cookie' ? '*' : ''}`;
    return `{{ ${code} | style("${word}", ${JSON.stringify(name)}) }}`;
  }
  return keepsSlashes ? `{{ ${code} | path }}` : `{{ ${code} }}`;
}

const hasValidName = ({ name, in: place }: Parameter): boolean =>
  place === 'path' || place === 'query' || TOKEN.test(name);

/** Model APIs refuse a whole list of tools for one argument with a name such as `page[size]` or `$top`. */
function argumentNameFor(name: string): string {
  if (/^[\w.-]{1,64}$/.test(name)) return name;
  // There must be room for the ending that tells two alike apart.
  return (
    name
      .replace(/[^\w.-]+/g, '_')
      .replace(/^_+|_+$/g, '')
      .slice(-MAX_RENAMED_CHARS) || 'parameter'
  );
}

/** The arguments of one operation, and where each goes. */
class Request {
  readonly properties = new Map<string, JsonSchema>();
  readonly required: string[] = [];
  readonly styles: Record<string, PairStyle> = {};
  readonly aliases: Record<string, string[]> = {};
  readonly inPath = new Map<string, string>();

  constructor(
    private readonly document: OpenApiDocument,
    readonly placed: Placed,
  ) {}

  /** The first of these names that no argument has. */
  freeName(...wanted: string[]): string {
    return wanted.find((name) => !this.properties.has(name)) ?? this.freeName(`${wanted.at(-1)}_`);
  }

  add(parameter: Parameter): void {
    const { name, in: place, isRequired } = parameter;
    if (!hasValidName(parameter)) throw new Unusable(`"${name}" cannot name a ${place}`);
    const schema = inlineSchema(parameter.schema, this.document);
    const description = plainText(parameter.description);
    if (description && !schema.description?.startsWith(description))
      schema.description = [description, /Default: .*$/.exec(schema.description ?? '')].filter(Boolean).join(' ');
    const safe = argumentNameFor(name);
    const argument = this.freeName(safe, `${safe}_${place}`);
    if (safe !== name) this.aliases[argument] = [name];
    // Brackets and a dollar sign say nothing, but the "<" of `date<` does.
    if (safe !== name && !/^[\w.$@[\] -]{1,56}$/.test(name))
      schema.description = `Sent as "${plainText(name)}". ${schema.description ?? ''}`.trim();
    // The service needs the value, and the document says which to send, as for a version.
    const fallback = isRequired && place !== 'path' ? flattened(parameter.schema, this.document).default : undefined;
    this.properties.set(argument, fallback === undefined ? schema : { ...schema, default: fallback });
    if (isRequired && fallback === undefined) this.required.push(argument);

    const code = argumentCode(argument);
    if (place === 'query') {
      this.placed.query[name] = `{{ ${code} }}`;
      const style = pairStyleOf(parameter);
      if (style === 'json' || mayBe('object', schema) || (mayBe('array', schema) && style !== 'spread'))
        this.styles[name] = style;
      return;
    }
    const value = inlineValue(parameter, code, schema);
    const ifGiven = (text: string): string => (isRequired ? text : `{% if ${code} is defined %}${text}{% endif %}`);
    if (place === 'path') this.inPath.set(name, value);
    else if (place === 'header') this.placed.header[name] = /tojson|join/.test(value) ? ifGiven(value) : value;
    else
      this.placed.cookie[name] = ifGiven(
        `${name}=${value.replace(/ }}$/, " | string | urlencode | replace('%2C', ',') }}")}`,
      );
  }
}

/** Each cookie that may be absent carries its own separator, and the engine trims the last. */
function cookieHeader(cookies: Record<string, string>): object {
  const parts = Object.values(cookies).map((part) => part.replace(/(\{% endif %\})?$/, '; $1'));
  return parts.length > 0 ? { Cookie: parts.join('') } : {};
}

function compile(
  operation: Operation,
  document: OpenApiDocument,
  schemes: Map<string, Node>,
  options: CompileOptions,
): CompiledOperation {
  const { name, method, path } = operation;
  if (method === 'TRACE') throw new Unusable('TRACE requests are not made');
  const { oauth2, ...secured } = secure(requirementsOf(operation, document), schemes, options.credentials);
  const fixedHeaders = [
    ...RESERVED_HEADERS,
    ...Object.keys({ ...secured.header, ...options.headers }).map((key) => key.toLowerCase()),
  ];
  const isFixed = (one: Parameter): boolean =>
    one.in === 'header'
      ? fixedHeaders.includes(one.name.toLowerCase())
      : one.in !== 'path' && Object.hasOwn(secured[one.in as 'query'], one.name);
  const parameters = parametersOf(operation, document).filter(
    (one) => !isFixed(one) && (one.isRequired || hasValidName(one)),
  );
  const request = new Request(document, secured);
  // Parameters that keep their names have the first claim to them, and among those the path's and the query's.
  const rank = ({ name, in: place }: Parameter): number =>
    PLACES.indexOf(place) + (argumentNameFor(name) === name ? 0 : PLACES.length);
  for (const one of parameters.toSorted((a, b) => rank(a) - rank(b))) request.add(one);

  const body = bodyOf(operation, document);
  const bodyName = request.freeName('body', 'request_body');
  const plan = body && planBody(body, { document, method, code: argumentCode(bodyName), uploadDir: options.uploadDir });
  if (plan) request.properties.set(bodyName, plan.schema);
  if (body?.isRequired) request.required.push(bodyName);

  const own = {
    ...(offersJsonAmongOthers(operation, document) && { Accept: 'application/json' }),
    ...(plan?.contentType && { 'Content-Type': plan.contentType }),
    ...request.placed.header,
    ...cookieHeader(request.placed.cookie),
  };
  // A brace that is not a parameter's is encoded, so that no text of the document is read as a template.
  const url = `/${path.replace(/^\/|#.*/g, '')}`.replace(
    /\{([^{}]+)\}|[{}]/g,
    (whole, key) => request.inPath.get(key) ?? encodeURI(whole),
  );
  const config: ToolConfig = {
    kind: 'rest_tool',
    name,
    description: descriptionOf(operation),
    effect: effectOfMethod(method),
    approval: 'writes',
    parameters: objectSchema(Object.fromEntries(request.properties), request.required),
    fetch: {
      ...options.baseOf(operation),
      method,
      url,
      query: unlessEmpty(request.placed.query),
      headers: unlessEmpty(withHeadersOf<unknown>(own, options.headers)),
      ...plan?.fetch,
      styles: unlessEmpty({ ...plan?.styles, ...request.styles }),
      oauth2,
    },
  };
  return { config, aliases: unlessEmpty(request.aliases) };
}

/** An operation that cannot be used is left out, with a warning on the document. */
export function compileOperations(
  operations: readonly Operation[],
  document: OpenApiDocument,
  options: CompileOptions,
): CompiledOperation[] {
  const schemes = schemesOf(document);
  if (operations.length === 0) document.warnings.add('The document has no operation under `paths`.');
  return operations.flatMap((operation) => {
    try {
      return compile(operation, document, schemes, options);
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      document.warnings.add(`${operation.name} is left out: ${error.message}.`);
      return [];
    }
  });
}
