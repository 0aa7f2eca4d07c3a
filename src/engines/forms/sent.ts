// The last proof of a fill: whether its values are in the request.
import { unescape as percentDecode } from 'node:querystring';
import type { Frame } from '../browser/frame.js';
import { bare } from '../browser/same-text.js';
import type { Field } from './reading.js';

const MIN_TELLING_CHARS = 3;

/** The letters and digits of a query or body, whatever its encoding. */
function readable(text: string): string {
  const unescaped = text.replace(/\\u([\da-f]{4})|\\[nrt]/gi, (_, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ' ',
  );
  return `${bare(unescaped)} ${bare(percentDecode(text))}`;
}

/** Collects what is sent to each address, until `stop`. */
export function followBodies(frames: readonly Frame[]): { bodies: Map<string, string>; stop(): void } {
  const bodies = new Map<string, string>();
  const stops = [...new Set(frames.map(({ session }) => session))].map((session) =>
    session.on('Network.requestWillBeSent', ({ request: { url, postData, postDataEntries = [] } }) => {
      const body =
        postData ?? postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64').toString()).join('');
      bodies.set(url, `${bodies.get(url) ?? ''} ${readable(`${url.split('?')[1] ?? ''} ${body}`)}`);
    }),
  );
  return {
    bodies,
    stop() {
      for (const each of stops) each();
    },
  };
}

/** Free text travels as it is. Choices, dates, numbers and passwords are often sent as codes, so their absence proves nothing. */
const travelsAsText = ({ kind, type, isSecret, values: [value = ''] }: Field): boolean =>
  kind === 'text' &&
  type !== 'richtext' &&
  !isSecret &&
  /\p{L}/u.test(value) &&
  bare(value).length >= MIN_TELLING_CHARS;

const isIn = (sent: string, { values: [value = ''] }: Field): boolean => sent.includes(bare(value));

export const carries = (sent: string, fields: readonly Field[]): boolean =>
  fields.some((field) => travelsAsText(field) && isIn(sent, field));

/** Nothing is missing from a request in which no value can be read at all. */
export const missingFrom = (sent: string, fields: readonly Field[]): Field[] =>
  carries(sent, fields) ? fields.filter((field) => travelsAsText(field) && !isIn(sent, field)) : [];
