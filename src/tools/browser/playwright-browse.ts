import * as z from 'zod';
import { objectSchema } from '../../core/tool.js';
import { defineKind } from '../kind.js';

const config = z.strictObject({
  headless: z.boolean().optional().describe("Default: the agent's `browser` settings decide."),
  timeout: z.number().positive().default(30).describe('Seconds for the page, and for `wait_for`.'),
  user_agent: z.string().optional().describe("Replaces the browser's own."),
  viewport: z
    .strictObject({ width: z.int().positive(), height: z.int().positive() })
    .optional()
    .describe('Default: 1280 by 800.'),
});

export type BrowseConfig = z.output<typeof config>;

export interface BrowseArgs {
  url: string;
  wait_for?: string;
  max_chars?: number;
}

export const playwrightBrowse = defineKind({
  summary: 'Opens a page in a fresh browser context and returns its rendered text.',
  config,
  create: (own, { runtime }) => ({
    description: 'Open a page in a real browser and return its rendered text. For pages that need JavaScript.',
    inputSchema: objectSchema(
      {
        url: { type: 'string' },
        wait_for: { type: 'string', description: 'CSS selector to wait for' },
        max_chars: { type: 'number', minimum: 1, description: 'Default 4000' },
      },
      ['url'],
    ),
    effect: 'read',
    timeoutSecs: own.timeout,
    run: async (args, call) => (await import('./browse.js')).browse(runtime, call, own, args as unknown as BrowseArgs),
  }),
});
