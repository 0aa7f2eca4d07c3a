import * as z from 'zod';
import { ConfigMistake, type KeyPath } from '../../core/errors.js';
import { suggest } from '../../core/suggest.js';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { serviceNamed, serviceNames } from '../../engines/connections/services.js';
import { withMistakesAt } from '../../engines/relocate.js';
import { withHeadersOf } from '../../engines/rest/profile.js';
import { argumentCode } from '../../engines/template/source.js';
import { commonKeys, defineKind, type KindHost } from '../kind.js';
import { GoTemplates } from './go-template.js';

const PLACES = ['path', 'query', 'body', 'header'] as const;

const parameter = z.looseObject({
  type: z.string().default('string').describe('A JSON Schema type. Other keys, such as `enum`, are passed on.'),
  description: z.string().optional().describe('For the model.'),
  required: z.boolean().optional().describe('Default: false.'),
  in: z.enum(PLACES).optional().describe('Where it goes if no template names it. Default: as the method implies.'),
});

const shape = {
  endpoint: z
    .string()
    .describe("An address, or a path after the agent's `base_url`, else the service's. It may hold `{{name}}`."),
  method: z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']).optional().describe('Default: GET.'),
  auth: z.string().optional().describe('Usually `bearer`. The service decides how its token is sent.'),
  params: z.record(z.string(), parameter).default({}).describe('The arguments.'),
  body_template: z.string().optional().describe('A JSON body as a Go template. Default: an object of the arguments.'),
  response_format: z.enum(['json', 'text']).optional().describe('Default: JSON where the reply is JSON, else text.'),
  headers: z.record(z.string(), z.unknown()).optional().describe('As `fetch.headers` of a `rest_tool`.'),
  extract: z.unknown().optional().describe('As in a `rest_tool`.'),
  tests: z.unknown().optional().describe('As in a `rest_tool`.'),
};

const config = z.looseObject(shape);

type Config = z.output<typeof config>;

const TYPE_SPELLINGS: Record<string, string> = { int: 'integer', float: 'number', bool: 'boolean', list: 'array' };
const WRITTEN_AT: Record<string, string> = { url: 'endpoint', base: 'endpoint', body: 'body_template' };

/** The service that a `NAME_token: true` key names. */
function serviceOf(own: Config, { settings, warn }: KindHost): string | undefined {
  const flagged = Object.keys(own)
    .filter((key) => !Object.hasOwn(shape, key))
    .flatMap((key) => {
      if (key === 'labels') return warn([key], 'This key has no effect in Toolrig.') ?? [];
      if (!key.endsWith('_token')) {
        const flags = serviceNames(settings).map((name) => `${name}_token`);
        throw new ConfigMistake(
          [key],
          'Unknown key.',
          suggest(key, [...Object.keys({ ...shape, ...commonKeys.shape }), ...flags]),
        );
      }
      const isSet = z.stringbool().safeParse(String(own[key])).data;
      if (isSet === undefined)
        throw new ConfigMistake([key], 'Must be true or false.', 'Give the token with `toolrig connect`.');
      return isSet ? serviceNamed(key.slice(0, -'_token'.length), settings, [key]).name : [];
    });
  if (flagged.length > 1)
    throw new ConfigMistake([`${flagged[1]}_token`], 'A tool sends one token.', 'Remove one of them.');
  if (flagged.length === 0 && own.auth && own.auth !== 'none' && !own.headers)
    warn(['auth'], 'No token is sent until a key such as `stripe_token: true` says which.');
  return flagged[0];
}

function schemaOf({ params }: Config): JsonSchema {
  const entries = Object.entries(params);
  const properties = entries.map(([name, { required: _, in: __, type, ...rest }]) => {
    const word = type.toLowerCase();
    return [name, { type: TYPE_SPELLINGS[word] ?? word, ...rest }];
  });
  return objectSchema(
    Object.fromEntries(properties),
    entries.flatMap(([name, { required }]) => (required ? name : [])),
  );
}

function requestOf(own: Config, service: string | undefined, { settings, warn }: KindHost): Record<string, unknown> {
  const { endpoint, method, params, body_template } = own;
  const names = Object.keys(params);
  const templates = new GoTemplates(names);
  const withGoTags = endpoint.replace(/(?<!\{)\{([\w-]+)\}(?!\})|(?<=\/):(\w+)/g, (whole, braced, afterColon) =>
    braced || names.includes(afterColon) ? `{{${braced ?? afterColon}}}` : whole,
  );
  const url = templates.translate(withGoTags, ['endpoint']);
  if (!/^(?:https?:|\{\{)/i.test(endpoint) && !settings.base_url && !service)
    throw new ConfigMistake(
      ['endpoint'],
      'A relative endpoint has nowhere to start.',
      'Set `base_url` in the agent file.',
    );
  const body = body_template === undefined ? undefined : templates.translate(body_template, ['body_template']);
  for (const [name, path] of templates.undeclared)
    warn(path, `There is no parameter "${name}", so it is always empty. Add it to \`params\` for a call to give it.`);
  const usualPlace = body === undefined && /^(?:POST|PUT|PATCH)$/.test(method ?? '') ? 'body' : 'query';
  const placed = (place: (typeof PLACES)[number]): Record<string, string> | undefined => {
    const here = names.filter((name) => !templates.used.has(name) && (params[name]?.in ?? usualPlace) === place);
    if (here[0] !== undefined && (place === 'path' || (place === 'body' && body !== undefined))) {
      const key = place === 'path' ? 'endpoint' : 'body_template';
      throw new ConfigMistake(
        ['params', here[0]],
        `\`${key}\` does not use this parameter.`,
        `Add {{${here[0]}}} to it.`,
      );
    }
    return here.length > 0 ? Object.fromEntries(here.map((name) => [name, `{{ ${argumentCode(name)} }}`])) : undefined;
  };
  placed('path');
  const contentType = body === undefined ? {} : { 'Content-Type': 'application/json' };
  const headers = withHeadersOf<unknown>({ ...contentType, ...placed('header') }, own.headers);
  return {
    url,
    base: settings.base_url,
    method,
    connection: service,
    query: placed('query'),
    headers,
    body,
    json: placed('body'),
  };
}

function writtenAt([first, second, ...rest]: KeyPath): KeyPath {
  if (first === 'parameters') return ['params', ...rest];
  if (first === 'fetch') return second === undefined ? [] : [WRITTEN_AT[second] ?? second, ...rest];
  return [first, second, ...rest].filter((key) => key !== undefined);
}

export const httpTool = defineKind({
  summary: "One call of an API. `SERVICE_token: true` sends the calling user's token for that service.",
  config,
  create(own, host) {
    const { name, description, effect, parameters } = host.declared;
    if (parameters)
      throw new ConfigMistake(['parameters'], 'An HTTP tool lists its arguments under `params`.', 'Use that key.');
    const fetch = requestOf(own, serviceOf(own, host), host);
    const source = own.response_format && { type: own.response_format };
    const { extract, tests } = own;
    return withMistakesAt(writtenAt, () =>
      host.declare({
        kind: 'rest_tool',
        name,
        description,
        effect,
        parameters: schemaOf(own),
        fetch,
        source,
        extract,
        tests,
      }),
    );
  },
});
