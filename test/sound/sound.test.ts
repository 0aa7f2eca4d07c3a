import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { splitAtSentences } from '../../src/engines/audio/sentences.js';
import type { ToolResult } from '../../src/index.js';
import { configFile, folderWith } from '../support/files.js';
import { lacks } from '../support/programs.js';
import { openKit, runCli } from '../support/toolrig.js';
import { startUpstream } from '../support/upstream.js';

const RATE = 8000;
const ffmpeg = (...args: string[]) => execFileSync('ffmpeg', ['-v', 'error', ...args], { maxBuffer: 2 ** 28 });

/** A sine whose peak is half of full scale. */
const tone = (secs: number, format = 'wav', channels = 1) =>
  ffmpeg(
    '-f',
    'lavfi',
    '-i',
    `aevalsrc=${Array(channels).fill('0.5*sin(2*PI*440*t)').join('|')}:d=${secs}:s=${channels * 22_050}`,
    '-f',
    format,
    '-',
  );

function listen({ data, content }: ToolResult) {
  expect(content).toMatch(/^Saved/);
  const { path, duration_secs } = data as { path: string; duration_secs: number };
  const samples = new Int16Array(
    new Uint8Array(ffmpeg('-i', path, '-af', 'pan=mono|c0=c0', '-ar', `${RATE}`, '-f', 's16le', '-')).buffer,
  );
  expect(duration_secs).toBeCloseTo(samples.length / RATE, 1);
  const peak = (from: number, to: number) =>
    samples.subarray(from * RATE, to * RATE).reduce((most, sample) => Math.max(most, Math.abs(sample)), 0) / 32_768;
  return { path, secs: samples.length / RATE, peak };
}

test('text is split at sentences, within the limit, and loses nothing', () => {
  expect(splitAtSentences('One two. Three four\nfive! Шесть.', 20)).toEqual(['One two.', 'Three four five!', 'Шесть.']);
  const text = fc
    .array(fc.constantFrom('word', ' ', '. ', '\n', '😀', '。', 'Да'), { maxLength: 200, size: 'max' })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(text, fc.integer({ min: 2, max: 60 }), (whole, max) => {
      const pieces = splitAtSentences(whole, max);
      expect(pieces.join('').replace(/\s/g, '')).toBe(whole.replace(/\s/g, ''));
      expect(pieces.every((piece) => piece.length <= max && piece.isWellFormed())).toBe(true);
    }),
  );
});

test('doctor and the tools say how to install what is missing', async () => {
  const options = { env: { PATH: folderWith() } };
  const config = configFile('tools: [tts]');
  const [doctor, call] = await Promise.all([
    runCli(['doctor', '-c', config], options),
    runCli(['call', '-c', config, 'tts', 'text=Hi', 'format=mp3'], options),
  ]);
  expect(doctor.stdout).toMatch(/missing +espeak-ng:.*apt-get install espeak-ng/);
  expect(call).toMatchObject({ status: 1, stdout: expect.stringContaining('apt-get install ffmpeg') });
});

describe.skipIf(lacks('ffmpeg'))('audio_mixer', () => {
  async function openMixer() {
    const files = {
      'sounds/one.wav': tone(1),
      'sounds/wide.flac': tone(0.5, 'flac', 2),
      'private.wav': tone(1),
      'sounds/list.wav': "ffconcat version 1.0\nfile 'one.wav'\n",
    };
    const config = configFile('tools: [{ name: audio_mixer, config: { roots: [sounds] } }]', files);
    const kit = await openKit(config);
    return { folder: dirname(config), mix: (args: object) => kit.call('audio_mixer', args) };
  }

  test('joins files of different kinds and silences, each at its volume', async () => {
    const { mix } = await openMixer();
    const { secs, peak } = listen(
      await mix({
        segments: [{ file: 'one.wav' }, { silence: 1.5 }, { file: 'wide.flac', volume: 0.5 }],
        output: 'a.wav',
      }),
    );
    expect([secs, peak(0.1, 0.9), peak(1.1, 2.4), peak(2.6, 2.9)]).toEqual(
      [3, 0.5, 0, 0.25].map((value) => expect.closeTo(value, 1.7)),
    );
  });

  test('joins plain WAV files sample for sample, whatever their headers claim', async () => {
    const { mix, folder } = await openMixer();
    const samplesOf = (path: string) => ffmpeg('-i', path, '-f', 's16le', '-');
    const [streamed, tagged, cut] = ['one', 'tagged', 'cut'].map((name) => join(folder, `sounds/${name}.wav`)) as [
      string,
      string,
      string,
    ];
    ffmpeg('-i', streamed, '-metadata', 'title=odd', tagged);
    appendFileSync(tagged, 'id3 \x04\0\0\0tail');
    writeFileSync(cut, readFileSync(tagged).subarray(0, 10_001));
    const { path } = listen(await mix({ segments: [streamed, tagged, cut].map((file) => ({ file })), format: 'wav' }));
    expect(samplesOf(path).equals(Buffer.concat([streamed, tagged, cut].map(samplesOf)))).toBe(true);
  });

  test('loops a background to the end without lowering the voice', async () => {
    const { mix } = await openMixer();
    const segments = [{ silence: 3 }, { file: 'one.wav' }];
    const looped = listen(await mix({ segments, background: { file: 'wide.flac', volume: 0.1 }, format: 'flac' }));
    expect([looped.secs, looped.peak(2.6, 2.9)]).toEqual([expect.closeTo(4, 1.5), expect.closeTo(0.05, 2)]);
    expect(looped.peak(3.1, 3.9)).toBeGreaterThan(0.44);
    expect(
      listen(await mix({ segments, background: { file: 'wide.flac', loop: false }, format: 'wav' })).peak(1, 2.9),
    ).toBe(0);
  });

  test.each(['mp3', 'ogg', 'm4a'])('fades the whole in and out, as %s', async (format) => {
    const { mix } = await openMixer();
    const { peak } = listen(
      await mix({ segments: Array(3).fill({ file: 'one.wav' }), fade_in: 1, fade_out: 1, format }),
    );
    expect([peak(0, 0.2), peak(1.3, 1.7), peak(2.8, 3)]).toEqual(
      [0.1, 0.5, 0.1].map((value) => expect.closeTo(value, 1)),
    );
  });

  test('keeps no file that passes the scratch quota', async () => {
    const kit = await openKit({ tools: ['audio_mixer'], storage: { scratch_mb: 0.5 } });
    const silence = (secs: number) => kit.call('audio_mixer', { segments: [{ silence: secs }], format: 'wav' });
    expect((await silence(60)).error?.code).toBe('quota_exceeded');
    expect(readdirSync(dirname(listen(await silence(1)).path))).toEqual(['mix.wav']);
  });

  test('reads only sound inside its roots, and leaves no file behind on failure', async () => {
    const { mix, folder } = await openMixer();
    symlinkSync(join(folder, 'private.wav'), join(folder, 'sounds/link.wav'));
    const codeFor = async (segment: object) => (await mix({ segments: [segment, { silence: 1 }] })).error?.code;
    const segments = [
      { file: '../private.wav' },
      { file: 'link.wav' },
      { file: 'list.wav' },
      { file: 'none.wav' },
      {},
      { silence: 14_400 },
    ];
    expect(await Promise.all(segments.map(codeFor))).toEqual([
      'path_refused',
      'path_refused',
      'not_audio',
      'not_found',
      'invalid_arguments',
      'too_large',
    ]);
    const { path } = listen(await mix({ segments: [{ silence: 1 }] }));
    await mix({ segments: [{ file: 'mix.mp3' }], output: '../mix.mp3' });
    expect(readdirSync(dirname(path)).sort()).toEqual(['mix-2.mp3', 'mix.mp3']);
  });
});

describe.skipIf(lacks('ffmpeg', 'espeak-ng'))('tts', () => {
  const speaker = async (config: object = {}) => {
    const kit = await openKit({ tools: [{ name: 'tts', config }] });
    return (args: object) => kit.call('tts', args);
  };
  const LONG = 'This sentence is exactly as long as the others. '.repeat(200);

  test('speaks offline, at the speed asked for, and takes text as text', async () => {
    const say = await speaker();
    const text = '--help is not a flag here, and nor is this a command.';
    const [normal, slow] = [listen(await say({ text })), listen(await say({ text, speed: 0.5, format: 'mp3' }))];
    expect(normal.peak(0, 2)).toBeGreaterThan(0.2);
    expect(slow.secs / normal.secs).toBeGreaterThan(1.6);
    expect(listen(await say({ text: '# A **bold** `word`' })).secs).toBe(
      listen(await say({ text: 'A bold word' })).secs,
    );
    for (const [voice, words] of Object.entries({ ru: 'Привет, как дела?', cmn: '你好世界' }))
      expect(listen(await say({ text: words })).secs).toBe(listen(await say({ text: words, voice })).secs);
    for (const args of [{ text: ' ... ' }, { text, voice: '../x' }, { text, voice: 'zzqq' }])
      expect((await say(args)).success).toBe(false);
  });

  test('an OpenAI-compatible server gets whole sentences within its limit', async () => {
    const sound = tone(1);
    const server = await startUpstream(() => sound);
    const say = await speaker({
      provider: 'openai-compatible',
      base_url: `${server.origin}/v1`,
      model: 'kokoro',
      voice: 'af_bella',
    });
    expect(listen(await say({ text: LONG })).secs).toBeCloseTo(3, 1);
    const inputs = server.requests.map(({ body }) => JSON.parse(body).input);
    expect([inputs.join(' '), inputs.every((input) => input.length <= 4096 && input.endsWith('.'))]).toEqual([
      LONG.trim(),
      true,
    ]);
    expect(server.requests[0]).toMatchObject({
      path: '/v1/audio/speech',
      body: expect.stringContaining('"model":"kokoro","voice":"af_bella"'),
    });
  });

  test('ElevenLabs gets the key, the voice and the text around each piece; a reply that is no sound fails', async () => {
    vi.stubEnv('ELEVENLABS_API_KEY', 'eleven-key-0123456789');
    const sound = tone(1, 'mp3');
    const server = await startUpstream(({ path }) => (path.endsWith('/abc') ? sound : { detail: 'queued' }));
    const say = await speaker({ provider: 'elevenlabs', base_url: server.origin });
    expect(listen(await say({ text: LONG, voice: 'abc' })).secs).toBeCloseTo(2, 0);
    expect(server.requests[1]).toMatchObject({
      path: '/v1/text-to-speech/abc',
      headers: { 'xi-api-key': 'eleven-key-0123456789' },
      body: expect.stringContaining('previous_text'),
    });
    expect((await say({ text: 'Hi', voice: 'other' })).error?.code).toBe('not_audio');
    expect((await say({ text: 'Hi' })).content).toContain('no default voice');
  });

  test('Piper gets its model and one line on stdin', async () => {
    const script = '#!/bin/sh\ncd "$(dirname "$0")"; echo "$2 $6 $(cat)" > heard; cp tone.wav "$4"\n';
    const config = configFile(
      'tools: [{ name: tts, config: { provider: piper, model: amy.onnx, command: ./piper } }]',
      { piper: script, 'tone.wav': tone(1) },
    );
    const folder = dirname(config);
    execFileSync('chmod', ['+x', join(folder, 'piper')]);
    expect(listen(await (await openKit(config)).call('tts', { text: 'Title\n\nBody', speed: 2 })).secs).toBeCloseTo(
      1,
      1,
    );
    expect(readFileSync(join(folder, 'heard'), 'utf8')).toBe(`${join(folder, 'amy.onnx')} 0.5 Title. Body\n`);
  });
});
