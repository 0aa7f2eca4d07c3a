import * as z from 'zod';
import { ArgumentReader } from '../../core/arguments.js';
import type { AskRequest } from '../../core/asking.js';
import { isRecord, plainJson } from '../../core/json.js';
import { HttpRefusal } from '../../mcp/http/reply.js';
import { type ApiRequest, bodyAs, maySee } from './handler.js';

const answerBody = z.object({
  /** The request as the person saw it, since only that is what they answer. */
  shown: z.custom<AskRequest>(isRecord),
  approved: z.boolean(),
  values: z.unknown().optional(),
});

export async function pendingFor(request: ApiRequest): Promise<AskRequest[]> {
  const pending = await request.kit.questions.pending();
  // A tool that this agent does not have is a sub-agent's.
  const reachedBy = (tool: string): string => (request.kit.tool(tool) ? tool : 'delegate');
  return pending.filter(({ user, tool }) => user === request.principal.user && maySee(request, reachedBy(tool)));
}

export async function answer(request: ApiRequest): Promise<object> {
  const { shown, approved, values: given } = bodyAs(answerBody, request);
  const gone = new HttpRefusal(409, 'This request is no longer open.');
  const open = (await pendingFor(request)).find(({ id }) => id === shown.id);
  if (!open) throw gone;
  const reader = approved && open.schema ? await ArgumentReader.compile(open.schema) : undefined;
  const values = reader && (plainJson(reader.read(given)) as Record<string, unknown>);
  if (!(await request.kit.questions.answer(plainJson(shown) as AskRequest, { approved, values }))) throw gone;
  return {};
}
