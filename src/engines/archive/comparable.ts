import { clip } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import { splitQuantity } from '../data-files/columns.js';
import { readDate } from '../values/dates.js';
import { readNumber } from '../values/numbers.js';
import { Unreadable } from '../values/unreadable.js';

const MAY_BE_DATE = /^(?=.{8,40}$)(?:.*\d.*\b\d{4}\b|\d{4}[/.]\d)/;

/** A field's value for ordering: "$1,200.50" as a number, "31 Jan 2027" as an ISO date, other text as it is, and nothing for a blank. */
export function comparable(value: unknown): number | string | undefined {
  if (typeof value === 'number') return value;
  const text = toText(value).trim();
  if (text === '') return undefined;
  if (!Number.isNaN(Number(text))) return Number(text);
  try {
    if (MAY_BE_DATE.test(text)) return readDate(text);
    return splitQuantity(text) ? Number(toText(readNumber(text))) : text;
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (!error.isAmbiguous) return text;
    const hint = 'Write numbers and dates in the source as 1299.5 and 2027-01-31, and scrape it again.';
    throw new ToolError(
      'bad_data',
      `The archive's value "${clip(text, 40)}" can be read in two ways, so it cannot be compared.`,
      hint,
    );
  }
}
