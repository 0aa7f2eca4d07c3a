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
  const text = String(value);
  const [mantissa = '', exponent = '0'] = /e/i.test(text) ? text.split(/e/i) : [text];
  const point = mantissa.indexOf('.');
  const scale = (point < 0 ? 0 : mantissa.length - point - 1) - Number(exponent);
  if (Math.abs(scale) > MAX_EXPONENT)
    throw invalid('A number is too large or too small to compute with.', 'Leave it out with `filter`.');
  return { digits: BigInt(mantissa.replace('.', '')), scale };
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
  // Numbers of one scale add up without being scaled.
  const byScale = new Map<number, bigint>();
  let hasLongInput = false;
  for (const value of values) {
    const scaled = typeof value === 'number' && Math.abs(value) < SMALL ? Math.round(value * QUICK_SCALE) : Number.NaN;
    if (scaled / QUICK_SCALE === value && Number.isSafeInteger(quick + scaled)) quick += scaled;
    else {
      const { digits, scale } = decimalOf(value);
      byScale.set(scale, (byScale.get(scale) ?? 0n) + digits);
    }
    hasLongInput ||= value instanceof ExactNumber && typeof value.toJSON() === 'string';
  }
  const parts = [...byScale].map(([scale, digits]) => ({ digits, scale }));
  const text = textOf(parts.reduce(add, { digits: BigInt(quick), scale: QUICK_DECIMALS }));
  const isLongInteger = !Number.isSafeInteger(Number(text)) && /^-?\d{1,30}$/.test(text);
  return hasLongInput || isLongInteger ? new ExactNumber(text) : Number(text);
}

export function compareNumbers(a: Numeric, b: Numeric): number {
  const difference = toFloat(a) - toFloat(b);
  if (difference || (typeof a === 'number' && typeof b === 'number')) return difference;
  const { digits, scale } = decimalOf(b);
  return Number(add(decimalOf(a), { digits: -digits, scale }).digits);
}
