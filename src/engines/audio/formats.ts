/** ffmpeg's arguments for each format that can be written. */
export const ENCODINGS = {
  mp3: ['-c:a', 'libmp3lame', '-q:a', '4', '-f', 'mp3'],
  wav: ['-c:a', 'pcm_s16le', '-f', 'wav'],
  ogg: ['-c:a', 'libopus', '-f', 'ogg'],
  opus: ['-c:a', 'libopus', '-f', 'ogg'],
  flac: ['-c:a', 'flac', '-sample_fmt', 's16', '-f', 'flac'],
  m4a: ['-c:a', 'aac', '-f', 'ipod'],
};

export type AudioFormat = keyof typeof ENCODINGS;

export const AUDIO_FORMATS = Object.keys(ENCODINGS) as AudioFormat[];

export const MAX_AUDIO_SECS = 4 * 60 * 60;
