import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod';
import { ToolError } from '../../core/errors.js';
import { type JsonSchema, objectSchema } from '../../core/tool.js';
import { MAX_AUDIO_SECS } from '../../engines/audio/formats.js';
import type { Clip, Mix, Shape } from '../../engines/audio/mix.js';
import { confine } from '../../engines/files/paths.js';
import { scratch } from '../../engines/files/scratch.js';
import { defineKind } from '../kind.js';
import { OUTPUT_ALIASES, OUTPUT_ARGUMENTS, SOUND_TIMEOUT_SECS, savedSound } from './output.js';

interface Part extends Shape {
  file?: string;
  silence?: number;
  loop?: boolean;
}

interface MixerArguments extends Shape {
  segments: Part[];
  background?: Part;
}

const BACKGROUND_VOLUME = 0.25;

const SECONDS = { type: 'number', minimum: 0, maximum: MAX_AUDIO_SECS };
const SHAPE = { volume: { type: 'number', minimum: 0, maximum: 10 }, fade_in: SECONDS, fade_out: SECONDS };
const part = (own: Record<string, JsonSchema>, required?: string[]): JsonSchema => ({
  ...objectSchema({ file: { type: 'string' }, ...own, ...SHAPE }, required),
  additionalProperties: false,
});

const inputSchema = objectSchema(
  {
    segments: {
      type: 'array',
      minItems: 1,
      maxItems: 200,
      items: part({ silence: { ...SECONDS, minimum: 0.001 } }),
      description: 'In order. Each has a file or a silence.',
    },
    background: {
      ...part({ loop: { type: 'boolean' } }, ['file']),
      description: `Loops under the segments, at volume ${BACKGROUND_VOLUME} by default.`,
    },
    ...SHAPE,
    ...OUTPUT_ARGUMENTS,
  },
  ['segments'],
);

/** A relative name is looked for in each root in turn. */
async function clipOf({ file = '', ...shape }: Part, roots: string[]): Promise<Clip> {
  const hint = 'Use a file that tts or this tool has made, or one under the `roots` of its config.';
  for (const root of roots) {
    const path = await confine(resolve(root, file), roots, hint);
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) return { ...shape, path };
  }
  throw new ToolError('not_found', `There is no file ${JSON.stringify(file)}.`, hint);
}

async function mixOf(
  { segments, background, volume, fade_in, fade_out }: MixerArguments,
  roots: string[],
): Promise<Mix> {
  const sequence = segments.map(async (segment, index) => {
    if ((segment.file === undefined) === (segment.silence === undefined))
      throw new ToolError(
        'invalid_arguments',
        `segments.${index} must have either file or silence.`,
        'Give a silence as a segment of its own.',
      );
    return segment.silence === undefined ? clipOf(segment, roots) : { silence: segment.silence };
  });
  return {
    sequence: await Promise.all(sequence),
    background: background && (await clipOf({ volume: BACKGROUND_VOLUME, ...background }, roots)),
    volume,
    fade_in,
    fade_out,
  };
}

export const audioMixer = defineKind({
  summary: 'Joins audio files and silences into one, over a looped background, with volumes and fades.',
  config: z.strictObject({
    roots: z
      .array(z.string())
      .default([])
      .describe("Folders of sound that it may read, beside the session's scratch folder."),
  }),
  create: ({ roots }, host) => ({
    description:
      'Joins audio files and silences into one file. Times are seconds; a volume is a factor, 1 for unchanged.',
    inputSchema,
    argumentAliases: { ...OUTPUT_ALIASES, segments: ['sequence'], file: ['path', 'src'] },
    effect: 'write',
    openWorld: false,
    timeoutSecs: SOUND_TIMEOUT_SECS,
    async run(args, context) {
      const { runtime } = host;
      const { renderMix } = await import('../../engines/audio/mix.js');
      const folders = [await runtime.use(scratch).folderOf(context.session), ...roots.map(host.resolve)];
      const mix = await mixOf(args as unknown as MixerArguments, folders);
      return savedSound(args, { runtime, context, fallback: { name: 'mix', format: 'mp3' } }, (output) =>
        renderMix(mix, output, context),
      );
    },
  }),
});
