import type { JsonSchema } from '../../core/tool.js';

export const LATITUDE: JsonSchema = { type: 'number', minimum: -90, maximum: 90 };
export const LONGITUDE: JsonSchema = { type: 'number', minimum: -180, maximum: 180 };

/** One result as one line, without the fields that it lacks. */
export const line = (...fields: unknown[]): string => fields.filter(Boolean).join(' | ').replace(/\s+/g, ' ');
