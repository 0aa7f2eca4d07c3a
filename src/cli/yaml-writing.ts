import { readFileSync, writeFileSync } from 'node:fs';
import { isMap, isSeq, parseAllDocuments, Scalar, visit, type YAMLMap } from 'yaml';
import { ConfigError } from '../core/errors.js';
import { ExactNumber, mapLeaves } from '../core/json.js';
import { strictYaml } from '../engines/yaml.js';

/** A number keeps the digits that the service sent. */
function asYamlNumber(leaf: unknown): unknown {
  if (!(leaf instanceof ExactNumber)) return leaf;
  if (/^-?\d+$/.test(leaf.text)) return BigInt(leaf.text);
  return Object.assign(new Scalar(leaf.toJSON()), { minFractionDigits: /\.(\d+)$/.exec(leaf.text)?.[1]?.length });
}

export const withYamlNumbers = (value: unknown): unknown => mapLeaves(value, asYamlNumber);

/** Sets keys of one test of a tool, and leaves the file's comments and other keys as they are. */
export function updateTest(file: string, tool: string, index: number, values: Record<string, unknown>): void {
  const text = readFileSync(file, 'utf8');
  const documents = parseAllDocuments(strictYaml(text), { intAsBigInt: true });
  let isFound = false;
  for (const document of documents) {
    visit(document, {
      Map(_key, node, path) {
        const entryKey = (path.at(-1) as { key?: Scalar }).key?.value;
        const tests = node.get('tests');
        const test = (node.get('name') ?? entryKey) === tool && isSeq(tests) ? tests.get(index) : undefined;
        if (!isMap(test)) return undefined;
        for (const [key, value] of Object.entries(values))
          (test as YAMLMap).set(key, document.createNode(withYamlNumbers(value), { aliasDuplicateObjects: false }));
        isFound = true;
        return visit.BREAK;
      },
    });
  }
  if (!isFound)
    throw new ConfigError(`The tests of ${tool} are not written out in ${file}, so they cannot be recorded.`);
  const written = documents.map((document) => document.toString({ lineWidth: 0 })).join('');
  writeFileSync(file, text.includes('\r\n') ? written.replaceAll('\n', '\r\n') : written);
}
