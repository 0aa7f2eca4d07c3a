import { useEffect, useState } from 'preact/hooks';
import type { ChatCall, ChatEvent, ChatHistory, ChatItem, ChatReply } from '../chat-protocol.js';
import { api } from './api.js';

const CONVERSATION_KEY = 'toolrig-conversation';

interface ChatState extends ChatHistory, Partial<Omit<ChatReply, 'canResume'>> {
  isLoaded?: boolean;
  /** Set while the agent works. */
  stop?(): void;
}

export interface Chat extends ChatState {
  /** With no prompt, resumes. */
  send(prompt?: string): Promise<void>;
  startOver(): void;
}

const EMPTY: ChatState = { items: [], asked: [], canResume: false };

function newConversationId(): string {
  const id = crypto.getRandomValues(new BigUint64Array(1)).join('');
  sessionStorage.setItem(CONVERSATION_KEY, id);
  return id;
}

function withEvent(items: ChatItem[], event: ChatEvent): ChatItem[] {
  const last = items.at(-1);
  const [settled, coming] = last?.kind === 'answer' ? [items.slice(0, -1), last.text] : [items, ''];
  if ('text' in event) return [...settled, { kind: 'answer', text: coming + event.text }];
  if ('retry' in event) return [...settled, { kind: 'note', text: event.retry }];
  if ('note' in event) return [...items, { kind: 'note', text: event.note }];
  if (!('call' in event)) return items;
  const index = items.findIndex((item) => item.kind === 'call' && item.id === event.call.id);
  const call = { ...items[index], ...event.call, kind: 'call' } as ChatCall;
  return index < 0 ? [...items, call] : items.with(index, call);
}

/** This tab's conversation, which outlasts a reload of the page. @param revision Changes with the config. */
export function useChat(revision: string, onAsk: () => void): Chat {
  const [conversation, setConversation] = useState(
    () => sessionStorage.getItem(CONVERSATION_KEY) ?? newConversationId(),
  );
  const [state, setState] = useState(EMPTY);
  const change = (update: Partial<ChatState>): void => setState((old) => ({ ...old, ...update }));

  useEffect(() => {
    const left = new AbortController();
    api<ChatHistory>('chat-history', { body: { conversation }, signal: left.signal }).then(
      (history) =>
        setState((old) => ({ ...old, ...(!old.isLoaded && history), problem: history.problem, isLoaded: true })),
      (error: Error) => left.signal.aborted || change({ error: error.message }),
    );
    return () => left.abort();
  }, [conversation, revision]);

  async function send(prompt?: string): Promise<void> {
    const stopped = new AbortController();
    const opening: ChatItem = prompt === undefined ? { kind: 'note', text: 'Resumed' } : { kind: 'user', text: prompt };
    setState((old) => ({
      ...old,
      items: [...old.items, opening],
      error: undefined,
      canResume: false,
      stop: () => stopped.abort(),
    }));
    const onEvent = (event: ChatEvent): void => {
      setState((old) => ({
        ...old,
        items: withEvent(old.items, event),
        asked: 'ask' in event ? [...old.asked, event.ask.id] : old.asked,
      }));
      if ('ask' in event) onAsk();
    };
    const ending = await api<ChatReply, ChatEvent>('chat', {
      body: { conversation, prompt },
      signal: stopped.signal,
      onEvent,
    }).catch((error: Error) => ({
      canResume: true,
      error: stopped.signal.aborted ? 'Stopped. What the tools had already done stays done.' : error.message,
    }));
    change({ ...ending, stop: undefined });
  }

  function startOver(): void {
    setState(EMPTY);
    setConversation(newConversationId());
  }

  return { ...state, send, startOver };
}
