import * as z from 'zod';
import { digest } from '../core/digest.js';
import { ConfigMistake } from '../core/errors.js';
import { suggest } from '../core/suggest.js';

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 6;

/** Gives names from another system a form that model APIs take. No two come out the same. */
export function safeNames(wanted: readonly string[]): string[] {
  const isSafe = (name: string): boolean => name.length <= MAX_NAME_LENGTH && /^[\w-]+$/.test(name);
  // A name that needs no change keeps its place, wherever it stands in the list.
  const reserved = new Set(wanted.filter(isSafe));
  const taken = new Set<string>();
  return wanted.map((original) => {
    const plain = original.normalize('NFKD').replace(/\p{M}/gu, '');
    const stem = isSafe(original) ? original : plain.replace(/[^\w-]+/g, '_').replace(/^_+|_+$/g, '') || 'tool';
    const fitted = (name: string): string =>
      name.length <= MAX_NAME_LENGTH
        ? name
        : `${name.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}_${digest(name).slice(0, HASH_LENGTH)}`;
    let name = fitted(stem);
    for (let copy = 2; taken.has(name) || (name !== original && reserved.has(name)); copy++)
      name = fitted(`${stem}_${copy}`);
    taken.add(name);
    return name;
  });
}

/** `prefix` as it stands before a name. */
export const joinedPrefix = (prefix: string): string => (/[^_-]$/.test(prefix) ? `${prefix}_` : prefix);

export const namePatterns = z.union([z.array(z.string()), z.string().transform((name) => [name])]);

export interface Selection {
  include?: readonly string[];
  exclude?: readonly string[];
}

function matcherOf(pattern: string): RegExp {
  return new RegExp(`^${pattern.replace(/[^\w\s*]/g, '\\$&').replaceAll('*', '.*')}$`, 'i');
}

/**
 * The items that `include` names and `exclude` does not, by any of their labels. `*` stands for any text.
 * A pattern that names nothing is a mistake: a misspelt `exclude` would leave a tool exposed.
 */
export function select<T>(items: readonly T[], selection: Selection, labelsOf: (item: T) => string[]): T[] {
  const named = (key: keyof Selection): Set<T> =>
    new Set(
      selection[key]?.flatMap((pattern, index) => {
        const matcher = matcherOf(pattern);
        const found = items.filter((item) => labelsOf(item).some((label) => matcher.test(label)));
        if (found.length > 0 || pattern.includes('*')) return found;
        const known = new Set(items.flatMap(labelsOf));
        throw new ConfigMistake([key, index], `Nothing is named "${pattern}".`, suggest(pattern, known));
      }),
    );
  const [included, excluded] = [named('include'), named('exclude')];
  const chosen = items.filter((item) => (!selection.include || included.has(item)) && !excluded.has(item));
  if (chosen.length === 0 && items.length > 0)
    throw new ConfigMistake([selection.include ? 'include' : 'exclude'], 'This leaves no tool.', 'Widen the filter.');
  return chosen;
}
