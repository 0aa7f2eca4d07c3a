import { isRecord } from '../../core/json.js';
import { jsonOrUndefined, scriptsIn } from './scripts.js';

type Node = Record<string, unknown>;

/** Sites wrap blocks in comments and CDATA, end them with a semicolon, and put raw line breaks in their strings. */
function parseBlock(code: string): unknown {
  const bare = code.replace(/<!\[CDATA\[|\]\]>/g, '');
  const json = bare.slice(bare.search(/[[{]/), Math.max(bare.lastIndexOf(']'), bare.lastIndexOf('}')) + 1);
  return jsonOrUndefined(code) ?? jsonOrUndefined(json.replace(/[\n\r\t]+/g, ' '));
}

function nodesIn(value: unknown, entersGraph: boolean): Node[] {
  if (Array.isArray(value)) return value.flatMap((item) => nodesIn(item, entersGraph));
  if (!isRecord(value)) return [];
  return entersGraph ? [value, ...nodesIn(value['@graph'], true), ...nodesIn(value.mainEntity, true)] : [value];
}

const shortType = (type: unknown): string =>
  String(type)
    .replace(/^.*[/#:]/, '')
    .toLowerCase();

/** A graph refers to its other nodes by `@id`. They are put in place, one level deep, since a graph may be cyclic. */
function withReferences(node: Node, all: readonly Node[]): Node {
  const described = new Map(all.filter((other) => Object.keys(other).length > 1).map((other) => [other['@id'], other]));
  const resolved = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(resolved);
    return isRecord(value) && typeof value['@id'] === 'string' && value['@id'] !== node['@id']
      ? { ...described.get(value['@id']), ...value }
      : value;
  };
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, resolved(value)]));
}

/** The first node of the first wanted type that the page has, or its first block if no type is wanted. Also the types seen. */
export function findJsonLd(
  html: string,
  wanted: readonly string[],
  entersGraph: boolean,
): { node?: Node; types: string[] } {
  const blocks = scriptsIn(html).filter(({ attributes }) => /^\s*application\/ld\+json/i.test(attributes.type ?? ''));
  const nodes = nodesIn(
    blocks.map(({ code }) => parseBlock(code)),
    entersGraph,
  );
  const typesOf = (node: Node): unknown[] => [node['@type'] ?? []].flat();
  const [node] =
    wanted.length === 0
      ? nodes
      : wanted.flatMap((type) => nodes.filter((one) => typesOf(one).map(shortType).includes(shortType(type))));
  return { node: node && withReferences(node, nodes), types: [...new Set(nodes.flatMap(typesOf).map(String))] };
}
