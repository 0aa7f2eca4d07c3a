// Fails if an import points up the layers, or from one tool family to another.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';

const LAYERS = [
  ['core'],
  ['engines'],
  ['tools'],
  ['toolkit'],
  ['agent'],
  ['mcp'],
  ['console'],
  ['cli', 'index.ts', 'index.js'],
];
const IO_MODULES = /^node:(?:fs|net|http|https|dns|child_process)\b/;

function faultOf(file, specifier) {
  const [layer, family, ...inFamily] = file.split(sep);
  if (!specifier.startsWith('.'))
    return layer === 'core' && IO_MODULES.test(specifier) ? 'core does no I/O' : undefined;
  const [targetLayer, targetFamily, ...inTarget] = join(dirname(file), specifier).split(sep);
  const rank = (name) => LAYERS.findIndex((names) => names.includes(name));
  if (rank(layer) < 0) return 'the file is in no layer';
  if (rank(targetLayer) > rank(layer)) return `${layer} is below ${targetLayer}`;
  const crossesFamilies =
    layer === 'tools' &&
    targetLayer === 'tools' &&
    inFamily.length > 0 &&
    inTarget.length > 0 &&
    family !== targetFamily;
  return crossesFamilies ? 'what two tool families share belongs in an engine' : undefined;
}

const files = readdirSync('src', { recursive: true }).filter((file) => /\.tsx?$/.test(file));
const faults = files.flatMap((file) =>
  [...readFileSync(join('src', file), 'utf8').matchAll(/(?:\bfrom |\bimport\s?\(?)'([^']+)'/g)].flatMap(
    ([, specifier]) => {
      const fault = faultOf(file, specifier);
      return fault ? [`src/${file}: '${specifier}': ${fault}`] : [];
    },
  ),
);
console.log(faults.length > 0 ? faults.join('\n') : `Imports point down in ${files.length} files.`);
process.exitCode = faults.length > 0 || files.length === 0 ? 1 : 0;
