import type { LanguageModelV3ReasoningPart, LanguageModelV3TextPart, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { ToolResult, VisualBlock } from '../core/result.js';
import type { Collection } from '../core/store.js';
import type { Runtime } from '../engines/runtime.js';
import { nothingSpent, type Spent } from './budget.js';
import type { RunStatus } from './types.js';

export interface CallRecord {
  id: string;
  name: string;
  /** The arguments as the model wrote them, which may not be JSON. */
  input: string;
  /** What the provider needs back, such as a thought signature. */
  providerOptions?: SharedV3ProviderOptions;
  /** Where a call with no result stood when it was last saved. Absent if it had not begun. */
  state?: 'running' | 'waiting';
  /** The ids of the questions that it waits on. */
  requests?: string[];
  /** The results of the calls that it has made so far. */
  inner?: Record<string, ToolResult>;
  result?: { success: boolean; content: string };
}

interface UserTurn {
  role: 'user';
  text: string;
  /** Written by the loop, as a plan is, and not by the user. */
  isAdded?: boolean;
}

/** Each call holds its own result, so no history can have one without the other. */
export interface ModelTurn {
  role: 'assistant';
  parts: (LanguageModelV3TextPart | LanguageModelV3ReasoningPart)[];
  calls: CallRecord[];
}

export type Turn = UserTurn | ModelTurn;

export interface Conversation {
  session: string;
  turns: Turn[];
  /** Turns before this one no longer fit the model's context. */
  firstSent: number;
  /** The prompt, status and cost of the latest run. */
  prompt: string;
  status: RunStatus | 'running';
  spent: Spent;
}

const KEPT_MS = 30 * 24 * 60 * 60_000;

export const newConversation = (session: string): Conversation => ({
  session,
  turns: [],
  firstSent: 0,
  prompt: '',
  status: 'completed',
  spent: nothingSpent(),
});

export const textOf = ({ parts }: ModelTurn): string =>
  parts.map((part) => (part.type === 'text' ? part.text : '')).join('');

/** One conversation of one user with one agent, kept encrypted. */
export class ConversationFile {
  private readonly entries: Collection<string>;
  private readonly blocks: Collection<string>;
  private writing: Promise<void> = Promise.resolve();

  constructor(
    private readonly runtime: Runtime,
    user: string,
    private readonly id: string,
  ) {
    this.entries = runtime.store.collection({ user }, 'conversations', runtime.settings.name);
    this.blocks = runtime.store.collection({ user }, 'conversation-blocks', runtime.settings.name, id);
  }

  async read(): Promise<Conversation | undefined> {
    const sealed = await this.entries.get(this.id);
    return sealed === undefined ? undefined : this.runtime.vault.open<Conversation>(sealed);
  }

  /** Blocks can be large, so they are kept apart from what is written at every step. */
  keepBlocks(callId: string, blocks: readonly VisualBlock[]): Promise<void> {
    return this.blocks.set(callId, this.runtime.vault.seal(blocks), { ttlMs: KEPT_MS });
  }

  async blocksOf(callId: string): Promise<VisualBlock[] | undefined> {
    const sealed = await this.blocks.get(callId);
    return sealed === undefined ? undefined : this.runtime.vault.open<VisualBlock[]>(sealed);
  }

  /** Writes go one after another, so that an older state never lands on a newer. */
  write(conversation: Conversation): Promise<void> {
    const write = (): Promise<void> =>
      this.entries.set(this.id, this.runtime.vault.seal(conversation), { ttlMs: KEPT_MS });
    this.writing = this.writing.then(write, write);
    return this.writing;
  }
}
