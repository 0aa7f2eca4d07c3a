import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };

export const VERSION: string = manifest.version;

/** Loads a CommonJS package at once, for code that cannot wait for `import()`. */
export const requirePackage = createRequire(import.meta.url);

/** The path of a file in the installed package, such as `dist/assets/<name>.js`. */
export function packagePath(...segments: string[]): string {
  return join(dirname(requirePackage.resolve('toolrig/package.json')), ...segments);
}
