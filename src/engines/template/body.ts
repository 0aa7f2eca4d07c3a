import { stringifyJson, toText } from '../../core/json.js';
import { escapeMarkup } from '../markup.js';
import { encodeComponent } from './filters.js';
import type { Piece } from './slot.js';

export type BodySyntax = 'json' | 'form' | 'xml' | 'text';

export function bodySyntaxOf(contentType: string): BodySyntax {
  if (/json/i.test(contentType)) return 'json';
  if (/x-www-form-urlencoded/i.test(contentType)) return 'form';
  return /xml|html/i.test(contentType) ? 'xml' : 'text';
}

/** Inside quotes a value is escaped as part of that string; outside them it is one whole JSON value. */
function renderJson(pieces: readonly Piece[]): string {
  let text = '';
  let isInString = false;
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      for (const [token] of piece.matchAll(/\\.|"/gs)) if (token === '"') isInString = !isInString;
      text += piece;
    } else if (isInString) text += JSON.stringify(toText(piece.value)).slice(1, -1);
    else text += piece.isJson ? piece.value : stringifyJson(piece.value ?? null);
  }
  return text;
}

function renderXml(pieces: readonly Piece[]): string {
  let text = '';
  let isInCdata = false;
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      for (const [mark] of piece.matchAll(/<!\[CDATA\[|\]\]>/g)) isInCdata = mark !== ']]>';
      text += piece;
    }
    // Starting a new section before each ">" keeps a value from ending the one it is in.
    else if (isInCdata) text += toText(piece.value).replace(/(?<=^\]?|\]\])>/g, ']]><![CDATA[>');
    else if (/\|\s*(?:e|escape|safe)$/.test(piece.slot.code)) text += toText(piece.value);
    else text += escapeMarkup(toText(piece.value));
  }
  return text;
}

/** A raw body with each value escaped, once, for the body's syntax. */
export function renderBody(pieces: readonly Piece[], syntax: BodySyntax): string {
  if (syntax === 'json') return renderJson(pieces);
  if (syntax === 'xml') return renderXml(pieces);
  const encode = syntax === 'form' ? encodeComponent : toText;
  return pieces.map((piece) => (typeof piece === 'string' ? piece : encode(piece.value))).join('');
}
