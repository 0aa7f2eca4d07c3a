import type { Question } from './asking.js';
import { ToolError } from './errors.js';
import { stringifyJson } from './json.js';
import type { Store } from './store.js';
import type { Arguments, Effect, Tool, ToolContext } from './tool.js';

// The `cli` session never ends, so a grant for a session needs a limit of its own.
const SESSION_GRANT_TTL_MS = 12 * 60 * 60_000;

export type ApprovalNeed = 'each-call' | 'once-a-session' | undefined;

/** @param isUnseen Whether another tool makes the call, so that the client cannot see its annotations. */
export function approvalNeed(tool: Tool, effect: Effect, isUnseen: boolean): ApprovalNeed {
  if (tool.approval === 'always') return 'each-call';
  if (tool.approval === 'never' || effect === 'read') return undefined;
  if (tool.approval === 'writes') return 'each-call';
  return isUnseen ? 'once-a-session' : undefined;
}

export const stricter = (one: ApprovalNeed, other: ApprovalNeed): ApprovalNeed =>
  one === 'each-call' ? one : (other ?? one);

/** JSON in which no character can hide or reorder what the person reads. */
function visibleJson(args: Arguments): string {
  return stringifyJson(args).replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** Returns once a person has approved the call, and throws otherwise. */
export async function requireApproval(
  need: NonNullable<ApprovalNeed>,
  call: { tool: Tool; args: Arguments; context: ToolContext },
  store: Store,
): Promise<void> {
  const { tool, args, context } = call;
  const grants =
    need === 'once-a-session' ? store.collection<true>(context.session, 'grants', context.agent) : undefined;
  if (await grants?.get(tool.name)) return;
  const extent = grants ? ' for the rest of this session, starting' : '';
  const question: Question = { kind: 'approval', message: `Allow ${tool.name}${extent} with ${visibleJson(args)}?` };
  if (!(await context.ask(question)).approved) {
    throw new ToolError(
      'denied',
      `A person refused this call to ${tool.name}.`,
      'Do not repeat it; ask the user what they want.',
    );
  }
  await grants?.set(tool.name, true, { ttlMs: SESSION_GRANT_TTL_MS });
}
