import * as z from 'zod';
import { lazy } from '../../core/lazy.js';
import { type JsonSchema, objectSchema, type Tool } from '../../core/tool.js';
import { loadBrowser } from '../../engines/browser/access.js';
import { defineKind } from '../kind.js';
import type * as Handlers from './handlers.js';

const TEXT = { type: 'string' };
const FLAG = { type: 'boolean' };

const handlers = lazy(() => import('./handlers.js'));

export const formTools = defineKind({
  summary:
    'Forms in the browser: `form_inspect`, `form_fill`, `form_submit` and `fill_field`. Every value is read back.',
  config: z.strictObject({}),
  create(_config, { runtime }) {
    /** Like every page tool, each also takes `tab`, which is not worth its place in the list. */
    const inTab = (
      name: keyof typeof Handlers,
      properties: Record<string, JsonSchema>,
      required?: string[],
    ): Omit<Tool, 'name' | 'description' | 'effect'> => ({
      inputSchema: objectSchema(properties, required),
      enforcedSchema: objectSchema({ ...properties, tab: TEXT }, required),
      resident: 'joins',
      async run(args, context) {
        const [browser, loaded] = await Promise.all([loadBrowser(runtime), handlers()]);
        const { tab, ref, control, form } = args as Record<string, string | undefined>;
        return browser.use(context, { tab, ref: ref ?? control ?? form }, (chosen) =>
          loaded[name](chosen, args as never, context),
        );
      },
    });
    return [
      {
        name: 'form_inspect',
        description: "List the page's forms: fields, options, errors, submit buttons and fitting saved facts.",
        effect: 'read',
        ...inTab('inspect', { form: TEXT }),
      },
      {
        name: 'form_fill',
        description:
          'Fill many fields of any kind at once, and verify each. {{fact:KEY}} is a saved fact; auto fills the rest from memory.',
        effect: 'write',
        privateArguments: ['values'],
        ...inTab('fill', {
          values: { type: 'object', description: '{label|name|ref: text, bool or list}' },
          form: TEXT,
          auto: { enum: ['off', 'required', 'all'] },
          min_confidence: { type: 'number', default: 0.55 },
        }),
      },
      {
        name: 'form_submit',
        description:
          'Submit the form, or go to its next step, and say whether it was accepted. control is a button ref; again permits a repeat.',
        effect: 'write',
        ...inTab('submit', { form: TEXT, control: TEXT, confirm: FLAG, again: FLAG }),
      },
      {
        name: 'fill_field',
        description: 'Set and verify one field of any kind.',
        effect: 'write',
        privateArguments: ['value'],
        ...inTab('fillField', { ref: TEXT, value: {} }, ['ref', 'value']),
      },
    ];
  },
});
