import { Parser } from 'htmlparser2';
import { parseExactJson } from '../../core/json.js';
import { findCloser } from '../template/syntax.js';

export interface PageScript {
  attributes: Record<string, string>;
  code: string;
}

const MAX_TRIES = 200;

export function scriptsIn(html: string): PageScript[] {
  const scripts: PageScript[] = [];
  let open: PageScript | undefined;
  new Parser({
    onopentag(name, attributes) {
      open = name === 'script' ? { attributes, code: '' } : undefined;
      if (open) scripts.push(open);
    },
    ontext(text) {
      if (open) open.code += text;
    },
    onclosetag() {
      open = undefined;
    },
  }).end(html);
  return scripts;
}

export function markedScripts(html: string, marker: string, minLength: number): PageScript[] {
  const isMarked = ({ attributes, code }: PageScript): boolean =>
    code.includes(marker) || Object.entries(attributes).some(([name, value]) => `${name}="${value}"`.includes(marker));
  return scriptsIn(html).filter((script) => script.code.length >= minLength && isMarked(script));
}

export function jsonOrUndefined(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return undefined;
  }
}

/** The text of a JavaScript string literal, without its quotes, decoded. */
function unescaped(literal: string): string | undefined {
  const asJson = literal.replace(/\\(?:x([\da-f]{2})|.)|"/gis, (found, hex?: string) => {
    if (hex) return `\\u00${hex}`;
    return found === '"' ? '\\"' : found === "\\'" ? "'" : found;
  });
  return jsonOrUndefined(`"${asJson}"`) as string | undefined;
}

/** The JSON values in a script's code, outermost first: literals, and the arguments of `JSON.parse`. */
function* jsonValuesIn(code: string): Generator<{ value: unknown; start: number; end: number }> {
  const starts = /JSON\.parse\(\s*(["'])|\{\s*"|\[\s*[[{"]/g;
  for (let tries = 0, start = starts.exec(code); start && tries < MAX_TRIES; start = starts.exec(code)) {
    const quote = start[1];
    const end = quote
      ? findCloser(code, starts.lastIndex - 1, ')')
      : findCloser(code, start.index + 1, start[0][0] === '{' ? '}' : ']') + 1;
    const text = quote
      ? unescaped(code.slice(starts.lastIndex, code.lastIndexOf(quote, end)))
      : code.slice(start.index, end);
    const value = end > 0 && text ? jsonOrUndefined(text) : undefined;
    if (value === undefined) tries++;
    else yield { value, start: start.index, end };
    starts.lastIndex = value === undefined ? start.index + 1 : end;
  }
}

/** Whether a brace that `code` opens is still open at its end. */
const leavesOpen = (code: string): boolean => code.split('{').length > code.split('}').length;

/** The JSON value that holds the marker, else the first one after it that is not a part of something else. */
export function findScriptJson(html: string, marker: string, minLength: number): unknown {
  for (const { code } of markedScripts(html, marker, minLength)) {
    const whole = jsonOrUndefined(code);
    if (typeof whole === 'object' && whole !== null) return whole;
    const firstAt = code.indexOf(marker);
    let tries = 0;
    for (const { value, start, end } of jsonValuesIn(code)) {
      if (end <= firstAt) continue;
      if (firstAt < 0 || !leavesOpen(code.slice(code.lastIndexOf(marker, end - 1), start))) return value;
      if (++tries === MAX_TRIES) break;
    }
  }
  return undefined;
}
