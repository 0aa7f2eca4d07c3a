import { type ParseError, parse as parseLeniently, printParseErrorCode } from 'jsonc-parser';
import { clip } from '../../core/content.js';
import { messageOf } from '../../core/errors.js';
import { parseExactJson } from '../../core/json.js';
import { badData } from './fault.js';

const LINE_END = /\r\n|\r|\n/;

const MEND = 'Mend the file: JSON has double quotes, no comments, no comma after the last item and no NaN.';

function syntaxFault(text: string, error: unknown, firstLine: number): Error {
  if (error instanceof RangeError) return badData(`It cannot be read: ${messageOf(error)}.`, 'Flatten the data.');
  // The runtime's own message gives no position for most mistakes.
  const errors: ParseError[] = [];
  parseLeniently(text, errors, { disallowComments: true });
  const { offset = 0, error: code } = errors[0] ?? {};
  const line = firstLine + text.slice(0, offset).split(LINE_END).length - 1;
  const cause = code ? printParseErrorCode(code).replace(/\B(?=[A-Z])/g, ' ') : messageOf(error);
  const near = clip(text.slice(Math.max(0, offset - 15), offset + 30).replace(/\s+/g, ' '), 46);
  return badData(`Line ${line} is not valid JSON: ${cause.toLowerCase()} near ${JSON.stringify(near)}.`, MEND);
}

export function parseJsonAt(text: string, line: number): unknown {
  try {
    return parseExactJson(text);
  } catch (error) {
    throw syntaxFault(text, error, line);
  }
}

/** Whether a file that starts with this line holds one value a line. */
export function isJsonLine(line: string): boolean {
  try {
    return typeof JSON.parse(line) === 'object';
  } catch {
    return false;
  }
}

/** One JSON value or, from one value a line, the list of them: each is often saved under the other's extension. */
export function parseJsonText(text: string, prefersLines: boolean): unknown {
  const lines = text.split(LINE_END).flatMap((line, index) => (line.trim() ? [{ line, number: index + 1 }] : []));
  if (lines.length > 1 && isJsonLine(lines[0]?.line ?? ''))
    return lines.map(({ line, number }) => parseJsonAt(line, number));
  const value = parseJsonAt(text, 1);
  return prefersLines && !Array.isArray(value) ? [value] : value;
}
