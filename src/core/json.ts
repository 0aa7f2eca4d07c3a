import { isSafeNumber, parse } from 'lossless-json';

const MAX_JSON_DEPTH = 256;

/** A JSON number whose source text a JavaScript number would not print again, such as 9007199254740993 or 19.90. */
export class ExactNumber {
  constructor(readonly text: string) {}

  /** A number where no digit is lost, else the digits as a string. */
  toJSON(): number | string {
    const value = Number(this.text);
    const isUnsafeInteger = /^-?\d+$/.test(this.text) && !Number.isSafeInteger(value);
    return isSafeNumber(this.text) && !isUnsafeInteger ? value : this.text;
  }

  toString(): string {
    return this.text;
  }
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Applies `change` to each leaf. Branches in which nothing changed are shared with the input. */
export function mapLeaves(
  value: unknown,
  change: (leaf: unknown) => unknown,
  rename?: (key: string) => string,
): unknown {
  if (Array.isArray(value)) {
    let copy: unknown[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const item = mapLeaves(value[index], change, rename);
      if (Object.is(item, value[index])) continue;
      copy ??= [...value];
      copy[index] = item;
    }
    return copy ?? value;
  }
  if (!isRecord(value)) return change(value);
  let entries: [string, unknown][] | undefined;
  let index = 0;
  for (const key in value) {
    const name = rename ? rename(key) : key;
    const item = mapLeaves(value[key], change, rename);
    if (name !== key || !Object.is(item, value[key])) {
      entries ??= Object.entries(value);
      entries[index] = [name, item];
    }
    index++;
  }
  return entries ? Object.fromEntries(entries) : value;
}

/** Throws a RangeError past the nesting limit, which keeps every later walk within the stack. */
export function checkDepth(value: unknown, depthLeft = MAX_JSON_DEPTH): void {
  if (typeof value !== 'object' || value === null) return;
  if (depthLeft === 0) throw new RangeError(`it is nested more than ${MAX_JSON_DEPTH} levels deep`);
  if (ArrayBuffer.isView(value)) return;
  if (Array.isArray(value)) for (const item of value) checkDepth(item, depthLeft - 1);
  else for (const key in value) checkDepth((value as Record<string, unknown>)[key], depthLeft - 1);
}

// Many digits, an exponent, a trailing zero, a tiny fraction or minus zero. A match inside a string only costs the slower parser.
export const MAY_BE_INEXACT = /(?:^|[:,[])\s*(?:-0|-?(?:[\d.]{16}|[\d.]+[eE]|\d+\.\d*0(?!\d)|0\.0{6}))/;

function exactWhereNeeded(text: string): number | ExactNumber {
  const value = Number(text);
  return String(value) === text && Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : new ExactNumber(text);
}

/** Parses JSON and keeps each number as the source wrote it, by `ExactNumber` where needed. */
export function parseExactJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (text.length > MAX_JSON_DEPTH * 2) checkDepth(value);
  if (!MAY_BE_INEXACT.test(text)) return value;
  return parse(text, null, { parseNumber: exactWhereNeeded, onDuplicateKey: ({ newValue }) => newValue });
}

/** Leaves only plain JSON values: numbers that JavaScript cannot hold become strings of their digits. */
export function plainJson(value: unknown): unknown {
  return mapLeaves(value, (leaf) => {
    if (typeof leaf === 'bigint') return new ExactNumber(String(leaf)).toJSON();
    return leaf instanceof ExactNumber ? leaf.toJSON() : leaf;
  });
}

/** Parses JSON to plain values, without rounding: see `plainJson`. */
export function parseJson(text: string): unknown {
  return plainJson(parseExactJson(text));
}

function holdsExactNumber(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return typeof value === 'bigint';
  if (Array.isArray(value)) return value.some(holdsExactNumber);
  if (ArrayBuffer.isView(value)) return false;
  for (const key in value) if (holdsExactNumber((value as Record<string, unknown>)[key])) return true;
  return value instanceof ExactNumber;
}

/** Compact JSON in which a `bigint` or an `ExactNumber` stands as a number, digit for digit. */
export function stringifyJson(value: unknown): string {
  if (!holdsExactNumber(value)) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(',')}]`;
  if (typeof value === 'bigint' || value instanceof ExactNumber) return String(value);
  const members = Object.entries(value as object).filter(([, item]) => item !== undefined);
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}:${stringifyJson(item)}`).join(',')}}`;
}

/** A value as text: nothing for null, JSON for a list or an object. */
export function toText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? stringifyJson(value) : String(value);
}
