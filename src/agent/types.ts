import type { LanguageModelV3 } from '@ai-sdk/provider';
import type * as z from 'zod';
import type { AskRequest } from '../core/asking.js';
import type { ToolFailure, ToolResult, VisualBlock } from '../core/result.js';
import type { modelSettings } from '../engines/agent-settings.js';
import type { CallOptions } from '../toolkit/toolkit.js';

export interface RunOptions extends Pick<CallOptions, 'user' | 'session' | 'signal' | 'onAsk' | 'permits' | 'scopes'> {
  /** The conversation to go on with, or to start under this id. `null` starts a new one. Default: the `session` if one is given. */
  conversation?: string | null;
  /** The keys of an agent file's `model`, or any model of the AI SDK. Default: the agent file's. */
  model?: z.input<typeof modelSettings> | LanguageModelV3;
  /** Added to the agent file's. */
  instructions?: string;
  maxTurns?: number;
  maxTokens?: number;
  autoPlan?: boolean;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  /** Set if a server reported no figures for some request, so that they were worked out from the text's length. */
  estimated?: true;
}

/** `waiting` is for a person, and `limit` is that of turns, tokens or a reply's length. All but `completed` can be resumed. */
export type RunStatus = 'completed' | 'waiting' | 'limit' | 'aborted' | 'failed';

export interface RunResult {
  success: boolean;
  status: RunStatus;
  /** The model's last text. It is a finished answer only on success. */
  output: string;
  error?: ToolFailure;
  /** The approvals and questions that the run waits for. */
  pending: AskRequest[];
  /** The blocks that tools made for people. */
  visual: VisualBlock[];
  usage: Usage;
  turns: number;
  conversation: string;
}

interface OfCall {
  tool: string;
  call_id: string;
  iteration: number;
}

interface Payloads {
  run_started: { prompt: string; conversation: string; resumed: boolean };
  mcp_attached: { server: string };
  planning_started: { prompt: string };
  planning_completed: { output: string };
  context_snapshot: { tokens: number; context_tokens: number; shortened: number };
  step_started: { tool_count: number; iteration: number };
  reasoning_started: { iteration: number };
  reasoning_completed: { iteration: number; content: string };
  text_delta: { iteration: number; text: string };
  /** The text of the attempt that failed is void. */
  llm_retry: { attempt: number; error: string };
  tool_called: OfCall & { arguments: unknown };
  tool_progress: OfCall;
  tool_completed: OfCall & { output: string; result: ToolResult };
  tool_failed: OfCall & { error: string; result: ToolResult };
  interactive_request: { kind: string; payload: Record<string, unknown>; request: AskRequest };
  run_completed: RunResult & { content: string; format: 'markdown' };
}

export type AgentEvent = {
  [Type in keyof Payloads]: { type: Type; message: string; payload: Payloads[Type] };
}[keyof Payloads];

export type Emit = <Type extends keyof Payloads>(type: Type, message: string, payload: Payloads[Type]) => void;
