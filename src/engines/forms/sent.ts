// The last proof of a fill: whether its values are in the request.
import { unescape as percentDecode } from 'node:querystring';
import type { Frame } from '../browser/frame.js';
import { bare } from '../browser/same-text.js';
import type { Field } from './reading.js';
import { type BodyField, fieldsIn } from './request-body.js';

const MIN_TELLING_CHARS = 3;

/** The letters and digits of a query or body, whatever its encoding. */
function readable(text: string): string {
  const unescaped = text.replace(/\\u([\da-f]{4})|\\[nrt]/gi, (_, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : ' ',
  );
  return `${bare(unescaped)} ${bare(percentDecode(text))}`;
}

/** What was sent to one address. */
export interface Sent {
  text: string;
  /** Those of the query, and of a body that is encoded as a form. */
  fields: BodyField[];
}

/** Collects what is sent to each address, until `stop`. */
export function followBodies(frames: readonly Frame[]): { bodies: Map<string, Sent>; stop(): void } {
  const bodies = new Map<string, Sent>();
  const stops = [...new Set(frames.map(({ session }) => session))].map((session) =>
    session.on('Network.requestWillBeSent', ({ request: { url, headers, postData, postDataEntries = [] } }) => {
      const body =
        postData ?? postDataEntries.map(({ bytes = '' }) => Buffer.from(bytes, 'base64').toString()).join('');
      const query = url.split('?')[1] ?? '';
      const { text = '', fields = [] } = bodies.get(url) ?? {};
      const asked = [...new URLSearchParams(query)].map(([name, value]) => ({ name, value }));
      bodies.set(url, {
        text: `${text} ${readable(`${query} ${body}`)}`,
        fields: [...fields, ...asked, ...(fieldsIn(body, headers) ?? [])],
      });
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

export const carries = (sent: Sent | undefined, fields: readonly Field[]): boolean =>
  fields.some((field) => travelsAsText(field) && isIn(sent?.text ?? '', field));

/** Weaker evidence, for a form with no free text: a value right after its field's name, as in `{"qty": 3}`. */
export const pairsUp = (sent: Sent | undefined, fields: readonly Field[]): boolean =>
  fields.some(({ name, htmlId, label, values: [value = ''] }) =>
    [name, htmlId, label].some(
      (key) => bare(key).length >= MIN_TELLING_CHARS && bare(value) !== '' && sent?.text.includes(bare(key + value)),
    ),
  );

/** Filled fields that the requests lack. Nothing is missing from a request in which no value can be read at all. */
export function missingFrom(requests: readonly Sent[], fields: readonly Field[]): Field[] {
  const sent = { text: requests.map(({ text }) => text).join('\n'), fields: requests.flatMap((each) => each.fields) };
  const isReadable = carries(sent, fields);
  const values = new Set(sent.fields.map(({ value }) => bare(value)));
  // A box's value may well be empty, and a page may send only the hash of a password.
  const isSentEmpty = ({ kind, name, isSecret, values: [value = ''] }: Field): boolean => {
    const own = sent.fields.filter((field) => field.name === name);
    const hasValue = /^(?:text|direct|calendar|select)$/.test(kind) && !isSecret && value !== '';
    return hasValue && own.length > 0 && own.every((field) => field.value === '') && !values.has(bare(value));
  };
  return fields.filter(
    (field) => isSentEmpty(field) || (isReadable && travelsAsText(field) && !isIn(sent.text, field)),
  );
}
