import * as z from 'zod';
import { plainJson } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import type { CallRecord } from '../../core/store.js';
import { embedded, render } from '../../engines/visual/render.js';
import type { CallReply } from '../protocol.js';
import { type ApiRequest, askOnPage, bodyAs, CONSOLE_SESSION, maySee } from './handler.js';
import { tokenCounter } from './tokens.js';

const MAX_LOGGED_CALLS = 1000;

const callBody = z.object({ tool: z.string(), arguments: z.unknown().optional() });

const exportBody = z.object({
  block: z.looseObject({ type: z.enum(['chart', 'table', 'map']) }),
  format: z.enum(['png', 'svg', 'csv', 'html']),
});

export async function callTool(request: ApiRequest): Promise<CallReply> {
  const { kit, principal, signal, emit } = request;
  const { tool, arguments: args } = bodyAs(callBody, request);
  const ask = askOnPage(request);
  const asked: string[] = [];
  const startedAt = performance.now();
  const result = await kit.call(tool, args, {
    ...principal,
    session: CONSOLE_SESSION,
    signal,
    onAsk(question, options) {
      asked.push(question.id);
      return ask(question, options);
    },
    onProgress: (progress) => emit({ progress }),
    onRequest: (sent) => emit({ request: sent }),
  });
  const durationMs = performance.now() - startedAt;
  // What a cancelled call asked must not stay open, to be approved for a later one.
  if (signal.aborted) await Promise.all(asked.map((id) => kit.questions.withdraw(id)));
  const visual = result.visual && (await Promise.all(result.visual.map((block) => embedded(block))));
  return { result: { ...result, visual }, durationMs, tokens: (await tokenCounter())(result.content) };
}

export async function listCalls(request: ApiRequest): Promise<CallRecord[]> {
  const calls = await request.kit.runtime.store.calls.list({ user: request.principal.user, limit: MAX_LOGGED_CALLS });
  return calls.filter(({ tool }) => maySee(request, tool));
}

/** The page sends the block back, so the types that name a file of this machine are not taken. */
export async function exportBlock(request: ApiRequest): Promise<{ data: string }> {
  const { block, format } = bodyAs(exportBody, request);
  const renderer = { runtime: request.kit.runtime, user: request.principal.user };
  return { data: (await render(plainJson(block) as VisualBlock, format, renderer)).toString('base64') };
}
