import { rm } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { ToolError } from '../../core/errors.js';
import type { Arguments, JsonSchema, ToolContext, ToolOutput } from '../../core/tool.js';
import { AUDIO_FORMATS, type AudioFormat } from '../../engines/audio/formats.js';
import { fileBlock } from '../../engines/files/file-block.js';
import { scratch } from '../../engines/files/scratch.js';
import { countFolder, fits, overQuota } from '../../engines/files/tally.js';
import type { Runtime } from '../../engines/runtime.js';

/** Long sound takes minutes. An MCP client that cannot wait gets a handle. */
export const SOUND_TIMEOUT_SECS = 600;

export const OUTPUT_ARGUMENTS: Record<string, JsonSchema> = {
  output: { type: 'string', description: 'A name for the new file.' },
  format: { type: 'string', enum: AUDIO_FORMATS },
};

export const OUTPUT_ALIASES = { output: ['name', 'filename'] };

interface Destination {
  runtime: Runtime;
  context: ToolContext;
  /** Used where the arguments give no name or no format. */
  fallback: { name: string; format: AudioFormat };
}

/** Has `write` fill a new scratch file, which never replaces another and is removed if that fails or passes the quota. */
export async function savedSound(
  args: Arguments,
  { runtime, context, fallback }: Destination,
  write: (output: { path: string; format: AudioFormat }) => Promise<number>,
): Promise<ToolOutput> {
  const wanted = String(args.output ?? fallback.name);
  const named = AUDIO_FORMATS.find((known) => extname(wanted).toLowerCase() === `.${known}`);
  const format = (args.format as AudioFormat | undefined) ?? named ?? fallback.format;
  if (named && named !== format)
    throw new ToolError(
      'invalid_arguments',
      `output names a ${named} file, but format is ${format}.`,
      'Give only one of them.',
    );
  const path = await runtime.use(scratch).newFile(context.session, named ? wanted : `${wanted}.${format}`);
  try {
    const duration_secs = Number((await write({ path, format })).toFixed(2));
    const quotaMb = runtime.settings.storage.scratch_mb;
    if (!fits(await countFolder(dirname(path)), quotaMb)) throw overQuota(quotaMb);
    const block = await fileBlock(path);
    return {
      content: `Saved ${block.name} (${duration_secs} s).`,
      data: { file: block.name, path, format, duration_secs, size: block.size },
      visual: [block],
    };
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  }
}
