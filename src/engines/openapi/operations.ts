import { safeNames } from '../tool-names.js';
import { listOf, type Node, nodeOf, type OpenApiDocument, textIn, Unusable } from './document.js';
import { flattened } from './schema.js';

export interface Operation {
  /** The tool's name. */
  name: string;
  /** What `include` and `exclude` may call it. */
  labels: string[];
  method: string;
  path: string;
  node: Node;
  pathItem: Node;
}

export interface Parameter {
  name: string;
  in: string;
  isRequired: boolean;
  description: unknown;
  schema: unknown;
  /** An OpenAPI 3 style, `tabDelimited`, or `json` for a parameter with `content`. */
  style: string;
  explodes: boolean;
  keepsSlashes: boolean;
}

export interface Body {
  mediaType: string;
  isRequired: boolean;
  description: unknown;
  schema: unknown;
  /** The style of each field of a form that has one of its own. */
  encoding: Record<string, Pick<Parameter, 'style' | 'explodes'>>;
}

export const FORM = 'application/x-www-form-urlencoded';
export const MULTIPART = 'multipart/form-data';

const METHODS = ['get', 'put', 'post', 'delete', 'patch', 'head', 'options', 'trace'];
const COLLECTION_STYLES: Record<string, string> = {
  ssv: 'spaceDelimited',
  pipes: 'pipeDelimited',
  tsv: 'tabDelimited',
};
const PREFERRED_TYPES = [/^application\/json/i, /json/i, /^application\/x-www-form/i, /^multipart\/form-data/i, /./];

export function operationsOf(document: OpenApiDocument, prefix = ''): Operation[] {
  const found = Object.entries(nodeOf(document.root.paths)).flatMap(([path, item]) => {
    try {
      const pathItem = path.startsWith('x-') ? {} : document.resolve(item);
      const methods = Object.keys(pathItem).filter((key) => METHODS.includes(key.toLowerCase()));
      return methods.map((key) => ({
        method: key.toUpperCase(),
        path,
        node: document.resolve(pathItem[key]),
        pathItem,
      }));
    } catch (error) {
      if (!(error instanceof Unusable)) throw error;
      document.warnings.add(`${path} is left out: ${error.message}.`);
      return [];
    }
  });
  const ids = found.map(
    ({ method, path, node }) => String(node.operationId ?? '') || `${method.toLowerCase()} ${path}`,
  );
  const names = safeNames(ids.map((id) => prefix + id));
  return found.map((operation, index) => {
    const [id = '', name = ''] = [ids[index], names[index]];
    const { node, method, path } = operation;
    return { ...operation, name, labels: [...listOf(node.tags).map(String), id, name, `${method} ${path}`] };
  });
}

/** The operation's own parameters replace those of its path. */
function parameterNodes({ node, pathItem }: Operation, document: OpenApiDocument): Node[] {
  const all = [...listOf(pathItem.parameters), ...listOf(node.parameters)].map((one) => document.resolve(one));
  return [...new Map(all.map((one) => [`${one.in} ${one.in === 'body' ? '' : one.name}`, one])).values()];
}

function styleOf(node: Node, isSwagger: boolean): Pick<Parameter, 'style' | 'explodes'> {
  const usual = node.in === 'path' || node.in === 'header' ? 'simple' : 'form';
  if (isSwagger)
    return {
      style: COLLECTION_STYLES[textIn(node.collectionFormat)] ?? usual,
      explodes: node.collectionFormat === 'multi',
    };
  const style = Object.keys(nodeOf(node.content)).some((type) => /json/i.test(type))
    ? 'json'
    : textIn(node.style) || usual;
  return { style, explodes: typeof node.explode === 'boolean' ? node.explode : style === 'form' };
}

export function parametersOf(operation: Operation, document: OpenApiDocument): Parameter[] {
  const nodes = parameterNodes(operation, document).filter((one) =>
    /^(?:path|query|header|cookie)$/.test(textIn(one.in)),
  );
  const inPath = [...operation.path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1]);
  const undeclared = [...new Set(inPath)].filter(
    (name) => !nodes.some((one) => one.in === 'path' && String(one.name) === name),
  );
  const used = nodes.filter(
    (one) => one.name !== undefined && (one.in !== 'path' || inPath.includes(String(one.name))),
  );
  return [...undeclared.map((name): Node => ({ name, in: 'path', type: 'string' })), ...used].map((one) => ({
    name: String(one.name),
    in: textIn(one.in),
    isRequired: one.in === 'path' || one.required === true,
    description: one.description,
    // OpenAPI 2 writes a schema's keywords on the parameter itself.
    schema: one.schema ?? nodeOf(Object.values(nodeOf(one.content))[0]).schema ?? one,
    ...styleOf(one, document.isSwagger),
    keepsSlashes: one['x-multi-segment'] === true,
  }));
}

function preferred(types: readonly string[]): string | undefined {
  return PREFERRED_TYPES.map((pattern) => types.find((type) => pattern.test(type))).find(Boolean);
}

function swaggerBody(operation: Operation, document: OpenApiDocument): Body | undefined {
  const nodes = parameterNodes(operation, document);
  const consumes = listOf(operation.node.consumes ?? document.root.consumes).map(String);
  const whole = nodes.find((one) => one.in === 'body');
  if (whole) {
    const { required, description, schema } = whole;
    return {
      mediaType: preferred(consumes) ?? 'application/json',
      isRequired: required === true,
      description,
      schema,
      encoding: {},
    };
  }
  const fields = nodes.filter((one) => one.in === 'formData');
  if (fields.length === 0) return undefined;
  const required = fields.flatMap((field) => (field.required === true ? String(field.name) : []));
  const isMultipart =
    fields.some(({ type }) => type === 'file') || (consumes.includes(MULTIPART) && !consumes.includes(FORM));
  return {
    mediaType: isMultipart ? MULTIPART : FORM,
    isRequired: required.length > 0,
    description: undefined,
    schema: { type: 'object', properties: Object.fromEntries(fields.map((field) => [field.name, field])), required },
    encoding: Object.fromEntries(
      fields.flatMap((field) => (field.type === 'array' ? [[field.name, styleOf(field, true)]] : [])),
    ),
  };
}

export function bodyOf(operation: Operation, document: OpenApiDocument): Body | undefined {
  if (operation.method === 'HEAD') return undefined;
  if (document.isSwagger) return swaggerBody(operation, document);
  const { content, required, description } = document.resolve(operation.node.requestBody);
  const mediaType = preferred(Object.keys(nodeOf(content)));
  if (mediaType === undefined) return undefined;
  const { schema, encoding } = nodeOf(nodeOf(content)[mediaType]);
  const { properties, additionalProperties } = flattened(schema, document);
  // Some generators give every operation a body, also one that can hold nothing.
  if (required !== true && additionalProperties === false && Object.keys(nodeOf(properties)).length === 0)
    return undefined;
  const styled = Object.entries(nodeOf(encoding)).flatMap(([name, given]) => {
    const { style, explode, contentType } = nodeOf(given);
    if (style !== undefined || explode !== undefined) return [[name, styleOf({ style, explode }, false)]];
    return /json/i.test(textIn(contentType)) ? [[name, { style: 'json', explodes: false }]] : [];
  });
  return { mediaType, isRequired: required === true, description, schema, encoding: Object.fromEntries(styled) };
}

/** Whether a success may come as JSON and as something else, so that JSON must be asked for. */
export function offersJsonAmongOthers({ node }: Operation, document: OpenApiDocument): boolean {
  const successes = Object.entries(nodeOf(node.responses)).filter(([status]) => status.startsWith('2'));
  const types = document.isSwagger
    ? listOf(node.produces ?? document.root.produces)
    : successes.flatMap(([, response]) => Object.keys(nodeOf(document.resolve(response).content)));
  return types.includes('application/json') && types.some((type) => !/json/.test(String(type)));
}

/** The address at which an operation's path starts, if the document gives one. */
export function serverOf({ node, pathItem }: Operation, document: OpenApiDocument): URL | undefined {
  const { host, basePath, schemes, servers } = document.root;
  let address: string;
  if (document.isSwagger) {
    const offered = listOf(node.schemes ?? schemes).map((scheme) => String(scheme).trim().toLowerCase());
    const scheme = offered.includes('http') && !offered.includes('https') ? 'http' : 'https';
    address = `${host ? `${scheme}://${host}` : ''}${textIn(basePath) || '/'}`;
  } else {
    const { url = '/', variables } = nodeOf([node.servers, pathItem.servers, servers].flatMap(listOf)[0]);
    address = textIn(url).replace(/\{([^{}]+)\}/g, (whole, name) =>
      String(nodeOf(nodeOf(variables)[name]).default ?? whole),
    );
  }
  const url =
    !/[{}]/.test(address) && URL.canParse(address, document.url.href) ? new URL(address, document.url) : undefined;
  return url?.protocol.startsWith('http') ? url : undefined;
}
