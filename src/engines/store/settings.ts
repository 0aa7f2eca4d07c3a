import * as z from 'zod';

export const retentionSettings = z.strictObject({
  call_log_days: z.number().positive().default(30).describe('How long a call stays in the log.'),
  call_log_rows: z.int().positive().default(1_000_000).describe('The most calls that the log keeps.'),
  idle_session_days: z
    .number()
    .positive()
    .default(30)
    .describe("How long a session's stored data outlives its last use."),
});

export type Retention = z.output<typeof retentionSettings>;
