import { join } from 'node:path';
import { codeOf, messageOf, ToolError } from '../../core/errors.js';
import { importModule } from '../import-module.js';

/** An optional peer: it is too large to install for everyone. */
const PACKAGE: string = '@huggingface/transformers';

type Extractor = (texts: readonly string[], options: { pooling: 'mean' }) => Promise<{ tolist(): unknown[] }>;

interface Transformers {
  pipeline(task: 'feature-extraction', model: string, options: { cache_dir: string }): Promise<Extractor>;
}

export type LocalModel = (texts: readonly string[]) => Promise<unknown[]>;

/** Loads a model by its name on the Hugging Face hub, which keeps it in the data folder, or from a folder. */
export async function loadLocalModel(id: string, home: string): Promise<LocalModel> {
  process.env.ORT_DISABLE_TELEMETRY ??= '1';
  try {
    const { pipeline }: Transformers = await importModule(PACKAGE);
    const extract = await pipeline('feature-extraction', id, { cache_dir: join(home, 'models') });
    return async (texts) => (await extract(texts, { pooling: 'mean' })).tolist();
  } catch (error) {
    if (codeOf(error) === 'ERR_MODULE_NOT_FOUND') {
      const hint = `Run \`npm install ${PACKAGE}\` beside Toolrig, or give \`embeddings.base_url\`.`;
      throw new ToolError('missing_dependency', `A local embedding model needs the package ${PACKAGE}.`, hint);
    }
    throw new ToolError(
      'invalid_config',
      `The embedding model ${id} did not load: ${messageOf(error)}`,
      'Check its name.',
    );
  }
}
