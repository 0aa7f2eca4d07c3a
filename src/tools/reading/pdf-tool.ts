import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { objectSchema } from '../../core/tool.js';
import { planRequest, templatesFor } from '../../engines/rest/plan.js';
import { withProfile } from '../../engines/rest/profile.js';
import { fetchSchema } from '../../engines/rest/schema.js';
import { compileTree } from '../../engines/template/tree.js';
import { defineKind } from '../kind.js';
import type { PdfPlan } from './pdf-page.js';

const config = z.strictObject({
  fetch: fetchSchema
    .prefault({ url: '{{ input.url }}' })
    .describe('The request, as in `site_tool`. Default: the `url` argument.'),
  pdf: z
    .strictObject({
      chars_per_page: z
        .int()
        .positive()
        .optional()
        .describe("Cuts the text into pages of this length. Default: the PDF's own pages."),
      password: z
        .string()
        .optional()
        .describe("Opens an encrypted PDF. A template, such as `{{ env_var('PDF_PASSWORD') }}`."),
    })
    .prefault({})
    .describe('How the PDF is read.'),
  output: z
    .unknown()
    .optional()
    .describe(
      'The shape of the result. Its templates see `extracted`: `page`, `total_pages`, `text`, `next_page`, `pdf_pages`, `title`.',
    ),
});

const loadRunner = lazy(() => import('./pdf-page.js'));

export const pdfTool = defineKind({
  summary: 'Downloads a PDF and gives its text page by page.',
  config,
  create(own, { runtime, declared, settings, readYaml, resolve }) {
    const fetch = withProfile(own.fetch, readYaml);
    const templates = templatesFor(fetch, runtime.secrets);
    const plan: PdfPlan = {
      request: planRequest(fetch, templates, resolve('.')),
      charsPerPage: own.pdf.chars_per_page,
      password: own.pdf.password === undefined ? undefined : templates.compile(own.pdf.password, ['pdf', 'password']),
      output: own.output === undefined ? undefined : compileTree(templates, own.output, ['output']),
    };
    const page = { type: 'integer', default: 1 };
    const takesUrl = !declared.parameters && /\{\{\s*(?:input\.)?url\b/.test(fetch.url ?? '');
    const { timeout_secs = 0 } = fetch;
    return {
      description: 'Read a PDF page by page.',
      inputSchema: takesUrl
        ? objectSchema({ url: { type: 'string' }, page }, ['url'])
        : { ...objectSchema({ page }), ...(!declared.parameters && { additionalProperties: true }) },
      effect: 'read',
      privateArguments: ['password'],
      timeoutSecs: timeout_secs >= settings.limits.timeout_secs ? timeout_secs + 10 : undefined,
      run: async (args, context) => (await loadRunner()).readPdfPage(plan, runtime, args, context),
    };
  },
});
