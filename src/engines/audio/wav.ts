// Plain WAV files, which speech comes in, are measured and joined here: starting ffmpeg takes longer than speaking a sentence.
import { createReadStream, createWriteStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { pipeline } from 'node:stream/promises';

/** A file of 16-bit PCM in one or two channels. */
export interface Wav {
  path: string;
  rate: number;
  channels: number;
  /** Where the samples start, and their length in bytes. */
  start: number;
  bytes: number;
}

const HEAD_BYTES = 4096;
const PCM = 1;
const SAMPLE_BYTES = 2;

export const secsOf = ({ bytes, rate, channels }: Wav): number => bytes / (rate * channels * SAMPLE_BYTES);

async function headOf(path: string): Promise<{ head: Buffer; size: number }> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(HEAD_BYTES));
    return { head: buffer.subarray(0, bytesRead), size: (await file.stat()).size };
  } finally {
    await file.close();
  }
}

/** Undefined for any other kind of file, and for one with no samples. */
export async function readWav(path: string): Promise<Wav | undefined> {
  const { head, size } = await headOf(path);
  const tagAt = (at: number): string => head.toString('latin1', at, at + 4);
  if (tagAt(0) !== 'RIFF' || tagAt(8) !== 'WAVE' || tagAt(12) !== 'fmt ' || head.length < 44) return undefined;
  const [channels, rate] = [head.readUInt16LE(22), head.readUInt32LE(24)];
  const isPlain = head.readUInt16LE(20) === PCM && head.readUInt16LE(34) === 8 * SAMPLE_BYTES;
  if (!isPlain || (channels !== 1 && channels !== 2) || rate === 0) return undefined;
  for (let at = 12; at + 8 <= head.length; ) {
    const [start, declared] = [at + 8, head.readUInt32LE(at + 4)];
    if (tagAt(at) === 'data') {
      // A writer that streams cannot know the length, and declares the greatest.
      const present = Math.min(declared, size - start);
      const bytes = present - (present % (channels * SAMPLE_BYTES));
      return bytes > 0 ? { path, rate, channels, start, bytes } : undefined;
    }
    at = start + declared + (declared % 2);
  }
  return undefined;
}

function headerOf({ rate, channels }: Wav, bytes: number): Buffer {
  const header = Buffer.alloc(44);
  header.write('RIFF', 0);
  header.writeUInt32LE(36 + bytes, 4);
  header.write('WAVEfmt ', 8);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(PCM, 20);
  header.writeUInt16LE(channels, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels * SAMPLE_BYTES, 28);
  header.writeUInt16LE(channels * SAMPLE_BYTES, 32);
  header.writeUInt16LE(8 * SAMPLE_BYTES, 34);
  header.write('data', 36);
  header.writeUInt32LE(bytes, 40);
  return header;
}

/** Writes files of one rate and one number of channels end to end. */
export function joinWavs(parts: readonly [Wav, ...Wav[]], output: string): Promise<void> {
  return pipeline(async function* () {
    yield headerOf(
      parts[0],
      parts.reduce((sum, { bytes }) => sum + bytes, 0),
    );
    for (const { path, start, bytes } of parts) yield* createReadStream(path, { start, end: start + bytes - 1 });
  }, createWriteStream(output));
}
