import * as z from 'zod';

export const storageSettings = z.strictObject({
  scratch_mb: z
    .number()
    .positive()
    .default(100)
    .describe("The most that `scratch_tool` and the sound tools fill a session's folder to."),
  scratch_days: z.number().positive().default(7).describe('A scratch folder unused for so long is deleted.'),
});
