import { type Segment, toSegments } from './content.js';
import { messageOf, ToolError } from './errors.js';
import { isRecord, plainJson, stringifyJson, toText } from './json.js';
import type { ToolFailure, ToolResult, VisualBlock } from './result.js';
import type { Secrets } from './secrets.js';
import type { ToolOutput } from './tool.js';

/** Failures that can come after a write has taken effect. A store may fail between a commit and its answer. */
const CUT_SHORT = ['timeout', 'cancelled', 'store_unavailable'];

const OUTPUT_KEYS = ['success', 'content', 'data', 'visual', 'metadata', 'error'];

const describeFailure = ({ message, hint = '' }: ToolFailure): string => `Error: ${message} ${hint}`.trim();

/** What `run` returned. Plain JavaScript may return any value: it is then the `data`, and a failure stays a failure. */
export function outputOf(returned: unknown): ToolOutput {
  if (typeof returned === 'string') return { content: returned };
  if (returned === undefined || returned === null) return {};
  if (!isRecord(returned)) return { data: returned };
  const { success, error, content } = returned;
  if (error ? typeof (error as ToolFailure).code !== 'string' : success === false) {
    const message = error instanceof Error ? error.message : toText(error || content || returned);
    throw new ToolError('tool_failed', message, '', { data: returned });
  }
  const isOutput = content !== undefined || error || Object.keys(returned).every((key) => OUTPUT_KEYS.includes(key));
  return isOutput ? returned : { data: returned };
}

/** @param mayHaveWritten Whether a tool that writes was running when `thrown` came. */
export function outputOfError(thrown: unknown, mayHaveWritten = false): ToolOutput {
  const hint = 'If a repeat fails too, tell the user: the fault is in the tool, not in the call.';
  const error = thrown instanceof ToolError ? thrown : new ToolError('tool_failed', messageOf(thrown), hint);
  const wasCutShort = mayHaveWritten && CUT_SHORT.includes(error.code);
  const failure: ToolFailure = wasCutShort
    ? {
        code: error.code,
        message: `${error.message} Its outcome is unknown.`,
        hint: 'Check whether it took effect before you repeat it.',
      }
    : { code: error.code, message: error.message, hint: error.hint };
  const { detail, data, metadata } = error.extras;
  return { error: failure, content: [describeFailure(failure), ...toSegments(detail)], data, metadata };
}

/** The text for the model, redacted and never empty. */
export function segmentsOf(output: ToolOutput, secrets: Secrets): Segment[] {
  const segments = toSegments(output.content, secrets.redact);
  if (segments.length > 0) return segments;
  if (output.error) return [secrets.redact(describeFailure(output.error))];
  return [output.data === undefined ? 'Done, with no output.' : secrets.redact(stringifyJson(output.data))];
}

/** Bytes are left whole: a short secret turns up in a picture's base64 by chance, and hiding it would break the picture. */
function redactedBlock(block: VisualBlock, secrets: Secrets): VisualBlock {
  const redacted = (value: VisualBlock): VisualBlock => secrets.redactDeep(plainJson(value) as VisualBlock);
  const { data, ...rest } = block;
  return typeof data === 'string' && block.mime_type ? { ...redacted(rest), data } : redacted(block);
}

export function resultOf(output: ToolOutput, content: string, secrets: Secrets): ToolResult {
  const result: ToolResult = { success: !output.error, content };
  if (output.data !== undefined) result.data = secrets.redactDeep(plainJson(output.data));
  if (output.visual?.length) result.visual = output.visual.map((block) => redactedBlock(block, secrets));
  if (output.metadata) result.metadata = secrets.redactDeep(output.metadata);
  if (output.error) result.error = secrets.redactDeep(output.error);
  return result;
}
