import * as z from 'zod';

const failure = z.strictObject({
  pointer: z.string().describe('The errors in the reply. `*` steps over an unknown key.'),
  unless: z.string().optional().describe('No failure if there is also something here.'),
});

const retrySign = z.strictObject({
  pointer: z.string().describe('A value in the reply.'),
  equals: z.union([z.string(), z.number(), z.boolean()]).describe('What it is when the service was too busy.'),
});

/** How a service says that a request failed, where its status does not. A tool and a service both take these keys. */
export const verdictShape = {
  fail_when: z
    .array(z.union([failure, z.string().transform((pointer): z.output<typeof failure> => ({ pointer }))]))
    .optional()
    .describe('Pointers into a 2xx reply. Anything but an empty value there fails the call.'),
  retry_when: z
    .array(retrySign)
    .optional()
    .describe('Replies that mean "not done, try again", whatever their status. A write is repeated too.'),
  retry_header: z.string().optional().describe('A header whose `true` or `false` says whether to try again.'),
};

export type VerdictConfig = z.output<z.ZodObject<typeof verdictShape>>;
