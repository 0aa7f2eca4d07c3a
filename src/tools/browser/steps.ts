import * as z from 'zod';

const selector = z.string().describe('A CSS selector, as a template.');
const timeout_ms = z.number().positive().default(10_000).describe('How long to wait for the element.');

export const stepSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('goto'), url: z.string().describe('A template.') }),
  z
    .strictObject({
      type: z.literal('wait'),
      selector: selector.optional(),
      ms: z.number().nonnegative().optional().describe('A pause.'),
      timeout_ms,
    })
    .refine((step) => step.selector !== undefined || step.ms !== undefined, 'needs `selector` or `ms`'),
  z.strictObject({ type: z.literal('click'), selector, timeout_ms }),
  z.strictObject({
    type: z.literal('type'),
    selector,
    text: z.coerce.string().describe("A template. For a select, an option's text."),
    submit: z.boolean().default(false).describe('Presses Enter afterwards.'),
    timeout_ms,
  }),
  z.strictObject({
    type: z.literal('check'),
    selector,
    checked: z.boolean().default(true).describe('False clears the box.'),
    timeout_ms,
  }),
  z.strictObject({
    type: z.literal('eval'),
    script: z.string().describe('JavaScript, with the arguments as `input`.'),
  }),
  z.strictObject({
    type: z.literal('screenshot'),
    name: z.string().default('screenshot.png').describe("The file's name."),
    selector: selector.optional(),
    full_page: z.boolean().default(false).describe('The whole page, not only the window.'),
  }),
  z.strictObject({ type: z.literal('pdf'), name: z.string().default('page.pdf').describe("The file's name.") }),
]);

/** A step with its templates rendered. */
export type Step = z.output<typeof stepSchema> & { isOriginTrusted?: boolean };
