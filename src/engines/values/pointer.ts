import { isRecord } from '../../core/json.js';

/** The keys of a JSON pointer (`/a/0`) or a dotted path (`a.0`, `a[0]`). */
export function parsePointer(pointer: string): string[] {
  if (pointer === '' || pointer === '/') return [];
  if (!pointer.startsWith('/')) return pointer.split(/[.[\]]+/).filter(Boolean);
  return pointer
    .slice(1)
    .split('/')
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export const escapePointerKey = (key: string): string => key.replaceAll('~', '~0').replaceAll('/', '~1');

/** The value at `keys`. `*` and `~first` step into the first child in which the rest is found; a negative index counts from the end. */
export function valueAt(root: unknown, keys: readonly string[]): unknown {
  let value = root;
  for (const [index, key] of keys.entries()) {
    if (isRecord(value) && Object.hasOwn(value, key)) value = value[key];
    else if (Array.isArray(value) && /^-?\d+$/.test(key)) value = value.at(Number(key));
    else if ((key === '*' || key === '~first') && (isRecord(value) || Array.isArray(value))) {
      const rest = keys.slice(index + 1);
      for (const child of Object.values(value)) {
        const found = valueAt(child, rest);
        if (found !== undefined) return found;
      }
      return undefined;
    } else return undefined;
  }
  return value;
}

/** A copy of `root` with `value` at `keys`. Setting `undefined` removes the key. */
export function withValueAt(root: unknown, [key, ...rest]: readonly (string | number)[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(root)) return root.with(Number(key), withValueAt(root[Number(key)], rest, value));
  const members = isRecord(root) ? root : {};
  const { [key]: old, ...others } = members;
  const next = withValueAt(old, rest, value);
  return next === undefined ? others : { ...members, [key]: next };
}
