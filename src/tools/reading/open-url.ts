import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { objectSchema } from '../../core/tool.js';
import { defineKind, type Kind } from '../kind.js';

const MAX_CHARS = 200_000;
/** Leaves room in a result for its header, fence and closing note. */
const FRAME_CHARS = 1000;

const config = z.strictObject({
  max_chars: z.int().min(1).max(MAX_CHARS).optional().describe('The length of a part, unless the call names another.'),
  timeout: z.number().positive().default(30).describe('Seconds for the request.'),
  user_agent: z.string().optional().describe('For plain HTTP. Default: `Toolrig/VERSION`.'),
  render: z
    .enum(['auto', 'never', 'always'])
    .default('auto')
    .describe('When the browser is used. `auto`: if the page needs scripts or a login.'),
  links: z.boolean().default(true).describe('Keeps the targets of links in the Markdown.'),
  headless: z.boolean().optional().describe('Has no effect: see `browser.headed`.'),
  wait_until: z.string().optional().describe('Has no effect: the browser waits until the page has settled.'),
});

export type OpenUrlConfig = z.output<typeof config>;

export interface OpenUrlArguments {
  url: string;
  max_chars?: number;
  offset?: number;
}

const loadRunner = lazy(() => import('./open-page.js'));

function openUrlKind(summary: string, defaultChars: number): Kind<OpenUrlConfig> {
  return defineKind({
    summary,
    config,
    create(own, { runtime, settings, warn }) {
      for (const key of ['headless', 'wait_until'] as const)
        if (own[key] !== undefined) warn([key], 'This key has no effect.');
      const { max_result_chars, timeout_secs } = settings.limits;
      const partChars =
        own.max_chars ?? Math.min(defaultChars, Math.max(max_result_chars - FRAME_CHARS, max_result_chars >> 1));
      return {
        description: 'Read a web page, PDF, text or JSON by URL: its main content as Markdown, in parts if long.',
        inputSchema: objectSchema(
          {
            url: { type: 'string' },
            max_chars: { type: 'number', minimum: 1, description: `Default ${partChars}` },
            offset: { type: 'integer', minimum: 0, description: 'To read on, as the last result says' },
          },
          ['url'],
        ),
        effect: 'read',
        maxResultChars: MAX_CHARS + 10 * FRAME_CHARS,
        timeoutSecs: own.timeout >= timeout_secs && own.timeout > 30 ? own.timeout * 1.2 : undefined,
        async run(args, context) {
          const { url, max_chars = partChars, offset = 0 } = args as unknown as OpenUrlArguments;
          const part = { url, max_chars: Math.min(Math.floor(Number(max_chars)), MAX_CHARS), offset: Number(offset) };
          return (await loadRunner()).openPage(runtime, own, part, context);
        },
      };
    },
  });
}

export const openUrl = openUrlKind('Reads a page, PDF, text or JSON as Markdown, 4,000 characters at a time.', 4000);

export const webFetch = openUrlKind('`open_url` with parts as long as a result may be.', MAX_CHARS);
