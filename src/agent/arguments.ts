import { clip } from '../core/content.js';
import { messageOf, ToolError } from '../core/errors.js';
import { parseExactJson } from '../core/json.js';
import type { ToolResult } from '../core/result.js';

/** The result of a call that never reached its tool. */
export function failure({ code, message, hint }: ToolError): ToolResult {
  return { success: false, content: `Error: ${message} ${hint}`, error: { code, message, hint } };
}

/** Parses the arguments that a model wrote, with every digit of their numbers. */
export function readArguments(text: string): { args?: unknown; refusal?: ToolResult } {
  try {
    return { args: text.trim() === '' ? {} : parseExactJson(text) };
  } catch (error) {
    const message = `The arguments are not valid JSON (${messageOf(error)}): ${clip(text, 200).toWellFormed()}`;
    return {
      refusal: failure(
        new ToolError('invalid_arguments', message, 'The tool did not run. Call it again with one JSON object.'),
      ),
    };
  }
}
