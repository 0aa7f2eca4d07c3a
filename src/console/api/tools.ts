import { randomUUID } from 'node:crypto';
import type { Tool } from '../../core/tool.js';
import type { Status, ToolList } from '../protocol.js';
import { type ApiRequest, CONSOLE_SESSION, maySee } from './handler.js';
import { pendingFor } from './requests.js';
import { tokenCounter } from './tokens.js';

/** Each reload makes a new list of tools. */
const revisions = new WeakMap<readonly Tool[], string>();

/** Config errors tell of files and tools, so a principal who is kept from any tool is shown none. */
const seesAll = (request: ApiRequest): boolean => request.kit.tools.every(({ name }) => maySee(request, name));

export async function status(request: ApiRequest): Promise<Status> {
  const { kit, principal } = request;
  const revision = revisions.get(kit.tools) ?? randomUUID();
  revisions.set(kit.tools, revision);
  const reloadError = kit.reloadError && seesAll(request) ? kit.reloadError : undefined;
  return { agent: kit.settings.name, user: principal.user, revision, reloadError, pending: await pendingFor(request) };
}

export async function listTools(request: ApiRequest): Promise<ToolList> {
  const { kit, principal } = request;
  const countTokens = await tokenCounter();
  const listed = new Set(kit.listed({ ...principal, session: CONSOLE_SESSION }));
  const tools = kit.tools
    .filter((tool) => principal.permits?.(tool) ?? true)
    .map((tool) => {
      const shown = { name: tool.name, description: tool.description, inputSchema: tool.inputSchema };
      return { ...shown, effect: tool.effect, tokens: countTokens(JSON.stringify(shown)), isListed: listed.has(tool) };
    });
  const failures = kit.failures.filter(({ name }) => seesAll(request) && maySee(request, name ?? ''));
  return { tools, failures: failures.map(({ name, error }) => ({ name, error })) };
}
