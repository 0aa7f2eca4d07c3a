import type { KeyPath } from '../core/errors.js';
import { isRecord } from '../core/json.js';
import type { ConfigFiles } from './config-files.js';
import type { Problem } from './origin.js';

/** Their values are words for a model or a test, not settings. */
const PROSE_KEYS = new Set(['description', 'instructions', 'parameters', 'tests']);
const ENV_CALL = /(\bif\s+(?:not\s+)?)?\benv_var\(\s*["'](\w+)["']\s*(,|\)\s*(?:\|\s*default|or\b|is\b|if\b))?/g;

/** The variables that a template reads with no fallback, and never tests for. */
function neededBy(template: string): string[] {
  const calls = [...template.matchAll(ENV_CALL)];
  const handled = calls.filter(([, test, , fallback]) => test || fallback).map(([, , name]) => name);
  return calls.map(([, , name]) => name as string).filter((name) => !handled.includes(name));
}

function* variablesIn(value: unknown, path: KeyPath): Generator<[name: string, path: KeyPath]> {
  if (typeof value === 'string') {
    const isName = String(path.at(-1)).endsWith('_env') && /^[A-Za-z_]\w*$/.test(value);
    for (const name of isName ? [value] : neededBy(value)) yield [name, path];
  } else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* variablesIn(item, [...path, index]);
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) if (!PROSE_KEYS.has(key)) yield* variablesIn(item, [...path, key]);
  }
}

/** The environment variables that the config's files name and that are not set, each at its first place. */
export function unsetVariables({ files }: ConfigFiles): Problem[] {
  const found = new Map<string, Problem>();
  for (const { value, origin } of [...files.values()].flatMap((documents) => documents ?? [])) {
    for (const [name, path] of variablesIn(value, [])) {
      if (!process.env[name] && !found.has(name))
        found.set(name, origin.at(...path).problem(`${name} is not set here.`, 'Set it where Toolrig is started.'));
    }
  }
  return [...found.values()];
}
