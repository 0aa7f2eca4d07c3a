import * as z from 'zod';

const values = z.record(z.string(), z.unknown());
const texts = z.record(z.string(), z.coerce.string());

const request = z.strictObject({
  method: z.string().optional().describe("The request's method."),
  path: z.string().optional().describe("The address's path."),
  query: values.optional().describe('Parameters that the query must have.'),
  headers: texts.optional().describe('Headers that it must have.'),
  json: z.unknown().optional().describe('What its JSON body must hold.'),
  form: values.optional().describe('Fields that its form must have.'),
});

const reply = z.strictObject({
  request: request.optional().describe('What the request must look like.'),
  status: z.int().min(200).max(599).default(200).describe("The reply's status."),
  headers: texts.optional().describe("The reply's headers."),
  json: z.unknown().optional().describe('A JSON body.'),
  body: z.string().optional().describe('A text body.'),
});

const expectation = z.strictObject({
  data: z
    .unknown()
    .optional()
    .describe("What `data` must hold. An object may have further keys; a list's length counts."),
  contains: z
    .union([z.array(z.string()), z.string()])
    .optional()
    .describe('Text that `content` must have.'),
  error: z.string().optional().describe('The code of the expected failure. Without it, the call must succeed.'),
});

const test = z.strictObject({
  name: z.string().optional().describe('Shown in the report.'),
  args: values.default({}).describe('The arguments of the call.'),
  env: texts.optional().describe('Variables for an offline run. Others that the tool reads get a stand-in.'),
  reply: z
    .union([z.array(z.looseObject({}).pipe(reply)), reply])
    .optional()
    .describe('The reply, or a list with one for each request in order. `--record` writes it.'),
  expect: expectation.optional().describe('The result. `--record` writes it if it is missing.'),
});

export const testsSchema = z.array(test).describe('Cases for `toolrig test`.');

export type ToolTest = z.output<typeof test>;
export type RecordedReply = z.output<typeof reply>;
