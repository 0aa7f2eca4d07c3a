import { head } from '../../core/content.js';

export const MAX_CHUNK_CHARS = 800;

export interface Chunk {
  /** The Markdown heading under which it starts. */
  heading: string;
  text: string;
}

/** Where a chunk may end, best first: a paragraph, a line, a sentence, a word. */
const BREAKS = [/\n\s*\n/g, /\n/g, /[.!?]\s|[。！？]/g, /\s/g];
const FENCE_OR_HEADING = /^(?:```.*|#{1,6} +(\S.*))/gm;

function firstPiece(text: string): string {
  const start = head(text, MAX_CHUNK_CHARS);
  if (start.length === text.length) return start;
  for (const pattern of BREAKS) {
    const last = [...start.matchAll(pattern)].at(-1);
    if (last && last.index > MAX_CHUNK_CHARS / 3) return start.slice(0, last.index + last[0].length);
  }
  return start;
}

/** A heading with nothing under it stays with the section that follows. */
function sectionsOf(text: string): Chunk[] {
  const sections: Chunk[] = [];
  let [start, bodyStart, heading, isInCode] = [0, 0, '', false];
  for (const { 0: line, 1: title, index } of text.matchAll(FENCE_OR_HEADING)) {
    if (title === undefined) isInCode = !isInCode;
    if (title === undefined || isInCode) continue;
    if (text.slice(bodyStart, index).trim() !== '') {
      sections.push({ heading, text: text.slice(start, index) });
      start = index;
    }
    [heading, bodyStart] = [head(title, 200), index + line.length];
  }
  return [...sections, { heading, text: text.slice(start) }];
}

/** Cuts a text into at least one chunk. Joined again, the chunks are the text. */
export function chunksOf(text: string): Chunk[] {
  const chunks: Chunk[] = [];
  for (const { heading, text: section } of sectionsOf(text)) {
    let rest = section;
    do {
      const piece = firstPiece(rest);
      chunks.push({ heading, text: piece });
      rest = rest.slice(piece.length);
    } while (rest !== '');
  }
  return chunks;
}
