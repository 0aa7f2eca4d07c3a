import { basename } from 'node:path';
import { ConfigMistake } from '../../core/errors.js';
import { objectSchema } from '../../core/tool.js';
import { speechSettings, VOICE_PATTERN } from '../../engines/audio/settings.js';
import type { Speech } from '../../engines/audio/speech.js';
import { defineKind } from '../kind.js';
import { OUTPUT_ALIASES, OUTPUT_ARGUMENTS, SOUND_TIMEOUT_SECS, savedSound } from './output.js';

export const tts = defineKind({
  summary: 'Turns text into speech: offline with espeak-ng or Piper, or by an OpenAI-compatible server or ElevenLabs.',
  config: speechSettings,
  create(config, { runtime, resolve }) {
    const { provider, model, base_url, command } = config;
    if (provider === 'piper' && !model)
      throw new ConfigMistake(['model'], 'Piper needs a voice file.', 'Add `model: path/to/voice.onnx`.');
    if (provider === 'openai-compatible' && !base_url)
      throw new ConfigMistake(
        ['base_url'],
        "This provider needs its server's address.",
        'Add one, such as `base_url: http://localhost:8880/v1`.',
      );
    const settings = {
      ...config,
      model: provider === 'piper' && model ? resolve(model) : model,
      command: command && basename(command) !== command ? resolve(command) : command,
    };
    const voices =
      provider === 'espeak-ng' ? { description: 'A language, such as en-us or de; add +f3 for a female voice.' } : {};
    return {
      description: 'Speaks text into an audio file.',
      inputSchema: objectSchema(
        {
          text: { type: 'string', minLength: 1, maxLength: 100_000 },
          voice: { type: 'string', pattern: VOICE_PATTERN.source, ...voices },
          speed: { type: 'number', minimum: 0.5, maximum: 2 },
          ...OUTPUT_ARGUMENTS,
        },
        ['text'],
      ),
      argumentAliases: OUTPUT_ALIASES,
      effect: 'write',
      openWorld: provider !== 'espeak-ng' && provider !== 'piper',
      timeoutSecs: SOUND_TIMEOUT_SECS,
      async run(args, context) {
        const { speak } = await import('../../engines/audio/speech.js');
        const { text, voice = settings.voice, speed = settings.speed } = args as Partial<Speech>;
        const speech = { ...settings, text: String(text), voice, speed };
        return savedSound(args, { runtime, context, fallback: { name: 'speech', format: 'wav' } }, (output) =>
          speak(speech, output, runtime, context),
        );
      },
    };
  },
});
