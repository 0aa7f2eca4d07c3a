// How much room text takes. Pages import this file too.
import { clip } from '../../core/content.js';

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;

/** Classes of Arial's letters, with their width as a share of the font's size. Any other has that of a digit. */
const WIDTHS: [RegExp, number][] = [
  [/\p{M}/gu, 0],
  [WIDE, 1],
  [/[ijlftrI .,:;'!|()[\]/-]/g, 0.28],
  [/[mwMW%@…жшщюЖШЩЮ]/g, 0.87],
  [/\p{Lu}/gu, 0.7],
];
const DIGIT = 0.556;

/** Text on one line, with nothing in it that a terminal would obey. */
export const oneLine = (text: string): string => text.replace(/[\p{Cc}\s]+/gu, ' ').trim();

/** In terminal cells: Chinese characters and emoji take two. */
export const cellsWide = (text: string): number => text.replace(WIDE, '..').replace(/\p{M}/gu, '').length;

/** Within about a twentieth. */
export function pixelsWide(text: string, size: number): number {
  let width = 0;
  let rest = text;
  for (const [letters, share] of WIDTHS) {
    width += (rest.match(letters)?.length ?? 0) * share;
    rest = rest.replace(letters, '');
  }
  return (width + rest.length * DIGIT) * size;
}

/** Lines of about `pixels`, broken between words where that can be done. The last of `maxLines` shows a cut. */
export function wrapped(text: string, pixels: number, size: number, maxLines: number): string[] {
  const room = Math.floor((pixels * text.length) / (pixelsWide(text, size) || 1)) || 1;
  const lines = text.match(new RegExp(String.raw`\S.{0,${room - 1}}(?!\S)|\S{${room}}`, 'gu')) ?? [];
  if (lines.length <= maxLines) return lines;
  return [...lines.slice(0, maxLines - 1), `${clip(lines[maxLines - 1] ?? '', room).replace(/…$/, '')}…`];
}

/** Long names often differ only at their end, so the cut is in the middle. */
export function shortened(text: string, max: number): string {
  if (text.length <= max) return text;
  const kept = Math.floor(max / 3);
  return clip(text, max - kept) + text.slice(-kept).replace(/^[\udc00-\udfff]/, '');
}
