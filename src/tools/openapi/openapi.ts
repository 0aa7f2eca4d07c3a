import { fileURLToPath } from 'node:url';
import * as z from 'zod';
import { ConfigMistake, explain, ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import type { Tool } from '../../core/tool.js';
import { mistakesIn } from '../../engines/config-schema.js';
import { OpenApiDocument, specUrl } from '../../engines/openapi/document.js';
import { type Operation, operationsOf, serverOf } from '../../engines/openapi/operations.js';
import { type Credential, isSupported, requirementsOf, schemesOf, tokenUrlOf } from '../../engines/openapi/security.js';
import { type CompiledOperation, compileOperations } from '../../engines/openapi/tool-config.js';
import { withMistakesAt } from '../../engines/relocate.js';
import { literal } from '../../engines/template/source.js';
import { joinedPrefix, namePatterns, select } from '../../engines/tool-names.js';
import { defineKind, type KindHost } from '../kind.js';

const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable, not its value');

const config = z.strictObject({
  spec: z.string().optional().describe('The document, in JSON or YAML: a path or an address.'),
  source: z.string().optional().describe('Another spelling of `spec`, which an entry that is a lone text stands for.'),
  base_url: z.string().optional().describe("Replaces the document's server, path and all."),
  include: namePatterns.optional().describe('Only these tags or operations. `*` stands for any text.'),
  exclude: namePatterns.optional().describe('Not these tags or operations.'),
  prefix: z.string().default('').describe("Put before each tool's name."),
  headers: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Sent with every request. Values may use `env_var('NAME')`."),
  security: z
    .record(z.string(), z.union([variable, z.looseObject({})]))
    .default({})
    .describe(
      'By security scheme: the variable with its key, token or `user:password`, or the keys of `fetch.oauth2`.',
    ),
  connection: z.string().optional().describe("Sends the calling user's token for this service."),
  upload_dir: z
    .string()
    .optional()
    .describe('The folder whose files may be uploaded. Without it, a model gives their text.'),
});

type Config = z.output<typeof config>;

function credentialsOf(
  { security }: Config,
  document: OpenApiDocument,
  { runtime }: KindHost,
): Map<string, Credential> {
  const schemes = schemesOf(document);
  const entries = Object.entries(security).map(([name, given]): [string, Credential] => {
    const scheme = schemes.get(name);
    if (!scheme)
      throw new ConfigMistake(['security', name], 'The document has no such scheme.', suggest(name, schemes.keys()));
    if (!isSupported(scheme))
      throw new ConfigMistake(['security', name], 'Toolrig cannot use this type of scheme.', 'Use `headers`.');
    if (typeof given === 'string') {
      runtime.secrets.add(process.env[given] ?? '');
      return [name, { variable: given }];
    }
    // A document that is downloaded may change, so it does not get to say where a client's secret goes.
    const documented = document.isLocal ? tokenUrlOf(scheme) : undefined;
    const grant = given.refresh_token_env ? 'refresh_token' : 'client_credentials';
    return [name, { oauth2: { token_url: documented && literal(documented), grant, ...given } }];
  });
  return new Map(entries);
}

function baseOf(operation: Operation, document: OpenApiDocument, own: Config): Record<string, unknown> {
  const { base_url, connection } = own;
  if (base_url !== undefined) return { base: base_url, connection };
  const server = serverOf(operation, document);
  if (!server)
    throw new ConfigMistake([], `The document does not say at which address ${operation.name} is.`, 'Add `base_url`.');
  // Only what the operator wrote, or keeps in a file, is exempt from the address policy.
  const isOperators = document.isLocal || server.origin === document.url.origin;
  return { base: server.href, connection, ...(!isOperators && { trust_origin: false }) };
}

function warnOfMissingCredentials(
  operations: Operation[],
  document: OpenApiDocument,
  own: Config,
  host: KindHost,
): void {
  if (own.headers || own.connection) return;
  const unmet = operations
    .map((operation) => requirementsOf(operation, document))
    .filter((any) => any.length > 0 && !any.some((names) => names.every((name) => Object.hasOwn(own.security, name))));
  const [first] = unmet.flat(2);
  if (first === undefined) return;
  host.warn(
    [],
    `${unmet.length} of its operations ask for credentials, and get none. Add \`security: { ${first}: VARIABLE }\`.`,
  );
}

/** Of a thousand operations few are ever called, so each is compiled on its first call. */
function deferred({ config: toolConfig, aliases }: CompiledOperation, shared: Tool, host: KindHost): Tool {
  const { name, description, effect, approval, parameters } = toolConfig;
  const compiled = lazy(async () => {
    try {
      return (await host.declare({ ...toolConfig, effect: host.declared.effect ?? effect }))[0] as Tool;
    } catch (error) {
      const reasons = mistakesIn(error).map(explain).join(' ');
      throw new ToolError(
        'invalid_config',
        `${name} cannot be compiled: ${reasons}`,
        'The operator must mend its document.',
      );
    }
  });
  const { connection, prepare } = shared;
  return {
    name,
    description,
    effect,
    approval,
    inputSchema: parameters,
    argumentAliases: aliases,
    exactDecimals: true,
    connection,
    prepare,
    run: async (args, context) => (await compiled()).run(args, context),
  };
}

/** Compiles what all operations share, so that a mistake in it shows when the config loads. */
async function checkShared(own: Config, credentials: Map<string, Credential>, host: KindHost): Promise<Tool> {
  const probe = async (fetch: object): Promise<Tool> =>
    (
      await host.declare({ kind: 'rest_tool', name: 'probe', fetch: { base: 'https://example.invalid', ...fetch } })
    )[0] as Tool;
  for (const [name, credential] of credentials)
    if ('oauth2' in credential)
      await withMistakesAt(
        (path) => ['security', name, ...path.slice(2)],
        () => probe(credential),
      );
  const { base_url, headers, connection } = own;
  return withMistakesAt(
    (path) => (path[1] === 'base' ? ['base_url'] : path.slice(1)),
    () => probe({ ...(base_url !== undefined && { base: base_url }), headers, connection }),
  );
}

export const openapi = defineKind({
  summary: 'A tool for each operation of an OpenAPI 2, 3.0 or 3.1 document.',
  config,
  async create(own, host) {
    const spec = own.spec ?? own.source;
    if (spec === undefined) throw new ConfigMistake(['spec'], 'This key is required.', 'Add it.');
    const url = specUrl(spec, host.resolve);
    if (url.protocol === 'file:') host.watch(fileURLToPath(url));
    const document = await OpenApiDocument.load(url, host.runtime);
    const operations = select(operationsOf(document, joinedPrefix(own.prefix)), own, ({ labels }) => labels);
    const credentials = credentialsOf(own, document, host);
    const shared = await checkShared(own, credentials, host);
    const compiled = compileOperations(operations, document, {
      baseOf: (operation) => baseOf(operation, document, own),
      credentials,
      headers: own.headers,
      uploadDir: own.upload_dir,
    });
    for (const warning of document.warnings) host.warn(['spec'], warning);
    warnOfMissingCredentials(operations, document, own, host);
    return compiled.map((operation) => deferred(operation, shared, host));
  },
});
