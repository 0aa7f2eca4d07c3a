import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { Cancellation, Progress } from '../../core/tool.js';
import { secretFromEnv } from '../environment.js';
import { net } from '../net/net.js';
import { requireOk } from '../net/response.js';
import { runProgram } from '../process/run.js';
import type { Runtime } from '../runtime.js';
import type { AudioFormat } from './formats.js';
import { renderMix } from './mix.js';
import { soundProgram } from './programs.js';
import { splitAtSentences } from './sentences.js';
import type { SpeechSettings } from './settings.js';

export interface Speech extends SpeechSettings {
  text: string;
}

/** One piece of the text, to be spoken into `path`. */
interface Piece extends Speech {
  path: string;
  before?: string;
  after?: string;
  runtime: Runtime;
  call: Cancellation;
}

interface Speaker {
  /** The most characters of one request. */
  maxChars: number;
  speak(piece: Piece): Promise<void>;
}

/** Models write Markdown, whose marks would be read out by name. */
const MARKS = /^(?:#{1,6}| *[*>]) +|\*\*|`/gm;

const ESPEAK_WORDS_A_MINUTE = 175;

async function speakLocally(
  name: 'espeak-ng' | 'piper',
  args: string[],
  { text, command, call }: Piece,
): Promise<void> {
  // Both would read control characters and [[...]] as commands, and older Pipers keep only the last line.
  const input = text
    .replace(MARKS, '')
    .replace(/[.!?…]?\n\s*\n/g, (end) => `${end.trim() || '.'} `)
    .replace(/\p{Cc}/gu, ' ')
    .replace(/\[(?=\[)/g, '[ ');
  const { exitCode, stderr } = await runProgram(soundProgram(name, command), args, call, { input: `${input}\n` });
  if (exitCode !== 0)
    throw new ToolError(
      'command_failed',
      `${name} failed: ${clip(stderr.text.trim().split('\n').at(-1) ?? '', 300).replace(/\.?$/, '.')}`,
      name === 'piper'
        ? 'Check the voice file and the speaker.'
        : 'A voice is a language from `espeak-ng --voices`, such as en-us.',
    );
}

async function speakRemotely(
  address: string,
  headers: Record<string, string>,
  body: object,
  { runtime, call, path }: Piece,
): Promise<void> {
  const url = new URL(address);
  const request = {
    url,
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    trustedOrigin: url.origin,
    isWrite: false,
    maxBytes: 128 * 1024 * 1024,
    retry: { retries: 2, backoffMs: 500 },
  };
  const response = await runtime.use(net).request(request, call);
  await requireOk(response);
  await writeFile(path, response.body);
}

const trimmed = (url: string): string => url.replace(/\/+$/, '');

/** An English voice would spell out the letters of another script one by one. Japanese is told from Chinese by its kana. */
const ESPEAK_VOICES: [voice: string, letters: RegExp][] = [
  ['en', /\p{sc=Latin}/gu],
  ['ru', /\p{sc=Cyrillic}/gu],
  ['el', /\p{sc=Greek}/gu],
  ['ar', /\p{sc=Arabic}/gu],
  ['he', /\p{sc=Hebrew}/gu],
  ['hi', /\p{sc=Devanagari}/gu],
  ['ko', /\p{sc=Hangul}/gu],
  ['cmn', /\p{sc=Han}/gu],
  ['ja', /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu],
];

function espeakVoiceFor(text: string): string {
  const counts = ESPEAK_VOICES.map(([, letters]) => text.match(letters)?.length ?? 0);
  return ESPEAK_VOICES[counts.indexOf(Math.max(...counts))]?.[0] ?? 'en';
}

const SPEAKERS: Record<Speech['provider'], Speaker> = {
  'espeak-ng': {
    maxChars: 5000,
    speak(piece) {
      const { voice = espeakVoiceFor(piece.text), speed, path } = piece;
      return speakLocally(
        'espeak-ng',
        ['--stdin', '-b', '1', '-v', voice, '-s', `${Math.round(ESPEAK_WORDS_A_MINUTE * speed)}`, '-w', path],
        piece,
      );
    },
  },
  piper: {
    maxChars: 5000,
    speak(piece) {
      const { model = '', voice, speed, path } = piece;
      return speakLocally(
        'piper',
        [
          '--model',
          model,
          '--output_file',
          path,
          '--length_scale',
          `${1 / speed}`,
          ...(voice ? ['--speaker', voice] : []),
        ],
        piece,
      );
    },
  },
  'openai-compatible': {
    maxChars: 4096,
    speak(piece) {
      const { base_url = '', api_key_env, model = 'tts-1', voice = 'alloy', speed, text, runtime } = piece;
      const headers: Record<string, string> = api_key_env
        ? { authorization: `Bearer ${secretFromEnv(api_key_env, runtime.secrets)}` }
        : {};
      return speakRemotely(
        `${trimmed(base_url)}/audio/speech`,
        headers,
        { model, voice, input: text, response_format: 'wav', speed },
        piece,
      );
    },
  },
  elevenlabs: {
    maxChars: 5000,
    speak(piece) {
      const {
        base_url = 'https://api.elevenlabs.io',
        api_key_env = 'ELEVENLABS_API_KEY',
        model = 'eleven_multilingual_v2',
        voice,
        speed,
      } = piece;
      if (!voice)
        throw new ToolError(
          'invalid_arguments',
          'ElevenLabs has no default voice.',
          "Give a voice id, or have the operator set `voice` in the tool's config.",
        );
      // The text around a piece keeps the intonation even across the joins. The v3 model refuses it.
      const neighbours = model === 'eleven_v3' ? {} : { previous_text: piece.before, next_text: piece.after };
      const body = {
        text: piece.text,
        model_id: model,
        ...neighbours,
        ...(speed !== 1 && { voice_settings: { speed } }),
      };
      const address = `${trimmed(base_url).replace(/\/v1$/, '')}/v1/text-to-speech/${encodeURIComponent(voice)}?output_format=mp3_44100_128`;
      return speakRemotely(address, { 'xi-api-key': secretFromEnv(api_key_env, piece.runtime.secrets) }, body, piece);
    },
  },
};

/** Speaks text of any length into one file, and returns its length in seconds. */
export async function speak(
  speech: Speech,
  output: { path: string; format: AudioFormat },
  runtime: Runtime,
  call: Cancellation & { progress(update: Progress): void },
): Promise<number> {
  // Before any slow or paid work is done. Only what espeak-ng writes is sure to need no converting.
  if (speech.provider !== 'espeak-ng' || output.format !== 'wav') soundProgram('ffmpeg');
  const speaker = SPEAKERS[speech.provider];
  const texts = splitAtSentences(speech.text, speech.max_chars ?? speaker.maxChars);
  if (!/[\p{L}\p{N}]/u.test(speech.text))
    throw new ToolError('invalid_arguments', 'The text has nothing to speak.', 'Give words.');
  const folder = await mkdtemp(join(tmpdir(), 'toolrig-speech-'));
  try {
    const sequence = texts.map((_text, index) => ({ path: join(folder, `${speech.provider}-reply-${index + 1}`) }));
    for (const [index, text] of texts.entries()) {
      if (texts.length > 1)
        call.progress({
          message: `Speaking part ${index + 1} of ${texts.length}`,
          progress: index,
          total: texts.length,
        });
      await speaker.speak({
        ...speech,
        text,
        path: sequence[index]?.path ?? '',
        before: texts[index - 1],
        after: texts[index + 1],
        runtime,
        call,
      });
    }
    return await renderMix({ sequence }, output, call);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
