import { LRUCache } from 'lru-cache';
import { head } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { lazy } from '../../core/lazy.js';
import type { Cancellation } from '../../core/tool.js';
import type { Engine, Runtime } from '../runtime.js';
import { type LocalModel, loadLocalModel } from './local.js';
import { type EmbeddingModel, embeddingModelOf } from './settings.js';

const BATCH_SIZE = 64;
/** Models read only the start of a long text, and some servers refuse the rest. */
const MAX_TEXT_CHARS = 4000;
const MAX_CACHED_BYTES = 64 * 1024 * 1024;

const badVectors = (model: EmbeddingModel): ToolError =>
  new ToolError(
    'bad_response',
    `${model.id} did not give one vector for each text.`,
    'Check that `embeddings` names an embedding model.',
  );

function unitVector(values: unknown): Float32Array | undefined {
  if (!Array.isArray(values) || values.length === 0) return undefined;
  const vector = Float32Array.from(values, Number);
  const length = Math.sqrt(similarity(vector, vector)) || 1;
  return vector.every(Number.isFinite) ? vector.map((value) => value / length) : undefined;
}

/** The cosine of two vectors from `embed`. */
export function similarity(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** Turns texts into vectors, with the model of the `embeddings` setting. Vectors are kept in memory only. */
class Embeddings {
  private readonly cache = new LRUCache<string, Float32Array>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: (vector, key) => vector.byteLength + key.length * 2,
  });
  private readonly localModels = new Map<string, () => Promise<LocalModel>>();

  constructor(private readonly runtime: Runtime) {}

  /** One vector of length 1 for each text, in order. Use it only where `runtime.settings.embeddings` is set. */
  async embed(texts: readonly string[], call: Cancellation): Promise<Float32Array[]> {
    const settings = this.runtime.settings.embeddings;
    if (!settings)
      throw new ToolError('invalid_config', 'No embedding model is set.', 'Add `embeddings` to the agent file.');
    const model = embeddingModelOf(settings);
    const keyOf = (text: string): string => `${model.provider} ${model.baseUrl} ${model.id}\n${text}`;
    const inputs = texts.map((text) => head(text, MAX_TEXT_CHARS).trim() || '.');
    const vectors = new Map(inputs.map((text) => [text, this.cache.get(keyOf(text))]));
    const missing = [...vectors.keys()].filter((text) => !vectors.get(text));
    for (let start = 0; start < missing.length; start += BATCH_SIZE) {
      call.signal.throwIfAborted();
      const batch = missing.slice(start, start + BATCH_SIZE);
      const computed = (await this.compute(model, batch, call)).map(unitVector);
      if (computed.length !== batch.length || computed.includes(undefined)) throw badVectors(model);
      for (const [index, text] of batch.entries()) {
        vectors.set(text, computed[index]);
        this.cache.set(keyOf(text), computed[index]);
      }
    }
    const all = inputs.map((text) => vectors.get(text) as Float32Array);
    if (all.some((vector) => vector.length !== all[0]?.length)) {
      this.cache.clear();
      throw badVectors(model);
    }
    return all;
  }

  /** How close in meaning each text is to the query, from -1 to 1. */
  async similarities(query: string, texts: readonly string[], call: Cancellation): Promise<number[]> {
    const [wanted, ...vectors] = await this.embed([query, ...texts], call);
    return vectors.map((vector) => similarity(wanted as Float32Array, vector));
  }

  private async compute(model: EmbeddingModel, texts: readonly string[], call: Cancellation): Promise<unknown[]> {
    if (model.provider !== 'local')
      return (await import('./endpoint.js')).embedAtEndpoint(this.runtime, model, texts, call);
    const load = this.localModels.get(model.id) ?? lazy(() => loadLocalModel(model.id, this.runtime.home));
    this.localModels.set(model.id, load);
    return (await load())(texts);
  }
}

export const embeddings: Engine<Embeddings> = (runtime) => new Embeddings(runtime);
