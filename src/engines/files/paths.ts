import { createHash } from 'node:crypto';
import { readlink, realpath } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { codeOf, ToolError } from '../../core/errors.js';

const MAX_SEGMENT_CHARS = 100;
const WINDOWS_DEVICE = /^(?=(?:con|prn|aux|nul|com\d|lpt\d)$)./;

const escaped = (text: string): string => Buffer.from(text).toString('hex').replace(/../g, '+$&');

/**
 * A file name for an id, such as a user's. Two ids never get one name, also where the file system ignores case.
 * @param plain Matches the characters that need no escape.
 */
export function nameForId(id: string, plain = /[a-z0-9_-]/): string {
  const name = [...id].map((char) => (plain.test(char) ? char : escaped(char))).join('');
  if (name !== '' && name.length <= MAX_SEGMENT_CHARS) return name.replace(WINDOWS_DEVICE, escaped);
  return `++${createHash('sha256').update(id).digest('hex')}`;
}

/** The path with every link resolved, also where its end, or a link's target, does not exist yet. */
export async function realPathOf(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || dirname(path) === path) throw error;
  }
  const folder = await realPathOf(dirname(path));
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? join(folder, basename(path)) : realPathOf(resolve(folder, target));
}

function isWithin(root: string, path: string): boolean {
  const route = relative(root, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/**
 * The real path of `path`, which must lie in one of `roots` once links are resolved. It need not exist.
 * A relative path starts at the first root.
 */
export async function confine(
  path: string,
  roots: readonly string[],
  hint = 'Use a path inside them.',
): Promise<string> {
  if (roots[0] !== undefined && !path.includes('\0')) {
    const real = await realPathOf(resolve(roots[0], path));
    const realRoots = await Promise.all(roots.map((root) => realPathOf(resolve(root))));
    if (realRoots.some((root) => isWithin(root, real))) return real;
  }
  throw new ToolError('path_refused', `${JSON.stringify(path)} is outside the folders that this tool may use.`, hint);
}

/** A name that is safe as one file's, from a name that a page, a server or a model chose. */
export function safeFileName(name: string): string {
  const last = name.split(/[\\/]/).at(-1) ?? '';
  const cleaned = last.replace(/[\p{Cc}\p{Cf}<>:"|?*]/gu, '_').replace(/^[.\s-]+|[.\s]+$/g, '');
  // The end is kept for its extension. 60 characters of four bytes still fit a file system's 255.
  return [...cleaned].slice(-60).join('') || 'file';
}
