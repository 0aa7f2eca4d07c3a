import * as z from 'zod';
import { ConfigMistake } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import { suggest } from '../../core/suggest.js';
import { type Effect, objectSchema } from '../../core/tool.js';
import { fieldsSchema, sourceSchema } from '../../engines/extract/schema.js';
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

const config = z.strictObject({
  fetch: fetchSchema.optional().describe('The request.'),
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
});

type Config = z.output<typeof config>;

const PAGE_TOKEN = objectSchema({
  page_token: { type: 'string', description: "The last result's next_token, to go on." },
});
/** Variables that are not arguments. */
const PROVIDED = ['extracted', 'method', 'url', 'body', 'headers', 'page_token'];

const loadRunner = lazy(() => import('./run.js'));
const loadFields = lazy(() => import('../../engines/extract/fields.js'));
const loadPageSources = lazy(() => import('../../engines/extract/source.js'));

/** A POST is a read only by the tool's own `cache_ttl_secs`: one from a shared profile must not turn a write into a cached read. */
function effectOf(method: string, own: FetchConfig | undefined): Effect {
  if (method === 'GET' || method === 'HEAD') return 'read';
  if (method === 'POST') return own?.cache_ttl_secs ? 'read' : 'write';
  return 'destructive';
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
    }
  }
}

function planPaging({ pagination }: Config, fetch: FetchConfig, templates: Templates): SitePlan['paging'] {
  const chosen = pagination ?? fetch.pagination;
  if (!chosen) return undefined;
  const usesToken = templates.all.some(({ template }) =>
    template.slots.some(({ code }) => /\bpage_token\b/.test(code)),
  );
  return {
    config: chosen,
    style: pagingStyleOf(chosen, pagination ? ['pagination'] : ['fetch', 'pagination'], usesToken),
  };
}

async function planReading({ source, locale }: Config): Promise<SitePlan['read']> {
  if (!source || source.type === 'file_json') return undefined;
  if (source.type === 'json' || source.type === 'text') return source.type;
  return (await loadPageSources()).compilePageSource(source, locale);
}

export const siteTool = defineKind({
  summary: 'One HTTP request, and the fields to take from its reply: an API call or a scraped page.',
  config,
  async create(own, host) {
    const { source, extract, output, locale } = own;
    const { runtime, declared, settings } = host;
    const isLocal = source?.type === 'file_json';
    if (!own.fetch && !isLocal) throw new ConfigMistake(['fetch'], 'This key is required.', 'Add it, with a `url`.');
    const fetch = withProfile(own.fetch ?? {}, host.readYaml);
    const templates = templatesFor(fetch, runtime.secrets);
    const folder = host.resolve('.');
    const request = isLocal ? undefined : planRequest(fetch, templates, folder);
    const effect = declared.effect ?? effectOf(request?.method ?? 'GET', own.fetch);
    const plan: SitePlan = {
      name: declared.name ?? '',
      from: request ?? compileLocalFile(templates, (source as { file: string }).file, ['source', 'file'], folder),
      isWrite: effect !== 'read',
      paging: request && planPaging(own, fetch, templates),
      read: await planReading(own),
      extract: extract && (await loadFields()).compileExtraction(extract, { templates, locale }),
      output: output === undefined ? undefined : compileTree(templates, output, ['output']),
    };
    warnOfUnknownVariables(templates, host);
    return {
      effect,
      // With no declared parameters a tool takes any, and must go on doing so beside `page_token`.
      inputSchema: plan.paging && (declared.parameters ? PAGE_TOKEN : { ...PAGE_TOKEN, additionalProperties: true }),
      openWorld: !isLocal,
      timeoutSecs:
        fetch.timeout_secs && fetch.timeout_secs >= settings.limits.timeout_secs ? fetch.timeout_secs + 1 : undefined,
      run: async (args, context) => (await loadRunner()).runSite(plan, runtime, args, context),
    };
  },
});
