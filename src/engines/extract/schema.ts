import * as z from 'zod';
import { localeSchema } from '../values/locale.js';

const step = z.union([z.string(), z.record(z.string(), z.unknown())]);

const finishing = {
  transform: z
    .union([z.array(step), step])
    .optional()
    .describe('One transform, or a list to apply in order.'),
  fallback: z.unknown().optional().describe('The value where the field is missing or cannot be read.'),
  locale: localeSchema.optional(),
};

const condition = z.strictObject({
  op: z.enum(['not_null', 'equals']).describe('The test.'),
  pointer: z.string().describe('The value to test.'),
  value: z.unknown().optional().describe('What `equals` compares with.'),
});

const rule = z.strictObject({
  when: condition,
  // biome-ignore lint/suspicious/noThenProperty: the key is part of the config format.
  then: z.unknown().describe('The value if this is the first test to hold.'),
});

const field = z.strictObject({
  pointer: z
    .union([z.string(), z.array(z.string())])
    .optional()
    .describe('A JSON pointer, or several to try in turn. `*` and `~first` step over an unknown key.'),
  array_match: z
    .record(z.string(), z.unknown())
    .optional()
    .describe('Takes the first item of the list whose keys have these values.'),
  optional: z
    .boolean()
    .optional()
    .describe('Leaves the key out, with no warning, where nothing is found. Short form: `/pointer?`.'),
  collect_all: z.boolean().optional().describe('Takes every item, or every matching item, as a list.'),
  value: z.string().optional().describe('A pointer further into what was found.'),
  get fields(): z.ZodOptional<z.ZodType<Fields>> {
    return fieldsSchema
      .optional()
      .describe('Makes an object of what was found, or of each item, by fields like these.');
  },
  compute: z.array(rule).optional().describe('Chooses the value by tests.'),
  default: z.unknown().optional().describe('The value if no test of `compute` holds.'),
  ...finishing,
});

export interface Finishing {
  transform?: z.output<typeof step> | z.output<typeof step>[];
  fallback?: unknown;
  locale?: string;
}

export interface Field extends Finishing {
  pointer?: string | string[];
  array_match?: Record<string, unknown>;
  optional?: boolean;
  collect_all?: boolean;
  value?: string;
  fields?: Fields;
  compute?: z.output<typeof rule>[];
  default?: unknown;
}

/** A lone text is a pointer. */
export type Fields = Record<string, Field | string>;

export const fieldsSchema: z.ZodType<Fields> = z.record(z.string(), z.union([field, z.string()]));

const htmlField = z.strictObject({
  selector: z.string().optional().describe('A CSS selector within the record. Default: the record itself.'),
  attr: z.string().default('text').describe('`text`, `html` or the name of an attribute.'),
  collect_all: z.boolean().optional().describe('Takes every match, as a list.'),
  ...finishing,
});

const htmlFields = z.record(z.string(), z.union([htmlField, z.string()]));

export const sourceSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('json').describe('The reply is JSON. With no `source`, a reply that is not JSON is taken as text.'),
  }),
  z.strictObject({ type: z.literal('text').describe('The reply as it is.') }),
  z.strictObject({
    type: z.literal('script_json').describe('JSON inside a `<script>`.'),
    contains: z.string().optional().describe("Text that marks the script, in its code or its tag's attributes."),
    min_length: z.int().nonnegative().default(0).describe('Passes over shorter scripts.'),
  }),
  z.strictObject({
    type: z.literal('json_ld').describe('A schema.org block.'),
    type_selector: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .describe('The `@type` to take, or several in order of choice.'),
    graph: z.boolean().default(true).describe('Also looks inside `@graph`.'),
  }),
  z.strictObject({
    type: z.literal('file_json').describe('A local JSON file, with no request.'),
    file: z.string().describe("The file's path."),
  }),
  z.strictObject({
    type: z.literal('devalue').describe('A Nuxt 3 payload.'),
    contains: z.string().default('__NUXT_DATA__').describe('Text that marks the script.'),
    min_length: z.int().nonnegative().default(0).describe('Passes over shorter scripts.'),
  }),
  z.strictObject({
    type: z.literal('html').describe('Records by CSS selectors, as `{items: [...]}`.'),
    selector: z.string().optional().describe('The element of each record. Default: the page is one record.'),
    fields: htmlFields.describe('The fields of a record. A lone text is a selector.'),
    page_fields: htmlFields
      .optional()
      .describe('Fields of the whole page, such as the link to the next, beside `items`.'),
  }),
]);

export type SourceConfig = z.output<typeof sourceSchema>;
export type HtmlFields = z.output<typeof htmlFields>;
