/** Text that came from a page or over HTTP. The pipeline fences it, so that a model can tell it from ours. */
export interface OutsideText {
  outside: string;
}

export type Segment = string | OutsideText;

/** The text for the model. Each segment starts a new line. */
export type Content = Segment | readonly Segment[];

export function outside(text: string): OutsideText {
  return { outside: text };
}

const textOf = (segment: Segment): string => (typeof segment === 'string' ? segment : segment.outside);

const withText = (segment: Segment, text: string): Segment => (typeof segment === 'string' ? text : { outside: text });

/** The segments of `content` that hold text, each passed through `change`. */
export function toSegments(content: Content | undefined, change: (text: string) => string = (text) => text): Segment[] {
  if (content === undefined) return [];
  const all: readonly Segment[] = Array.isArray(content) ? content : [content];
  return all.filter((segment) => textOf(segment) !== '').map((segment) => withText(segment, change(textOf(segment))));
}

export function lengthOf(segments: readonly Segment[]): number {
  return segments.reduce((sum, segment) => sum + textOf(segment).length, 0);
}

/** The start of `text`, at most `max` UTF-16 units long, never ending inside a surrogate pair. */
export function head(text: string, max: number): string {
  if (text.length <= max) return text;
  const last = text.charCodeAt(max - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? max - 1 : max);
}

/** `text` for a label or a message, with an ellipsis where it was longer than `max`. */
export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${head(text, max - 1)}…`;
}

/** As `clip`, for text that may hold a secret: it ends between words, since half of one would not be redacted. */
export function clipBetweenWords(text: string, max: number): string {
  if (text.length <= max) return text;
  const start = head(text, max - 1);
  return `${start.slice(0, start.search(/(?<![!#-+\--~])[!#-+\--~]*$/))}…`;
}

/** Ends after a line or else a word, where one ends in the last quarter: half a row or a number would be misread. */
function headOfPage(text: string, max: number): string {
  const from = Math.ceil(max * 0.75);
  const tail = text.slice(from, max);
  const end = tail.lastIndexOf('\n') + 1 || Math.max(tail.lastIndexOf(' '), tail.lastIndexOf(',"')) + 1;
  return head(text, end > 0 ? from + end : max);
}

/** Splits segments after at most `max` characters. */
export function splitAt(segments: readonly Segment[], max: number): [Segment[], Segment[]] {
  let room = max;
  for (const [index, segment] of segments.entries()) {
    const text = textOf(segment);
    if (text.length > room) {
      const start = headOfPage(text, room);
      return [
        toSegments([...segments.slice(0, index), withText(segment, start)]),
        [withText(segment, text.slice(start.length)), ...segments.slice(index + 1)],
      ];
    }
    room -= text.length;
  }
  return [[...segments], []];
}

const FENCE_OPEN = '<page_content untrusted="true">';
const FENCE_CLOSE = '</page_content>';
const FENCE_TAG = /<(?=[\s/\p{Cf}]{0,64}page_content)/giu;

/** Joins segments into well-formed text, with one fence around each run of outside text. */
export function renderContent(segments: readonly Segment[]): string {
  const lines: string[] = [];
  let isFenced = false;
  for (const segment of segments) {
    const isOutside = typeof segment !== 'string';
    if (isOutside !== isFenced) lines.push(isOutside ? FENCE_OPEN : FENCE_CLOSE);
    isFenced = isOutside;
    lines.push(textOf(segment).replace(FENCE_TAG, '&lt;'));
  }
  if (isFenced) lines.push(FENCE_CLOSE);
  return lines.join('\n').toWellFormed();
}

/** Rendered content without its fence lines, for a program that reads it rather than a model. */
export function withoutFences(content: string): string {
  return content
    .split('\n')
    .filter((line) => line !== FENCE_OPEN && line !== FENCE_CLOSE)
    .join('\n');
}

/** It passes over a lone space, which is three times as fast on prose as replacing each with itself. */
export const collapseSpaces = (text: string): string => text.replace(/[^\S ]\s*| \s+/g, ' ').trim();

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
