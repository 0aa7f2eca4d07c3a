// Cuts a document into the units that are ranked: about a paragraph each, under its headings.
import type { Block } from './block.js';
import type { Document } from './document.js';
import { markdownRow, markdownTable, struckText } from './markdown.js';
import { linesOf, sentencesOf } from './sentences.js';

const MAX_PASSAGE_CHARS = 1500;
export const MAX_PATH_CHARS = 90;
/** A block shorter than this that is no sentence, such as a label or a price, stays with its neighbours. */
const FRAGMENT_CHARS = 60;
const MAX_JOINED_CHARS = 500;

export interface Unit {
  path: string;
  isMain: boolean;
  /** Sentences, rows or lines of code. */
  pieces: string[];
  /** What stands before and after any choice of its pieces, such as a table's header. */
  opening: string;
  closing: string;
}

function piecesOf(block: Block, max: number): Pick<Unit, 'pieces' | 'opening' | 'closing'> {
  const [header, ...rows] = block.rows ?? [];
  if (header) {
    const opening = `${markdownTable([header])}\n`;
    if (opening.length < max)
      return { opening, closing: '', pieces: linesOf(`${rows.map(markdownRow).join('\n')}\n`, max) };
  }
  if (block.kind === 'code') return { opening: '```\n', closing: '\n```', pieces: linesOf(block.text, max) };
  const whole = `${block.prefix ?? ''}${struckText(block)}\n`;
  return { opening: '', closing: '', pieces: header ? linesOf(whole, max) : sentencesOf(whole, max) };
}

const lengthOf = (pieces: readonly string[]): number => pieces.reduce((sum, piece) => sum + piece.length, 0);

const isFragment = ({ text }: Block): boolean => text.length < FRAGMENT_CHARS && !/[.!?。！？]$/.test(text);

function belongTogether(before: Block, block: Block): boolean {
  if (before.kind !== 'paragraph' || block.kind !== 'paragraph') return false;
  return before.text.endsWith(':') || isFragment(before) || isFragment(block) || Boolean(before.indent && block.indent);
}

export function unitsOf({ blocks, main }: Document, maxPieceChars: number): Unit[] {
  const inMain = new Set(main);
  const units: Unit[] = [];
  let headings: Block[] = [];
  for (const [index, block] of blocks.entries()) {
    const { level, page } = block;
    if (level) headings = [...headings.filter((above) => (above.level ?? 0) < level), block];
    // A heading is found through the text under it, unless there is none.
    if (level && (blocks[index + 1]?.level ?? Number.POSITIVE_INFINITY) > level && index + 1 < blocks.length) continue;
    const whole = [page && `p. ${page}`, ...headings.map(({ text }) => text.replaceAll('\n', ' '))]
      .filter(Boolean)
      .join(' > ');
    const path = whole.length > MAX_PATH_CHARS ? `…${whole.slice(1 - MAX_PATH_CHARS)}` : whole;
    const { pieces, ...frame } = piecesOf(block, maxPieceChars);
    const isMain = inMain.has(block);
    const last = units.at(-1);
    const joins =
      last?.path === path &&
      last.isMain === isMain &&
      belongTogether(blocks[index - 1] as Block, block) &&
      lengthOf(last.pieces) + block.text.length <= MAX_JOINED_CHARS;
    let room = joins ? MAX_PASSAGE_CHARS : 0;
    for (const piece of pieces) {
      if (piece.length > room) {
        units.push({ path, isMain, pieces: [], ...frame });
        room = MAX_PASSAGE_CHARS - frame.opening.length - frame.closing.length;
      }
      units.at(-1)?.pieces.push(piece);
      room -= piece.length;
    }
  }
  return units;
}
