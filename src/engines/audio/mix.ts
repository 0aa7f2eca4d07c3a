import { basename } from 'node:path';
import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { Cancellation } from '../../core/tool.js';
import { type ProgramResult, runProgram } from '../process/run.js';
import { type AudioFormat, ENCODINGS, MAX_AUDIO_SECS } from './formats.js';
import { soundProgram } from './programs.js';
import { joinWavs, readWav, secsOf, type Wav } from './wav.js';

/** A factor of loudness, and fades in seconds. */
export interface Shape {
  volume?: number;
  fade_in?: number;
  fade_out?: number;
}

export interface Clip extends Shape {
  path: string;
}

export interface Mix extends Shape {
  sequence: (Clip | { silence: number })[];
  /** Lies under the whole sequence. */
  background?: Clip & { loop?: boolean };
}

interface Measured {
  secs: number;
  rate: number;
  isMono: boolean;
  wav?: Wav;
}

const MEASURING_RATE = 48_000;
const MEASURED_AT_ONCE = 4;
/** A WAV file's header cannot state more. */
const MAX_WAV_BYTES = 2 ** 32 - 100;

/** A playlist under an audio file's name would have ffmpeg open other files and addresses. */
const inputOf = (path: string): string[] => [
  '-protocol_whitelist',
  'file',
  '-format_whitelist',
  'wav,mp3,ogg,flac,aac,mov,matroska,aiff',
  '-i',
  `file:${path}`,
];

const ffmpeg = (args: string[], call: Cancellation): Promise<ProgramResult> =>
  runProgram(soundProgram('ffmpeg'), ['-hide_banner', '-nostdin', '-nostats', ...args], call);

/** Any file but a plain WAV is decoded and its samples counted, since the length in its header is often a guess. */
async function measure(path: string, call: Cancellation): Promise<Measured> {
  const wav = await readWav(path);
  if (wav) return { secs: secsOf(wav), rate: wav.rate, isMono: wav.channels === 1, wav };
  const filter = `aformat=sample_rates=${MEASURING_RATE}:channel_layouts=mono,volumedetect`;
  const { exitCode, stderr } = await ffmpeg(
    [...inputOf(path), '-map', '0:a:0', '-af', filter, '-t', `${MAX_AUDIO_SECS + 1}`, '-f', 'null', '-'],
    call,
  );
  const samples = Number([...stderr.text.matchAll(/n_samples: (\d+)/g)].at(-1)?.[1]);
  const [, rate, layout] = /^ {2,4}Stream #0:.*Audio: .*?, (\d+) Hz, ([^,\n]+)/m.exec(stderr.text) ?? [];
  if (exitCode !== 0 || !rate || !(samples > 0))
    throw new ToolError(
      'not_audio',
      `${basename(path)} holds no sound that can be read.`,
      'Use a WAV, MP3, Ogg, FLAC, M4A, AAC, WebM or AIFF file.',
    );
  return { secs: samples / MEASURING_RATE, rate: Number(rate), isMono: layout === 'mono' || layout === '1 channels' };
}

async function measureAll(paths: ReadonlySet<string>, call: Cancellation): Promise<Map<string, Measured>> {
  const byPath = new Map<string, Measured>();
  const left = paths.values();
  const measureRest = async (): Promise<void> => {
    for (const path of left) byPath.set(path, await measure(path, call));
  };
  await Promise.all(Array.from({ length: MEASURED_AT_ONCE }, measureRest));
  return byPath;
}

/** The files, if the mix is nothing but plain WAV files of one kind, end to end. */
function plainJoinOf(mix: Mix, measured: readonly Measured[]): [Wav, ...Wav[]] | undefined {
  const isShaped = ({ volume = 1, fade_in, fade_out }: Shape): boolean => Boolean(volume !== 1 || fade_in || fade_out);
  if (mix.background || isShaped(mix) || mix.sequence.some((part) => !('path' in part) || isShaped(part)))
    return undefined;
  const first = measured[0]?.wav;
  const alike = measured.flatMap(({ wav }) =>
    wav && wav.rate === first?.rate && wav.channels === first.channels ? wav : [],
  );
  const fits = alike.reduce((sum, { bytes }) => sum + bytes, 0) <= MAX_WAV_BYTES;
  return first && fits && alike.length === measured.length ? [first, ...alike.slice(1)] : undefined;
}

/** ffmpeg reads no exponent in a duration. */
const decimal = (value: number): string => value.toFixed(6);

function shaping({ volume = 1, fade_in = 0, fade_out = 0 }: Shape, secs: number): string[] {
  const out = Math.min(fade_out, secs);
  return [
    `volume=${decimal(volume)}`,
    ...(fade_in > 0 ? [`afade=t=in:d=${decimal(fade_in)}`] : []),
    ...(out > 0 ? [`afade=t=out:st=${decimal(secs - out)}:d=${decimal(out)}`] : []),
  ];
}

function graphOf(
  { sequence, background, ...whole }: Mix,
  clips: readonly Clip[],
  measured: readonly Measured[],
  secs: number,
): string {
  const rate = measured.length > 0 ? Math.max(...measured.map((input) => input.rate)) : MEASURING_RATE;
  const layout = measured.every(({ isMono }) => isMono) ? 'mono' : 'stereo';
  const uniform = `aformat=sample_fmts=fltp:sample_rates=${rate}:channel_layouts=${layout}`;
  const chainOf = (source: Clip, cutTo?: number): string => {
    const index = clips.indexOf(source);
    const own = measured[index] as Measured;
    // ffmpeg's own way from mono to stereo is 3 dB quieter.
    const widening = own.isMono && layout === 'stereo' ? ['pan=stereo|c0=c0|c1=c0'] : [];
    const length = cutTo ?? own.secs;
    return `[${index}:a:0]${[...widening, uniform, 'asetpts=N/SR/TB', `atrim=end=${decimal(length)}`, ...shaping(source, length)].join(',')}`;
  };
  const parts = sequence.map((part) =>
    'path' in part ? chainOf(part) : `anullsrc=r=${rate}:cl=${layout},atrim=end=${decimal(part.silence)},${uniform}`,
  );
  const joined = `${parts.map((_part, index) => `[s${index}]`).join('')}concat=n=${parts.length}:v=0:a=1`;
  const backgroundSecs = background?.loop === false ? Math.min(secs, measured.at(-1)?.secs ?? secs) : secs;
  const mixed = background
    ? `${chainOf(background, backgroundSecs)}[under];${joined}[over];[over][under]amix=duration=first:normalize=0`
    : joined;
  const mayClip = background || [whole, ...clips].some(({ volume = 1 }) => volume > 1);
  const finish = [mixed, ...shaping(whole, secs), ...(mayClip ? ['alimiter=limit=0.98:level=false'] : [])].join(',');
  return [...parts.map((chain, index) => `${chain}[s${index}]`), finish].join(';');
}

/** Writes a mix to `output`, and returns its length in seconds. */
export async function renderMix(
  mix: Mix,
  output: { path: string; format: AudioFormat },
  call: Cancellation,
): Promise<number> {
  const clips = [...mix.sequence.filter((part) => 'path' in part), ...(mix.background ? [mix.background] : [])];
  const byPath = await measureAll(new Set(clips.map(({ path }) => path)), call);
  const measuredOf = ({ path }: Clip): Measured => byPath.get(path) as Measured;
  const secs = mix.sequence.reduce((sum, part) => sum + ('path' in part ? measuredOf(part).secs : part.silence), 0);
  if (secs > MAX_AUDIO_SECS)
    throw new ToolError('too_large', `The sound would last over ${MAX_AUDIO_SECS / 3600} hours.`, 'Make it in parts.');

  const wavs = output.format === 'wav' && plainJoinOf(mix, clips.map(measuredOf));
  if (wavs) {
    await joinWavs(wavs, output.path);
    return secs;
  }

  const isLooped = (source: Clip): boolean => source === mix.background && mix.background.loop !== false;
  const inputs = clips.flatMap((source) => [
    ...(isLooped(source) ? ['-stream_loop', '-1'] : []),
    ...inputOf(source.path),
  ]);
  const graph = graphOf(mix, clips, clips.map(measuredOf), secs);
  const args = [
    '-v',
    'error',
    '-y',
    ...inputs,
    '-filter_complex',
    graph,
    '-vn',
    '-map_metadata',
    '-1',
    ...ENCODINGS[output.format],
    `file:${output.path}`,
  ];
  const { exitCode, stderr } = await ffmpeg(args, call);
  if (exitCode !== 0)
    throw new ToolError(
      'command_failed',
      `ffmpeg failed: ${clip(stderr.text.trim(), 500)}`,
      'Try the wav format. ffmpeg must be 4.4 or later.',
    );
  return secs;
}
