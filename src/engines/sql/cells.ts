// The one form that each kind of value takes, whichever database it came from.

/** A number where that loses no digit, else the digits. */
export function integerCell(digits: string | bigint): number | string {
  const value = Number(digits);
  return Number.isSafeInteger(value) ? value : String(digits);
}

/** JSON has no NaN or Infinity. */
export const floatCell = (value: number): number | string => (Number.isFinite(value) ? value : String(value));

/** The shortest decimal that is this 32-bit float: 0.1, where widening gives 0.10000000149011612. */
export function singleFloatCell(value: number): number | string {
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return floatCell(short);
  }
  return floatCell(value);
}

export const binaryCell = (bytes: Uint8Array): string => `\\x${Buffer.from(bytes).toString('hex')}`;

/** The database's own text in the spelling of ISO 8601. It never passes through a Date, so no time zone shifts it. */
export function timestampCell(text: string): string {
  return text
    .replace(/(?<=\d) (?=\d)/, 'T')
    .replace(/(?<=:\d\d(?:\.\d+)?)[+-]\d\d$/, (offset) => (offset === '+00' ? 'Z' : `${offset}:00`));
}
