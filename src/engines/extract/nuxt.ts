import { unflatten } from 'devalue';
import { ToolError } from '../../core/errors.js';
import { isRecord, plainJson } from '../../core/json.js';
import { jsonOrUndefined, markedScripts } from './scripts.js';

/** A payload shares its nodes, so a small one can stand for a huge tree. */
const MAX_NODES = 2_000_000;
const MAX_DEPTH = 200;
const DEVALUE_TAGS =
  /^(?:Date|Set|Map|RegExp|Object|BigInt|null|URL|URLSearchParams|ArrayBuffer|\w+Array|Temporal\..*)$/;

/** A JSON tree of a revived payload. A reference back to an ancestor becomes null. */
function toTree(root: unknown): unknown {
  const ancestors = new Set<unknown>();
  let nodes = 0;
  const visit = (value: unknown): unknown => {
    if (++nodes > MAX_NODES || ancestors.size > MAX_DEPTH) {
      throw new ToolError(
        'too_large',
        "The page's payload expands past the limits of size or depth.",
        'Read the page with another `source`.',
      );
    }
    if (typeof value !== 'object' || value === null) return value;
    if (ancestors.has(value)) return null;
    if (value instanceof Date) return value.toJSON();
    ancestors.add(value);
    const members = value instanceof Map ? [...value] : isRecord(value) ? Object.entries(value) : undefined;
    const items = Array.isArray(value) || value instanceof Set ? value : undefined;
    const tree = members
      ? Object.fromEntries(members.map(([key, item]) => [key, visit(item)]))
      : items
        ? Array.from(items, visit)
        : String(value);
    ancestors.delete(value);
    return tree;
  };
  return visit(root);
}

export function findNuxtPayload(html: string, marker: string, minLength: number): unknown {
  for (const { code } of markedScripts(html, marker, minLength)) {
    const flat = plainJson(jsonOrUndefined(code));
    if (!Array.isArray(flat) || flat.length === 0) continue;
    // Nuxt and each application add wrappers of their own, such as Reactive, and devalue refuses a tag that it is not told of.
    const tags = flat.flatMap((node) =>
      Array.isArray(node) && typeof node[0] === 'string' && !DEVALUE_TAGS.test(node[0]) ? [node[0]] : [],
    );
    const unwrap = (tag: string) => (value: unknown) =>
      tag.startsWith('Empty') ? jsonOrUndefined(String(value)) : value;
    try {
      return toTree(unflatten(flat, Object.fromEntries(tags.map((tag) => [tag, unwrap(tag)]))));
    } catch (error) {
      if (error instanceof ToolError) throw error;
    }
  }
  return undefined;
}
