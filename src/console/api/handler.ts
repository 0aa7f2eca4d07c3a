import type * as z from 'zod';
import type { AskHandler } from '../../core/asking.js';
import { defineTool } from '../../core/tool.js';
import type { Principal } from '../../mcp/http/access.js';
import { HttpRefusal } from '../../mcp/http/reply.js';
import type { Toolkit } from '../../toolkit/toolkit.js';

/** An authenticated request. */
export interface ApiRequest {
  kit: Toolkit;
  principal: Principal;
  /** The JSON of a POST, with exact numbers. */
  body: unknown;
  /** Fires when the page goes away or cancels. */
  signal: AbortSignal;
  /** Sends the page an event ahead of the reply. */
  emit(event: unknown): void;
}

/** Resolves to the reply's JSON. The message of an `HttpRefusal` or a `ToolError` is shown to the person. */
export type Handler = (request: ApiRequest) => unknown;

/** The session of the calls that are made in the console. */
export const CONSOLE_SESSION = 'console';

export function bodyAs<T>(schema: z.ZodType<T>, { body }: ApiRequest): T {
  const { data, error } = schema.safeParse(body);
  if (error)
    throw new HttpRefusal(400, error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '));
  return data;
}

/** Emits `{ask}` and keeps the call waiting. The answer reaches it through the store, as one from any other place does. */
export const askOnPage =
  ({ emit }: ApiRequest): AskHandler =>
  (ask, { signal }) => {
    emit({ ask });
    return new Promise((resolve) => signal.addEventListener('abort', () => resolve(undefined)));
  };

/** Whether the principal may know of a tool. One that is not loaded is judged as if it had the strongest effect. */
export function maySee({ kit, principal: { permits } }: ApiRequest, name: string): boolean {
  return (
    permits?.(kit.tool(name) ?? defineTool({ name, effect: 'destructive', description: '', run: () => '' })) ?? true
  );
}
