// Arithmetic on numbers as they are written: 0.1 + 0.2 is 0.3, and no digit of a 64-bit integer is lost.
import { ExactNumber } from '../../core/json.js';
import { type Numeric, toFloat } from '../../engines/data-files/columns.js';
import { invalid } from './rows.js';

const MAX_EXPONENT = 400;
/** Up to here, a double tells every number of four decimals from its neighbours. */
const SMALL = 1e11;
const QUICK_DECIMALS = 4;
const QUICK_SCALE = 10 ** QUICK_DECIMALS;

/** `digits` × 10^-`scale`. */
interface Decimal {
  digits: bigint;
  scale: number;
}

function decimalOf(value: Numeric): Decimal {
  const [mantissa = '', exponent = '0'] = String(value).split(/e/i);
  const [whole, fraction = ''] = mantissa.split('.');
  const scale = fraction.length - Number(exponent);
  if (Math.abs(scale) > MAX_EXPONENT)
    throw invalid('A number is too large or too small to compute with.', 'Leave it out with `filter`.');
  return { digits: BigInt(whole + fraction), scale };
}

function add(a: Decimal, b: Decimal): Decimal {
  if (a.scale < b.scale) return add(b, a);
  return { digits: a.digits + b.digits * 10n ** BigInt(a.scale - b.scale), scale: a.scale };
}

function textOf({ digits, scale }: Decimal): string {
  const padded = String(digits < 0n ? -digits : digits).padStart(scale + 1, '0');
  const fraction = padded.slice(padded.length - scale).replace(/0+$/, '');
  return `${digits < 0n ? '-' : ''}${padded.slice(0, padded.length - scale)}${fraction && '.'}${fraction}`;
}

export function sum(values: readonly Numeric[]): Numeric {
  let quick = 0;
  let rest: Decimal = { digits: 0n, scale: 0 };
  let hasLongInput = false;
  for (const value of values) {
    const scaled = typeof value === 'number' && Math.abs(value) < SMALL ? Math.round(value * QUICK_SCALE) : Number.NaN;
    if (scaled / QUICK_SCALE === value && Number.isSafeInteger(quick + scaled)) quick += scaled;
    else rest = add(rest, decimalOf(value));
    hasLongInput ||= value instanceof ExactNumber && typeof value.toJSON() === 'string';
  }
  const text = textOf(add(rest, { digits: BigInt(quick), scale: QUICK_DECIMALS }));
  const isLongInteger = !Number.isSafeInteger(Number(text)) && /^-?\d{1,30}$/.test(text);
  return hasLongInput || isLongInteger ? new ExactNumber(text) : Number(text);
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  const difference = toFloat(a) - toFloat(b);
  if (difference || (typeof a === 'number' && typeof b === 'number')) return difference;
  const { digits, scale } = decimalOf(b);
  return Number(add(decimalOf(a), { digits: -digits, scale }).digits);
}
