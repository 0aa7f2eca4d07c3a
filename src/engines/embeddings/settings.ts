import * as z from 'zod';

const model = z
  .strictObject({
    provider: z
      .enum(['openai-compatible', 'openai', 'ollama', 'local'])
      .optional()
      .describe(
        'Default: `openai-compatible` with a `base_url`, else `local`, which needs `@huggingface/transformers`.',
      ),
    id: z.string().min(1).optional().describe("The model's name."),
    model: z.string().min(1).optional().describe('The same as `id`.'),
    base_url: z
      .url({ protocol: /^https?$/ })
      .optional()
      .describe('Such as `https://host/v1`. `openai` and `ollama` default to their usual address.'),
    api_key_env: z.string().optional().describe('The variable that holds the key. For `openai`: `OPENAI_API_KEY`.'),
  })
  .refine((given) => (given.id ?? given.model) !== undefined, { path: ['id'], message: 'must name the model' })
  .refine((given) => given.provider !== 'openai-compatible' || given.base_url !== undefined, {
    path: ['base_url'],
    message: 'is needed for an OpenAI-compatible endpoint',
  });

/** A lone name is a local model. */
export const embeddingsSettings = z.union([z.string().min(1), model]);

type EmbeddingsSettings = z.output<typeof embeddingsSettings>;

export interface EmbeddingModel {
  provider: NonNullable<z.output<typeof model>['provider']>;
  id: string;
  baseUrl?: string;
  keyVariable?: string;
}

export function embeddingModelOf(settings: EmbeddingsSettings): EmbeddingModel {
  if (typeof settings === 'string') return { provider: 'local', id: settings };
  const provider = settings.provider ?? (settings.base_url ? 'openai-compatible' : 'local');
  const keyVariable =
    settings.api_key_env ?? (provider === 'openai' && !settings.base_url ? 'OPENAI_API_KEY' : undefined);
  return { provider, id: (settings.id ?? settings.model) as string, baseUrl: settings.base_url, keyVariable };
}
