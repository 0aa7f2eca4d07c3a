import * as z from 'zod';
import { serviceUrl } from '../net/settings.js';

/** No path and no flag: a voice's name goes on a command line and into an address. */
export const VOICE_PATTERN = /^\w[\w+(),.-]*$/;

const SPELLINGS = { espeak: 'espeak-ng', openai: 'openai-compatible' } as const;

export const speechSettings = z.strictObject({
  provider: z
    .enum(['espeak-ng', 'piper', 'openai-compatible', 'elevenlabs', 'espeak', 'openai'])
    .default('espeak-ng')
    .transform((name) => (name === 'espeak' || name === 'openai' ? SPELLINGS[name] : name))
    .describe('What speaks. `espeak` and `openai` are short for the two longer names.'),
  voice: z.coerce
    .string()
    .regex(VOICE_PATTERN, 'must be the name or the id of a voice')
    .optional()
    .describe(
      "The default voice: a language such as `en-us` for espeak-ng, a speaker's number for Piper, else the service's name or id.",
    ),
  speed: z.number().min(0.5).max(2).default(1).describe('The default speed.'),
  model: z.string().optional().describe("For Piper, the `.onnx` voice file (required); else the service's model."),
  base_url: serviceUrl.optional().describe('The address of the service. Required for `openai-compatible`.'),
  api_key_env: z
    .string()
    .optional()
    .describe('The variable that holds the key. Default: `ELEVENLABS_API_KEY` for ElevenLabs, else no key.'),
  command: z.string().optional().describe('The espeak-ng or Piper program, if it is not on PATH under that name.'),
  max_chars: z.int().min(100).optional().describe("The most text in one request. Default: the provider's limit."),
});

export type SpeechSettings = z.output<typeof speechSettings>;
