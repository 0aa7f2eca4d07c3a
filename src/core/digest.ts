import { createHash } from 'node:crypto';
import { isRecord, stringifyJson } from './json.js';

function sorted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sorted(value[key])]),
  );
}

/** The SHA-256 of JSON values, in hex. The order of an object's keys does not matter. */
export function digest(...values: unknown[]): string {
  return createHash('sha256')
    .update(stringifyJson(sorted(values)))
    .digest('hex');
}
