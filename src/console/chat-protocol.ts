// What the chat view and its API say to each other.
import type { VisualBlock } from '../core/result.js';

export interface ChatCall {
  kind: 'call';
  id: string;
  tool: string;
  arguments: string;
  /** `open` is a call with no result yet. */
  state: 'open' | 'done' | 'failed';
  progress?: string;
  content?: string;
  visual?: VisualBlock[];
}

export type ChatItem = ChatCall | { kind: 'user' | 'answer' | 'note'; text: string };

export interface ChatHistory {
  items: ChatItem[];
  /** The ids of the questions that it waits on. */
  asked: string[];
  canResume: boolean;
  /** Why the agent cannot run, with the remedy. */
  problem?: string;
}

/** `retry` voids the text of the reply that was coming. */
export type ChatEvent =
  | { text: string }
  | { call: Pick<ChatCall, 'id'> & Partial<ChatCall> }
  | { retry: string }
  | { note: string }
  | { ask: { id: string } };

export interface ChatReply {
  canResume: boolean;
  error?: string;
  tokens: number;
}
