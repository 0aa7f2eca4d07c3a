// Bundles the command, the library, page scripts and workers into dist/. With --types it also writes declarations.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import { saveCodeCache } from './code-cache.mjs';
import { relatedWordsFile, WORDNET } from './related-words.mjs';

const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
const sources = readdirSync('src', { recursive: true }).map((path) => join('src', path));

/** `src/**\/name.entry.ts` becomes `dist/assets/name.js`, and `name.worker.ts` becomes `dist/name.worker.js`. */
const entriesLike = (pattern, suffix) =>
  Object.fromEntries(
    sources.filter((path) => pattern.test(path)).map((path) => [basename(path).replace(suffix, ''), path]),
  );

/**
 * Packages that start-up or a first call loads are devDependencies, which are bundled and so load in a third of the time.
 * These are bundled too, but must be installed as well: for our types, and as the peer of other packages.
 */
const ALSO_BUNDLED = ['@opentelemetry/api', 'zod'];

/** Leaves out of start-up what it would parse and never run: zod's fifty languages, the SDK's ajv, undici's HTTP/2. */
const REPLACED = [
  {
    filter: /\/client-h2(?:\.js)?$/,
    within: '/undici/',
    contents: "module.exports = () => { throw new Error('HTTP/2 is not bundled.'); };",
  },
  {
    filter: /\/locales\/index\.js$/,
    within: '/zod/',
    contents: "export { default as en } from 'zod/v4/locales/en.js';",
  },
  {
    filter: /^@modelcontextprotocol\/\w+\/_shims$/,
    within: '/@modelcontextprotocol/',
    // The SDK validates with it only in helpers that we do not call.
    contents: `export { default as process } from 'node:process';
      export const CORS_IS_POSSIBLE = false;
      export class DefaultJsonSchemaValidator {}`,
  },
];

const replacing = (replaced) => ({
  name: 'leaner',
  setup(bundler) {
    for (const [index, { filter, within }] of replaced.entries()) {
      bundler.onResolve({ filter }, ({ importer }) =>
        importer.replaceAll('\\', '/').includes(within) ? { path: String(index), namespace: 'leaner' } : undefined,
      );
    }
    bundler.onLoad({ filter: /./, namespace: 'leaner' }, ({ path }) => ({
      contents: replaced[path].contents,
      resolveDir: '.',
    }));
  },
});

/** Has imports that match `filter` load the file at `path` in dist/, which another build makes. */
const apart = (filter, path) => ({
  name: 'apart',
  setup: (bundler) => bundler.onResolve({ filter }, () => ({ path, external: true })),
});

/** It is as large as all the rest, and only the console counts tokens. */
const TOKENIZER = 'gpt-tokenizer/encoding/o200k_base';

rmSync('dist', { recursive: true, force: true });

const forNode = {
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  // Node prints the whole line on which an uncaught error was thrown.
  lineLimit: 200,
  legalComments: 'none',
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
    (name) => !ALSO_BUNDLED.includes(name),
  ),
};

const node = await build({
  ...forNode,
  entryPoints: {
    main: 'src/cli/main.ts',
    index: 'src/index.ts',
    tokenizer: TOKENIZER,
    ...entriesLike(/\.worker\.ts$/, /\.ts$/),
  },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  splitting: true,
  plugins: [replacing(REPLACED)],
  format: 'esm',
  metafile: true,
  // Bundled CommonJS packages require Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
});

await build({
  ...forNode,
  entryPoints: { toolrig: 'src/cli/bin.ts', 'cached-script': 'src/cli/cached-script.ts' },
  outdir: 'dist',
  format: 'esm',
  plugins: [apart(/\/main\.js$/, './main.js')],
});
chmodSync('dist/toolrig.js', 0o755);

// The command once more, as the one script that src/cli/cached-script.ts runs.
const script = await build({
  ...forNode,
  entryPoints: ['src/cli/main.ts'],
  write: false,
  format: 'cjs',
  supported: { 'dynamic-import': false },
  plugins: [
    apart(new RegExp(`^${TOKENIZER}$`), './tokenizer.js'),
    replacing([
      ...REPLACED,
      { filter: /\/import-module\.js$/, within: '/src/', contents: 'export const importModule = __import;' },
    ]),
  ],
  define: { 'import.meta.url': '__url' },
  banner: { js: '(function (module, require, __url, __import) {"use strict";' },
  footer: { js: '})' },
});
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
writeFileSync('dist/command.cjs', script.outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped));

const pages = await build({
  entryPoints: entriesLike(/\.entry\.tsx?$/, /\.entry\.tsx?$/),
  outdir: 'dist/assets',
  bundle: true,
  minify: true,
  format: 'iife',
  target: 'es2022',
  tsconfig: 'tsconfig.page.json',
  loader: { '.png': 'dataurl', '.svg': 'dataurl' },
  legalComments: 'none',
  metafile: true,
});

// Pictures need a font where the machine has none, as in a slim container.
const fonts = ['400Regular', '700Bold'].map(
  (style) => `node_modules/@expo-google-fonts/arimo/${style}/Arimo_${style}.ttf`,
);
for (const font of fonts) cpSync(font, join('dist/fonts', basename(font)));

cpSync(relatedWordsFile(), 'dist/assets/related-words.txt');

// A PDF may name one of Adobe's CJK encodings without holding it. The folder has its own licence.
cpSync('node_modules/pdfjs-dist/cmaps', 'dist/assets/cmaps', { recursive: true });

await saveCodeCache();

const bundledFolders = new Set(
  [...Object.keys({ ...node.metafile.inputs, ...pages.metafile.inputs }), ...fonts, WORDNET].flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  ),
);
const notices = [...bundledFolders].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(?:licen[sc]e|notice)/i.test(entry.name),
  );
  return [
    `${name} ${version} (${license})`,
    ...texts.map((entry) => readFileSync(join(folder, entry.name), 'utf8')),
  ].join('\n\n');
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', notices.join('\n\n----\n\n'));

if (process.argv.includes('--types')) {
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.types.json'], {
    stdio: 'inherit',
  });
}
