import * as z from 'zod';
import { ConfigMistake } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { type Effect, objectSchema } from '../../core/tool.js';
import type { Service } from '../../engines/connections/services.js';
import { type Fields, fieldsSchema, sourceSchema } from '../../engines/extract/schema.js';
import { withMistakesAt } from '../../engines/relocate.js';
import { testsSchema } from '../../engines/replay/schema.js';
import { effectOfMethod } from '../../engines/rest/effect.js';
import { pagingStyleOf } from '../../engines/rest/paging-style.js';
import { planRequest, templatesFor } from '../../engines/rest/plan.js';
import { withProfile } from '../../engines/rest/profile.js';
import { type FetchConfig, fetchSchema, paginationSchema } from '../../engines/rest/schema.js';
import { compileLocalFile } from '../../engines/template/local-file.js';
import type { Templates } from '../../engines/template/template.js';
import { compileTree } from '../../engines/template/tree.js';
import { localeSchema } from '../../engines/values/locale.js';
import { defineKind, type KindHost } from '../kind.js';
import type { SitePlan } from './run.js';
import type { Step } from './steps.js';

const forEach = z
  .string()
  .optional()
  .describe('An expression for a list. The request is made for each `item`, with its `index`.');

const step = z.strictObject({
  name: z
    .string()
    .regex(/^[a-z_]\w*$/i)
    .describe('Later templates see its value as `steps.NAME`.'),
  when: z.string().optional().describe('The step is left out if this renders empty or false.'),
  for_each: forEach,
  fetch: z
    .looseObject({})
    .pipe(fetchSchema)
    .describe("The keys of `fetch`. It has the tool's `connection` and `base`."),
  extract: z
    .looseObject({})
    .pipe(fieldsSchema as z.ZodType<Fields, Record<string, unknown>>)
    .optional()
    .describe('The keys of `extract`.'),
});

const config = z.strictObject({
  fetch: fetchSchema.optional().describe('The request.'),
  steps: z.array(step).optional().describe('Requests to make first, in order.'),
  for_each: forEach,
  pagination: paginationSchema.optional().describe('Follows pages, and adds the argument `page_token`.'),
  source: sourceSchema.optional().describe('Where in the reply the data is.'),
  extract: fieldsSchema
    .optional()
    .describe("The fields to take. A lone text is a pointer. Default: the source's whole value."),
  output: z
    .unknown()
    .optional()
    .describe('The shape of the result. Its leaves are templates, which also see `extracted`.'),
  locale: localeSchema.optional(),
  tests: testsSchema.optional(),
});

type Config = z.output<typeof config>;

const STRONGEST_FIRST: Effect[] = ['destructive', 'write'];
const PAGE_TOKEN = objectSchema({
  page_token: { type: 'string', description: "The last result's next_token, to go on." },
});
/** Variables that are not arguments. */
const PROVIDED = [
  'extracted',
  'method',
  'url',
  'body',
  'headers',
  'page_token',
  'listing_start',
  'response',
  'connection',
  'steps',
  'item',
  'index',
  'idempotency_key',
];

const loadRunner = lazy(() => import('./run.js'));
const loadFields = lazy(() => import('../../engines/extract/fields.js'));
const loadServices = lazy(() => import('../../engines/connections/services.js'));
const loadLinks = lazy(() => import('../../engines/connections/links.js'));
const loadPageSources = lazy(() => import('../../engines/extract/source.js'));

/** A POST is a read only by the tool's own `cache_ttl_secs`: one from a shared profile must not turn a write into a cached read. */
function effectOf(method: string, own: FetchConfig | undefined): Effect {
  return method === 'POST' && own?.cache_ttl_secs ? 'read' : effectOfMethod(method);
}

/** An undeclared argument is refused, so a template that names one can never have its value. */
function warnOfUnknownVariables(templates: Templates, { declared, warn }: KindHost): void {
  const known = Object.keys(declared.parameters?.properties ?? {});
  if (known.length === 0 || declared.parameters?.additionalProperties) return;
  for (const { template, path } of templates.all) {
    if (template.tokens.some((token) => token.type === 'statement')) continue;
    for (const { plain } of template.slots) {
      const name = plain?.path?.[plain.path[0] === 'input' ? 1 : 0];
      if (name && !known.includes(name) && !PROVIDED.includes(name))
        warn(path, `There is no parameter "${name}". ${suggest(name, known)}`);
      if (plain?.path?.join() === 'input' && known.includes('input'))
        warn(path, '`input` is all the arguments. For the one of that name, write `input.input`.');
    }
  }
}

function planPaging({ pagination }: Config, fetch: FetchConfig, templates: Templates): SitePlan['paging'] {
  const chosen = pagination ?? fetch.pagination;
  if (!chosen) return undefined;
  const uses = (variable: RegExp): boolean =>
    templates.all.some(({ template }) => template.slots.some(({ code }) => variable.test(code)));
  return {
    config: chosen,
    style: pagingStyleOf(chosen, pagination ? ['pagination'] : ['fetch', 'pagination'], uses(/\bpage_token\b/)),
    usesStart: uses(/\blisting_start\b/),
  };
}

function pointsInside(field: Fields[string]): boolean {
  const pointers = [typeof field === 'string' ? field : (field.pointer ?? '')].flat();
  return pointers.every((pointer) => /[^/?]/.test(pointer));
}

async function planReading({ source, locale, extract }: Config, isPaged: boolean): Promise<SitePlan['read']> {
  // Text has no fields or items, so a login page in place of JSON must fail the call.
  if (!source && (isPaged || (extract && Object.values(extract).every(pointsInside)))) return 'json';
  if (!source || source.type === 'file_json') return undefined;
  if (source.type === 'json' || source.type === 'text') return source.type;
  return (await loadPageSources()).compilePageSource(source, locale);
}

async function withConnection(
  fetch: FetchConfig,
  { settings }: KindHost,
): Promise<{ fetch: FetchConfig; service?: Service }> {
  if (fetch.connection === undefined) return { fetch };
  const { serviceNamed, withService } = await loadServices();
  const service = serviceNamed(fetch.connection, settings, ['fetch', 'connection']);
  return { fetch: withService(fetch, service), service };
}

async function planStep(own: z.output<typeof step>, shared: FetchConfig, host: KindHost): Promise<Step> {
  const given = withProfile(own.fetch, host.readYaml);
  const { connection, base, allow_hosts } = shared;
  const { fetch } = await withConnection({ allow_hosts, ...given, connection, base: given.base ?? base }, host);
  const templates = templatesFor(fetch, host.runtime.secrets);
  const request = planRequest(fetch, templates, host.resolve('.'));
  const tree = (key: 'when' | 'for_each'): Step['when'] =>
    own[key] === undefined ? undefined : compileTree(templates, own[key], [key]);
  return {
    name: own.name,
    request,
    isWrite: host.declared.effect !== 'read' && effectOf(request.method, own.fetch) !== 'read',
    when: tree('when'),
    forEach: tree('for_each'),
    extract: own.extract && (await loadFields()).compileExtraction(own.extract, { templates, locale: undefined }),
  };
}

export const siteTool = defineKind({
  summary: 'One HTTP request, and the fields to take from its reply: an API call or a scraped page.',
  config,
  async create(own, host) {
    const { source, extract, output, locale } = own;
    const { runtime, declared, settings } = host;
    const isLocal = source?.type === 'file_json';
    if (!own.fetch && !isLocal) throw new ConfigMistake(['fetch'], 'This key is required.', 'Add it, with a `url`.');
    const profiled = withProfile(own.fetch ?? {}, host.readYaml);
    const { fetch, service } = await withConnection(profiled, host);
    const templates = templatesFor(fetch, runtime.secrets);
    const folder = host.resolve('.');
    const request = isLocal ? undefined : planRequest(fetch, templates, folder);
    const steps =
      own.steps &&
      (await Promise.all(
        own.steps.map((one, index) =>
          withMistakesAt(
            (path) => ['steps', index, ...path],
            () => planStep(one, profiled, host),
          ),
        ),
      ));
    const ownEffect = declared.effect ?? effectOf(request?.method ?? 'GET', own.fetch);
    const effects = [
      ownEffect,
      ...(steps ?? []).flatMap((one) => (one.isWrite ? effectOfMethod(one.request.method) : [])),
    ];
    const effect = declared.effect ?? STRONGEST_FIRST.find((one) => effects.includes(one)) ?? 'read';
    if (own.for_each !== undefined && (own.pagination ?? fetch.pagination))
      throw new ConfigMistake(['for_each'], '`for_each` and `pagination` exclude each other.', 'Remove one of them.');
    const plan: SitePlan = {
      name: declared.name ?? '',
      from: request ?? compileLocalFile(templates, (source as { file: string }).file, ['source', 'file'], folder),
      isWrite: ownEffect !== 'read',
      service,
      steps,
      forEach: own.for_each === undefined ? undefined : compileTree(templates, own.for_each, ['for_each']),
      needsKey:
        steps !== undefined || templates.all.some(({ template }) => template.source.includes('idempotency_key')),
      paging: request && planPaging(own, fetch, templates),
      read: await planReading(own, Boolean(own.pagination ?? fetch.pagination)),
      extract: extract && (await loadFields()).compileExtraction(extract, { templates, locale }),
      output: output === undefined ? undefined : compileTree(templates, output, ['output']),
    };
    warnOfUnknownVariables(templates, host);
    return {
      effect,
      // With no declared parameters a tool takes any, and must go on doing so beside `page_token`.
      inputSchema: plan.paging && (declared.parameters ? PAGE_TOKEN : { ...PAGE_TOKEN, additionalProperties: true }),
      exactDecimals: true,
      openWorld: !isLocal,
      tests: own.tests,
      connection: service?.name,
      prepare: service && (async (context) => runtime.use((await loadLinks()).connectLinks).require(service, context)),
      timeoutSecs:
        fetch.timeout_secs && fetch.timeout_secs >= settings.limits.timeout_secs ? fetch.timeout_secs + 1 : undefined,
      run: async (args, context) => (await loadRunner()).runSite(plan, runtime, args, context),
    };
  },
});
