import * as z from 'zod';
import { outside } from '../../core/content.js';
import { ToolError } from '../../core/errors.js';
import type { HttpResponse } from '../net/http.js';
import { excerptOf } from '../net/response.js';

/** Coordinates come as numbers from one service and as text from another. */
export const degrees = z.union([z.number(), z.string().min(1).transform(Number).pipe(z.number())]);

/** The reply in the shape that its service documents. Anything else is an error, never an empty result. */
export function readReply<T>(response: HttpResponse, schema: z.ZodType<T>, service: string): T {
  const text = response.body.toString();
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    const message = `The reply from ${response.url.host} is not what ${service} sends.`;
    throw new ToolError('bad_response', message, "The operator should check the service's URL.", {
      detail: outside(excerptOf(text)),
    });
  }
}
