import { plainJson } from '../../core/json.js';
import type { Cancellation } from '../../core/tool.js';
import { secretFromEnv } from '../environment.js';
import { net } from '../net/net.js';
import { jsonOf, requireOk } from '../net/response.js';
import type { Runtime } from '../runtime.js';
import type { EmbeddingModel } from './settings.js';

interface Reply {
  /** Ollama's. */
  embeddings?: unknown[];
  /** OpenAI's, in any order. */
  data?: { index: number; embedding: unknown }[];
}

function urlOf({ provider, baseUrl }: EmbeddingModel): URL {
  const base = baseUrl?.replace(/\/+$/, '');
  if (provider === 'ollama')
    return new URL(`${(base ?? 'http://127.0.0.1:11434').replace(/\/(?:api|v1)$/, '')}/api/embed`);
  return new URL(`${base ?? 'https://api.openai.com/v1'}/embeddings`);
}

/** What an OpenAI-compatible or Ollama server gives for each text, unchecked. */
export async function embedAtEndpoint(
  runtime: Runtime,
  model: EmbeddingModel,
  texts: readonly string[],
  call: Cancellation,
): Promise<unknown[]> {
  const url = urlOf(model);
  const headers: Record<string, string> = { 'content-type': 'application/json' };
  if (model.keyVariable) headers.authorization = `Bearer ${secretFromEnv(model.keyVariable, runtime.secrets)}`;
  const body = JSON.stringify({ model: model.id, input: texts });
  const response = await runtime.use(net).request(
    {
      url,
      method: 'POST',
      headers,
      body,
      trustedOrigin: url.origin,
      isWrite: false,
      retry: { retries: 2, backoffMs: 250 },
    },
    call,
  );
  await requireOk(response);
  const reply = plainJson(await jsonOf(response)) as Reply | null;
  if (Array.isArray(reply?.embeddings)) return reply.embeddings;
  return Array.isArray(reply?.data)
    ? reply.data.toSorted((a, b) => a.index - b.index).map((item) => item.embedding)
    : [];
}
