import { head } from '../../core/content.js';
import { codeOf, ToolError } from '../../core/errors.js';
import type { Arguments, JsonSchema, ToolOutput } from '../../core/tool.js';

const WINDOW_CHARS = 8000;
const MAX_WINDOW_CHARS = 16_000;

export const WINDOW_ARGUMENTS: Record<string, JsonSchema> = {
  start_char: { type: 'integer', minimum: 0 },
  max_chars: { type: 'integer', minimum: 1, description: `${WINDOW_CHARS} by default, at most ${MAX_WINDOW_CHARS}.` },
};

/** Keeps a byte order mark, so that an edit does too. */
export const utf8Decoder = (): InstanceType<typeof TextDecoder> =>
  new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

export const isNotText = (error: unknown): boolean => codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA';

/** One window of a text, which says how to get the next. Only the window is held in memory. */
export async function readWindow(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  args: Arguments,
): Promise<ToolOutput> {
  const start = Number(args.start_char ?? 0);
  // Two units hold any character, so a window always moves on.
  const size = Math.max(2, Math.min(Number(args.max_chars ?? WINDOW_CHARS), MAX_WINDOW_CHARS));
  const decoder = utf8Decoder();
  let [kept, total] = ['', 0];
  for await (const chunk of bytes) {
    const part = decoder.decode(chunk, { stream: true });
    if (kept.length <= size) kept += part.slice(Math.max(0, start - total));
    total += part.length;
  }
  decoder.decode();
  if (start > total)
    throw new ToolError('invalid_arguments', `The text has only ${total} characters.`, 'Use a lower start_char.');
  const text = head(kept, size);
  const end = start + text.length;
  const hasMore = end < total;
  const note = hasMore ? `[Characters ${start}-${end} of ${total}. To read on, call again with start_char=${end}]` : '';
  return {
    content: text === '' ? `[No text${total > 0 ? ' after this point' : ': it is empty'}.]` : [text, note],
    data: {
      content: text,
      start_char: start,
      total_chars: total,
      has_more: hasMore,
      next_start_char: hasMore ? end : undefined,
    },
  };
}
