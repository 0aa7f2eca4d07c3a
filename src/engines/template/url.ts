import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { encodeComponent } from './filters.js';
import type { Piece, RenderedValue, Slot } from './slot.js';
import type { Template } from './template.js';

export interface RenderedUrl {
  text: string;
  /** Whether the operator alone decided the scheme, host and port. */
  isOriginTrusted: boolean;
}

/** Stands for a query value that rendered empty, until its whole pair is removed. */
const EMPTY = '\0';
const PAST_ORIGIN = /^[^/?#]*\/\/[^/?#]*[/?#]/;
const DOT_SEGMENT = /(?:^|[/\\])\.\.?(?:[/\\]|$)/;

const refuse = ({ slot }: RenderedValue, problem: string, hint: string): ToolError =>
  new ToolError('invalid_arguments', `{{ ${slot.code} }} ${problem}.`, hint);

const textOfValue = (value: unknown): string => (Array.isArray(value) ? value.map(toText).join(',') : toText(value));

function encodeForPath(piece: RenderedValue, mayBeAbsent: boolean): string {
  const text = textOfValue(piece.value);
  // An empty id would turn a call on one item into a call on the whole collection.
  const { plain, mayBeEmpty } = piece.slot;
  const isNeeded = !mayBeEmpty && (!mayBeAbsent || (piece.value === '' && plain?.filters.length === 0));
  if (text === '' && isNeeded) throw refuse(piece, 'is empty, and the address needs it', 'Give it a value.');
  if (DOT_SEGMENT.test(text)) throw refuse(piece, 'holds a "." or ".." segment', 'Give the value without it.');
  if (piece.slot.provenance === 'styled') return text;
  if (piece.slot.provenance !== 'argument') return text.split('/').map(encodeComponent).join('/');
  return Array.isArray(piece.value) ? piece.value.map(encodeComponent).join(',') : encodeComponent(text);
}

function encodeForOrigin(piece: RenderedValue, before: string): string {
  const text = toText(piece.value);
  if (before === '' || piece.slot.provenance === 'table') return text;
  if (/^[\p{L}\p{N}_.:-]+$/u.test(text)) return text;
  throw refuse(piece, 'must be a part of a host name', 'Use only letters, digits, dots and hyphens.');
}

/** `https://host{{ rest | path }}` begins the path, whatever the value. */
const beginsPath = ({ provenance, code }: Slot, before: string): boolean =>
  provenance === 'path' && code.endsWith('path') && /\/\/[^/]+$/.test(before);

function refuseJoinedDots(path: string): void {
  if (DOT_SEGMENT.test(path))
    throw new ToolError('invalid_arguments', 'The values form a "." or ".." segment.', 'Give other values.');
}

/** Encodes each value for the part of the URL in which it stands. */
export function renderUrl(pieces: readonly Piece[]): RenderedUrl {
  let text = '';
  let isOriginTrusted = true;
  let hasPathValue = false;
  for (const piece of pieces) {
    if (typeof piece === 'string') text += piece;
    else if (piece.slot.provenance === 'env') text += toText(piece.value);
    else if (/[?#]/.test(text)) text += encodeComponent(textOfValue(piece.value)) || EMPTY;
    else if (PAST_ORIGIN.test(text)) {
      text += encodeForPath(piece, false);
      hasPathValue = true;
    } else if (beginsPath(piece.slot, text)) text += `/${encodeForPath(piece, false).replace(/^\//, '')}`;
    else {
      isOriginTrusted &&= piece.slot.provenance === 'table';
      text += encodeForOrigin(piece, text);
    }
  }
  if (hasPathValue) refuseJoinedDots(text.replace(/[?#].*/s, ''));
  if (text.includes(EMPTY)) {
    text = text
      .replace(/(?<=[?&])[^&=#]*=\0+(?:&|(?=#)|$)/g, '')
      .replaceAll(EMPTY, '')
      .replace(/[?&](?=#|$)/, '');
  }
  return { text: text.trim(), isOriginTrusted };
}

/** One entry of a path list. It is empty, and so left out, where its argument was not given. */
export function renderPath(pieces: readonly Piece[]): string {
  const encode = (piece: Piece): string => {
    if (typeof piece === 'string') return piece;
    return piece.slot.provenance === 'env' ? toText(piece.value) : encodeForPath(piece, true);
  };
  const path = pieces.map(encode).join('');
  refuseJoinedDots(path);
  return path;
}

/** Whether a value that a model may choose can stand before the end of the URL's origin. */
export function hasChosenOrigin({ tokens, slots }: Template): boolean {
  let before = '';
  let next = 0;
  for (const token of tokens) {
    if (token.type === 'text') before += token.source;
    if (PAST_ORIGIN.test(before)) return false;
    const slot = token.type === 'expression' ? slots[next++] : undefined;
    if (!slot) continue;
    if (beginsPath(slot, before)) return false;
    if (slot.provenance !== 'env' && slot.provenance !== 'table') return true;
    before += before ? 'x' : 'https://x';
  }
  return false;
}
