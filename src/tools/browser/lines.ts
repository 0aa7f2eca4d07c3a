import { clip } from '../../core/content.js';
import type { Frame } from '../../engines/browser/frame.js';
import type { Item } from '../../engines/browser/view.js';

export interface LineOptions {
  /** Stands in for the item's ref, so that a line can be measured or compared without using up a number. */
  ref?: string;
  maxText?: number;
  maxOptions?: number;
}

const MAX_VALUE_CHARS = 200;
const LOOKS_LIKE_OURS = /^(?:[+~-] )?e\d+ /;

export const refOf = ({ frame, id }: Item): string => frame.refOf(id);

/** By frame and id: the name under which each control was last shown. */
export const namesShown = new WeakMap<Frame, Map<number, string>>();

function cut(text: string, max: number): string {
  const shown = clip(text, max);
  return shown === text ? text : `${shown} [${text.length - shown.length + 1} more chars]`;
}

/** One item as the model reads it: `e12 checkbox "Remember me" checked`. */
export function lineOf(item: Item, { ref, maxText, maxOptions = 8 }: LineOptions = {}): string {
  const { kind, role, text, value, state, href, options } = item;
  if (kind === 'text') {
    const shown = cut(text, maxText ?? Number.POSITIVE_INFINITY);
    return LOOKS_LIKE_OURS.test(shown) ? JSON.stringify(shown) : shown;
  }
  if (ref === undefined && kind === 'control')
    namesShown.set(item.frame, (namesShown.get(item.frame) ?? new Map()).set(item.id, text));
  let line = `${ref ?? refOf(item)} ${role}`;
  if (text) line += ` ${JSON.stringify(clip(text, Math.min(maxText ?? 300, 300)))}`;
  if (value) line += ` = ${JSON.stringify(cut(value, maxText ?? MAX_VALUE_CHARS))}`;
  if (state) line += ` ${state}`;
  if (href) line += ` ${clip(href, 60)}`;
  if (!options || maxOptions === 0) return line;
  if (options.length === 0) return `${line} empty`;
  const more = options.length > maxOptions ? ` | … ${options.length - maxOptions} more` : '';
  return `${line} options: ${options
    .slice(0, maxOptions)
    .map((option) => clip(option, 60))
    .join(' | ')}${more}`;
}

/** Roughly what a text costs a model. Digits, punctuation and other scripts cost more than English words do. */
function tokensIn(text: string): number {
  let tokens = 1;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (code >= 0x800) tokens += 1;
    else if (code >= 0x80) tokens += 0.45;
    else if (code >= 48 && code <= 57) tokens += 0.75;
    else tokens += code === 32 || (code >= 97 && code <= 122) ? 0.2 : 0.55;
  }
  return tokens;
}

export const costOf = (item: Item, options?: LineOptions): number => tokensIn(lineOf(item, { ...options, ref: 'e10' }));

export const isField = ({ kind, role = '' }: Item): boolean =>
  kind === 'control' &&
  /^(?:textbox|searchbox|combobox|listbox|spinbutton|slider|file|checkbox|radio|switch)$/.test(role);

/** The controls that are part of the line at `index`. */
export function inlineAfter(items: readonly Item[], index: number): number[] {
  const found: number[] = [];
  if (items[index]?.kind === 'control') return found;
  for (let next = index + 1; items[next]?.isInline; next++) found.push(next);
  return found;
}

/** All that a person reads on the page. */
export const textOf = (items: readonly Item[]): string =>
  items
    .flatMap(({ kind, text, value, isInline }) =>
      kind === 'frame' || isInline ? [] : value ? `${text} ${value}` : text,
    )
    .join('\n');
