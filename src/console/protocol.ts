// What the console's page and its API say to each other.
import type { AskRequest } from '../core/asking.js';
import type { ToolResult } from '../core/result.js';
import type { SentRequest } from '../core/sent-request.js';
import type { Effect, JsonSchema, Progress } from '../core/tool.js';

export interface Status {
  agent: string;
  user: string;
  /** Changes when the tools or the load errors do. */
  revision: string;
  reloadError?: string;
  pending: AskRequest[];
}

export interface ToolEntry {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  effect: Effect;
  /** What its name, description and schema cost in every request to a model. */
  tokens: number;
  /** False for a tool that a model is shown only once it has searched for it. */
  isListed: boolean;
}

export interface ToolList {
  tools: ToolEntry[];
  failures: { name?: string; error: string }[];
}

export interface ConnectionEntry {
  service: string;
  title: string;
  isConnected: boolean;
}

export type CallEvent = { request: SentRequest } | { progress: Progress } | { ask: AskRequest };

export interface CallReply {
  result: ToolResult;
  durationMs: number;
  /** Of `result.content`. */
  tokens: number;
}

/** A reply with events is one JSON value a line, and ends with `done` or `error`. */
export type StreamLine = { event: unknown } | { done: unknown } | { error: { message: string } };
