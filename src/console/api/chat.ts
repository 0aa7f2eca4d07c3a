import * as z from 'zod';
import { Agent } from '../../agent/agent.js';
import { ConversationFile, type Turn, textOf } from '../../agent/conversation.js';
import { connectModel } from '../../agent/model/connect.js';
import type { AgentEvent } from '../../agent/types.js';
import { ConfigError, explain } from '../../core/errors.js';
import { toText } from '../../core/json.js';
import type { VisualBlock } from '../../core/result.js';
import { missingDependencies } from '../../engines/process/dependencies.js';
import { embedded } from '../../engines/visual/render.js';
import { HttpRefusal } from '../../mcp/http/reply.js';
import type { ChatCall, ChatEvent, ChatHistory, ChatItem, ChatReply } from '../chat-protocol.js';
import { type ApiRequest, askOnPage, bodyAs, CONSOLE_SESSION } from './handler.js';

const historyBody = z.object({ conversation: z.string().regex(/^[\w-]{1,64}$/) });
/** With no prompt, the conversation is resumed. */
const chatBody = historyBody.extend({ prompt: z.string().optional() });

const shown = (blocks: VisualBlock[] | undefined): Promise<VisualBlock[]> | undefined =>
  blocks && Promise.all(blocks.map((block) => embedded(block)));

async function itemsOf(turn: Turn, file: ConversationFile): Promise<ChatItem[]> {
  if (turn.role === 'user') return turn.isAdded ? [] : [{ kind: 'user', text: turn.text }];
  const calls = turn.calls.map(
    async ({ id, name, input, result }): Promise<ChatCall> => ({
      kind: 'call',
      id,
      tool: name,
      arguments: input,
      state: result ? (result.success ? 'done' : 'failed') : 'open',
      content: result?.content,
      visual: await shown(await file.blocksOf(id)),
    }),
  );
  const text = textOf(turn);
  return [...(text ? [{ kind: 'answer' as const, text }] : []), ...(await Promise.all(calls))];
}

export async function chatHistory(request: ApiRequest): Promise<ChatHistory> {
  const { kit, principal } = request;
  const file = new ConversationFile(kit.runtime, principal.user, bodyAs(historyBody, request).conversation);
  const { turns = [], status = 'completed' } = (await file.read()) ?? {};
  const faults = [
    ...(await missingDependencies(kit.settings)),
    await connectModel(undefined, kit.runtime).then(() => '', explain),
  ];
  const items = (await Promise.all(turns.map((turn) => itemsOf(turn, file)))).flat();
  return {
    items: kit.session({ user: principal.user, session: CONSOLE_SESSION }).secrets.redactDeep(items),
    asked: turns.flatMap((turn) =>
      turn.role === 'assistant' ? turn.calls.flatMap(({ requests = [] }) => requests) : [],
    ),
    canResume: status !== 'completed',
    problem: faults.filter(Boolean).join('\n\n') || undefined,
  };
}

async function forPage({ type, message, payload }: AgentEvent, file: ConversationFile): Promise<ChatEvent | undefined> {
  switch (type) {
    case 'text_delta':
      return { text: message };
    case 'llm_retry':
      return { retry: message };
    case 'planning_completed':
    case 'context_snapshot':
      return { note: message };
    case 'tool_called':
      return { call: { id: payload.call_id, tool: payload.tool, arguments: toText(payload.arguments), state: 'open' } };
    case 'tool_progress':
      return { call: { id: payload.call_id, progress: message } };
    case 'tool_completed':
    case 'tool_failed': {
      const { success, content, visual } = payload.result;
      if (visual) await file.keepBlocks(payload.call_id, visual);
      return {
        call: { id: payload.call_id, state: success ? 'done' : 'failed', content, visual: await shown(visual) },
      };
    }
    default:
      return undefined;
  }
}

export async function chat(request: ApiRequest): Promise<ChatReply | undefined> {
  const { kit, principal, signal, emit } = request;
  const { conversation, prompt } = bodyAs(chatBody, request);
  const file = new ConversationFile(kit.runtime, principal.user, conversation);
  const options = { ...principal, session: CONSOLE_SESSION, conversation, signal, onAsk: askOnPage(request) };
  try {
    for await (const event of new Agent(kit).stream(prompt, options)) {
      if (event.type === 'run_completed') {
        const { status, error, usage } = event.payload;
        return {
          canResume: status !== 'completed',
          error: error && `${error.message} ${error.hint}`,
          tokens: usage.total_tokens,
        };
      }
      const update = await forPage(event, file);
      if (update) emit(update);
    }
  } catch (error) {
    throw error instanceof ConfigError ? new HttpRefusal(400, error.message) : error;
  }
}
