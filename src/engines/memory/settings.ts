import * as z from 'zod';

export const memorySetting = z
  .string()
  .regex(
    /^(?:off|local|ephemeral|https?:\/\/[^\s/@]+(?:\/\S*)?)$/,
    'must be off, local, ephemeral or the URL of a Qdrant server',
  )
  .default('off')
  .describe(
    'Where facts about each user are kept: `off`, `local` (the store), `ephemeral` (until exit) or the URL of a Qdrant server.',
  );
