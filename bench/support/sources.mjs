import { resolve } from 'node:path';
import { build } from 'esbuild';

/** The exports of TypeScript modules under src/ that the library does not offer. */
export async function importSources(folder, ...names) {
  const contents = names.map((name) => `export * from './${name}.ts';`).join('');
  const stdin = { contents, resolveDir: resolve(import.meta.dirname, '../../src', folder) };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}
