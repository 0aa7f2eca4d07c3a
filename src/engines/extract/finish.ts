import type { KeyPath } from '../../core/errors.js';
import { Unreadable } from '../values/unreadable.js';
import type { Finishing } from './schema.js';
import { compileTransform, type Surroundings } from './transforms.js';

/** Takes what was found for a field, or `undefined`, to its final value. */
export type Finish = (found: unknown, surroundings: Surroundings) => unknown;

/** @param missing How the warning describes a field that was not found. Without it, there is no warning. */
export function compileFinish(
  name: string,
  missing: string | undefined,
  field: Finishing,
  inheritedLocale: string | undefined,
  path: KeyPath,
): Finish {
  const { transform = [], fallback, locale = inheritedLocale } = field;
  const steps = [transform].flat().map((step) => compileTransform(step, locale, [...path, 'transform']));
  return (found, surroundings) => {
    if (steps.length === 0 && found !== undefined && found !== null) return found;
    const ofField = { base: surroundings.base, warn: (message: string) => surroundings.warn(`${name}: ${message}`) };
    let value = found;
    try {
      for (const step of steps) if (value !== undefined && value !== null) value = step(value, ofField);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      ofField.warn(error.message);
      value = null;
    }
    if (value === undefined && fallback === undefined && missing) ofField.warn(missing);
    return value ?? fallback ?? null;
  };
}
