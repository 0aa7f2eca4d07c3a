import type { Answer, Question, Visit } from './asking.js';
import type { Standing } from './call.js';
import type { Content } from './content.js';
import type { ResourceSource } from './resources.js';
import type { ToolFailure, ToolResult, VisualBlock } from './result.js';
import type { RequestListener } from './sent-request.js';
import type { Session } from './session.js';

export type Effect = 'read' | 'write' | 'destructive';

export type ApprovalPolicy = 'always' | 'writes' | 'never';

export const JSON_TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];

export interface JsonSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  items?: JsonSchema;
  enum?: unknown[];
  default?: unknown;
  additionalProperties?: boolean | JsonSchema;
  [keyword: string]: unknown;
}

/** Validated arguments, with defaults filled in. An integer beyond 2^53 arrives as a `bigint`. */
export type Arguments = Record<string, unknown>;

/** For an argument's name, the other names that mean it. */
export type ArgumentAliases = Readonly<Record<string, readonly string[]>>;

export interface ToolOutput {
  /** Defaults to the error's text, else to `data` as JSON. */
  content?: Content;
  data?: unknown;
  visual?: VisualBlock[];
  metadata?: Record<string, unknown>;
  /** Makes the call a failure. Throwing a `ToolError` does the same. */
  error?: ToolFailure;
}

export interface Progress {
  message?: string;
  progress?: number;
  total?: number;
}

/** The part of a call that engines need in order to stop in time. */
export interface Cancellation {
  /** Fires on the deadline and when the caller cancels. */
  readonly signal: AbortSignal;
  /** The same news as `signal` at less cost, for hot paths. Returns the function that stops listening. */
  whenStopped(listener: (reason: Error) => void): () => void;
  remainingMs(): number;
  /** Set only while the caller watches the call's HTTP requests. */
  readonly onRequest?: RequestListener;
}

export interface ToolContext extends Cancellation {
  readonly user: string;
  readonly session: Session;
  /** The agent's name. */
  readonly agent: string;
  /** Tells the caller how far the work is. */
  progress(update: Progress): void;
  /** Sets what the caller is shown if it must be answered before the work ends. */
  partial(read: () => Content): void;
  /** Asks a person, with the deadline stopped. With no answer it throws, and the question stays open for a repeat of the call. */
  ask(question: Question): Promise<Answer>;
  /** Sends the person to a page, with the deadline stopped. `undefined` if their client cannot, or they decline. */
  visit<T>(visit: Visit<T>): Promise<T | undefined>;
  /**
   * Calls another tool through the pipeline, as the same caller. Returning the result from `run` passes it on unchanged.
   * The client cannot see such a call, so a tool that writes asks once a session. `whole` lifts the size limit.
   */
  call(name: string, args: unknown, options?: { whole?: boolean }): Promise<ToolResult>;
  /** Whether this call was made, directly or not, by a call of the named tool. */
  isWithin(tool: string): boolean;
  /** The options with which calls into another toolkit keep this caller's limits and reach the same person. */
  standing(): Standing;
  /** Every tool that this caller may call, listed or not. */
  tools(): readonly Tool[];
  /** The last successful result of a tool in this session, once the calls of it that were sent before this one have ended. */
  earlier(tool: string): Promise<Pick<ToolResult, 'data' | 'metadata'> | undefined>;
}

export interface Tool<Args = Arguments> {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** What arguments are validated against, if that is more than clients can be shown. */
  enforcedSchema?: JsonSchema;
  /** The strongest effect of any call. Clients see it as annotations. */
  effect: Effect;
  /** The effect of one call, where it depends on the arguments. */
  effectOf?(args: Args): Effect;
  approval?: ApprovalPolicy;
  /** Replaces `limits.timeout_secs`. `Infinity` suits a tool that only waits for other calls. */
  timeoutSecs?: number | { of(args: Args): number };
  /** Replaces `limits.max_result_chars`, for a tool that pages its own text. */
  maxResultChars?: number;
  /** Callable, but listed only after `session.reveal`. */
  hidden?: boolean;
  /** Left out if another tool has its name, where that would otherwise be an error. */
  givesWay?: boolean;
  /** False if the tool reaches nothing outside this machine. */
  openWorld?: boolean;
  /** Sends `data` to MCP clients as `structuredContent`, beside the text. */
  structured?: boolean;
  /** Set by a tool that calls `context.earlier`, so that results are kept in the store for other processes. */
  readsEarlierResults?: boolean;
  /** Works on an open page, which `toolrig call` keeps in a background server: this tool `starts` one, or `joins` one that is running. */
  resident?: 'starts' | 'joins';
  /** Takes a decimal argument with more digits than a double holds as an `ExactNumber`. Other tools get the nearest double. */
  exactDecimals?: boolean;
  /** Arguments whose values stay out of the call log. */
  privateArguments?: readonly string[];
  /** Arguments that are dropped, where an unknown one would be refused. */
  ignoredArguments?: readonly string[];
  /** Other names that models give an argument, at any depth. They are accepted, and cost no tokens because they are not listed. */
  argumentAliases?: ArgumentAliases;
  /** Added to the MCP server's instructions, once however many tools carry the same text. */
  instructions?: string;
  /** Served to MCP clients whose caller may call this tool. */
  resources?: ResourceSource;
  title?: string;
  /** Passed on to clients untouched. */
  ui?: unknown;
  /** The cases that `toolrig test` runs. */
  tests?: readonly unknown[];
  /** The service on which the caller needs an account. */
  connection?: string;
  /** The entry of `mcp_servers` that it comes from. */
  server?: string;
  /** Runs before approval, so that nobody is asked to approve a call that cannot work. It must change nothing outside. */
  prepare?(context: ToolContext): Promise<void>;
  run(args: Args, context: ToolContext): Promise<ToolOutput | string> | ToolOutput | string;
}

export type ToolDefinition<Args> = Omit<Tool<Args>, 'inputSchema' | 'effect'> &
  Partial<Pick<Tool<Args>, 'inputSchema' | 'effect'>>;

/**
 * Makes a tool from code. A tool that does not state its effect counts as one that writes.
 *
 * @example
 * defineTool<{ text: string }>({
 *   name: 'shout',
 *   description: 'Upper-cases text.',
 *   inputSchema: { type: 'object', properties: { text: { type: 'string' } }, required: ['text'] },
 *   effect: 'read',
 *   run: ({ text }) => text.toUpperCase(),
 * });
 */
export function defineTool<Args = Arguments>(definition: ToolDefinition<Args>): Tool {
  return { inputSchema: objectSchema({}), effect: 'write', ...definition } as unknown as Tool;
}

export function objectSchema(properties: Record<string, JsonSchema>, required: string[] = []): JsonSchema {
  return required.length > 0 ? { type: 'object', properties, required } : { type: 'object', properties };
}
