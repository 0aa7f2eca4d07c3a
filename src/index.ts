export * as z from 'zod';
export {
  type AnthropicTools,
  type OpenAiTools,
  toAiSdkTools,
  toAnthropicTools,
  toOpenAiTools,
} from './agent/adapters.js';
export { Agent } from './agent/agent.js';
export { loadToolkit } from './agent/toolkit.js';
export type { AgentEvent, RunOptions, RunResult, RunStatus, Usage } from './agent/types.js';
export type { Answer, AskHandler, AskRequest, Question } from './core/asking.js';
export { type Content, outside } from './core/content.js';
export { ConfigError, ConfigMistake, ToolError } from './core/errors.js';
export type { ToolFailure, ToolResult, VisualBlock } from './core/result.js';
export {
  defineTool,
  type Effect,
  type JsonSchema,
  type Progress,
  type Tool,
  type ToolContext,
  type ToolOutput,
} from './core/tool.js';
export type { ConfigSource } from './toolkit/agent-source.js';
export { renderBlock } from './toolkit/render-block.js';
export type {
  CallOptions,
  Toolkit,
  ToolkitOptions,
  ToolListing,
} from './toolkit/toolkit.js';
export { defineKind, type Kind, type KindHost } from './tools/kind.js';
