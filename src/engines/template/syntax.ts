/** Splits MiniJinja source into text and tags. MiniJinja offers no access to its own parse. */

import { memoized } from '../../core/memoized.js';

export type Token =
  | { type: 'text'; source: string }
  | { type: 'expression' | 'statement'; source: string; code: string; open: string; close: string }
  | { type: 'inert'; source: string };

const STRING_LITERAL = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/gs;
const TAG_START = /\{[{%#]/g;
const INERT = /\{#.*?#\}|\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}/sy;

/** `code` with the inside of each string literal blanked, so that patterns see only syntax. Positions stay the same. */
export function maskStrings(code: string): string {
  return code.replace(STRING_LITERAL, (literal) => `"${' '.repeat(literal.length - 2)}"`);
}

/** The position of the first `closer` that is outside strings and brackets, or -1. */
export function findCloser(source: string, from: number, closer: string): number {
  let depth = 0;
  let quote = '';
  for (let at = from; at < source.length; at++) {
    const char = source[at] as string;
    if (quote) {
      if (char === '\\') at++;
      else if (char === quote) quote = '';
    } else if (depth === 0 && source.startsWith(closer, at)) return at;
    else if (char === '"' || char === "'") quote = char;
    else if ('([{'.includes(char)) depth++;
    else if (')]}'.includes(char)) depth--;
  }
  return -1;
}

function readTag(source: string, start: number): Token {
  INERT.lastIndex = start;
  const inert = INERT.exec(source)?.[0];
  if (inert) return { type: 'inert', source: inert };
  const isExpression = source[start + 1] === '{';
  const end = findCloser(source, start + 2, isExpression ? '}}' : '%}');
  // An unclosed tag is left for MiniJinja to describe.
  if (end < 0) return { type: 'inert', source: source.slice(start) };
  const tag = source.slice(start, end + 2);
  const [, open = '', code = '', close = ''] = /^(..[-+]?)(.*?)([-+]?..)$/s.exec(tag) ?? [];
  return { type: isExpression ? 'expression' : 'statement', source: tag, code: code.trim(), open, close };
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; ) {
    TAG_START.lastIndex = at;
    const start = TAG_START.exec(source)?.index ?? source.length;
    const token: Token = start > at ? { type: 'text', source: source.slice(at, start) } : readTag(source, start);
    tokens.push(token);
    at += token.source.length;
  }
  return tokens;
}

export function filtersIn(code: string): string[] {
  return [...maskStrings(code).matchAll(/\|\s*(\w+)/g)].map((match) => match[1] as string);
}

export const envNamesIn = memoized((code): readonly string[] =>
  [...code.matchAll(/\benv_var\(\s*["']([^"']+)["']/g)].map((match) => match[1] as string),
);

/** An expression that needs no template engine: a variable or an environment variable, through filters with literal arguments. */
export interface PlainExpression {
  path?: string[];
  env?: string;
  /** What a `default` before the other filters gives. */
  fallback?: string | number;
  filters: { name: string; args: string[] }[];
}

/** A string with no escapes, which reads the same here as in MiniJinja. */
const SIMPLE = String.raw`(?:"[^"\\]*"|'[^'\\]*')`;
const PATH = String.raw`[A-Za-z_]\w*(?:\.\w+|\[${SIMPLE}\])*`;
const FILTER = String.raw`\s*\|\s*(\w+)(?:\((${SIMPLE}(?:,\s*${SIMPLE})*)\))?`;
const ENV = String.raw`env_var\(\s*["'](\w+)["']\s*\)`;
const DEFAULT = String.raw`\s*\|\s*default\((${SIMPLE}|0|[1-9]\d{0,14})\)`;
const PLAIN = new RegExp(`^(?:${ENV}|(${PATH}))(?:${DEFAULT})?((?:${FILTER})*)$`);
const EACH_FILTER = new RegExp(FILTER, 'g');
const EACH_WORD = new RegExp(String.raw`${SIMPLE}|\w+`, 'g');
const CONSTANTS = /^(?:true|false|none)$/i;

const wordsIn = (code: string): string[] =>
  (code.match(EACH_WORD) ?? []).map((word) => (/^["']/.test(word) ? word.slice(1, -1) : word));

export function parsePlain(code: string): PlainExpression | undefined {
  const [matched, env, path, fallback, piped] = PLAIN.exec(code) ?? [];
  if (!matched || (path && CONSTANTS.test(path))) return undefined;
  const filters = piped ? [...piped.matchAll(EACH_FILTER)] : [];
  return {
    env,
    fallback: fallback && (/^\d/.test(fallback) ? Number(fallback) : fallback.slice(1, -1)),
    path: path === undefined ? undefined : wordsIn(path),
    filters: filters.map(([, name = '', args = '']) => ({ name, args: wordsIn(args) })),
  };
}
