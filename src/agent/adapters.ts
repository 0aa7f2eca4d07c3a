import { createRequire } from 'node:module';
import type { Tool as AiSdkTool } from 'ai';
import type { ToolResult } from '../core/result.js';
import type { JsonSchema } from '../core/tool.js';
import type { CallOptions, Toolkit } from '../toolkit/toolkit.js';
import { readArguments } from './arguments.js';
import { imagesOf } from './images.js';

type ObjectSchema = JsonSchema & { type: 'object' };

/** A function call of OpenAI's Chat Completions API. */
interface OpenAiCall {
  id: string;
  function?: { name: string; arguments: string };
}

/** A `tool_use` block of Anthropic's Messages API. */
interface AnthropicCall {
  id: string;
  name: string;
  input: unknown;
}

type AnthropicImageType = 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp';

type AnthropicBlock =
  | { type: 'text'; text: string }
  | { type: 'image'; source: { type: 'base64'; media_type: AnthropicImageType; data: string } };

/** A model that is held to a tool's schema cannot add `_continue`, so its repeat of a cut write must not run it again. */
const callAsModel = (kit: Toolkit, name: string, args: unknown, options: CallOptions): Promise<ToolResult> =>
  kit.call(name, args, { mayDropArguments: true, ...options });

export interface OpenAiTools {
  /** The tools that are listed now. Read it for each request, since a call can reveal more. */
  readonly tools: { type: 'function'; function: { name: string; description: string; parameters: JsonSchema } }[];
  /** The message that answers one call. Never rejects. */
  handle(call: OpenAiCall): Promise<{ role: 'tool'; tool_call_id: string; content: string }>;
}

export interface AnthropicTools {
  /** The tools that are listed now. Read it for each request, since a call can reveal more. */
  readonly tools: { name: string; description: string; input_schema: ObjectSchema }[];
  /** The block that answers one call. Never rejects. */
  handle(
    call: AnthropicCall,
  ): Promise<{ type: 'tool_result'; tool_use_id: string; content: string | AnthropicBlock[]; is_error: boolean }>;
}

/**
 * The listed tools, for `generateText` and `streamText`. The model gets each result's `content`; the steps hold all of it.
 *
 * @example
 * await generateText({ model, tools: toAiSdkTools(kit), stopWhen: stepCountIs(20), prompt });
 */
export function toAiSdkTools(kit: Toolkit, options: CallOptions = {}): Record<string, AiSdkTool<unknown, ToolResult>> {
  // Not an import, so that only those who call this pay for loading the SDK.
  const { jsonSchema }: typeof import('ai') = createRequire(import.meta.url)('ai');
  const entries = kit
    .list(options)
    .map(({ name, description, inputSchema }): [string, AiSdkTool<unknown, ToolResult>] => [
      name,
      {
        description,
        inputSchema: jsonSchema(inputSchema as Parameters<typeof jsonSchema>[0]),
        execute(args, { abortSignal }) {
          const signal =
            abortSignal && options.signal
              ? AbortSignal.any([abortSignal, options.signal])
              : (abortSignal ?? options.signal);
          return callAsModel(kit, name, args, { ...options, signal });
        },
        toModelOutput({ output }) {
          const images = imagesOf(output).map((image) => ({ type: 'image-data' as const, ...image }));
          if (images.length > 0) return { type: 'content', value: [{ type: 'text', text: output.content }, ...images] };
          return { type: output.success ? 'text' : 'error-text', value: output.content };
        },
      },
    ]);
  return Object.fromEntries(entries);
}

/** Tool definitions and a call handler for the `openai` package's Chat Completions. */
export function toOpenAiTools(kit: Toolkit, options: CallOptions = {}): OpenAiTools {
  return {
    get tools() {
      return kit.list(options).map(({ inputSchema, ...named }) => ({
        type: 'function' as const,
        function: { ...named, parameters: inputSchema },
      }));
    },
    async handle({ id, function: called }) {
      const { args, refusal } = readArguments(called?.arguments ?? '');
      const { content } = refusal ?? (await callAsModel(kit, called?.name ?? '', args, options));
      return { role: 'tool', tool_call_id: id, content };
    },
  };
}

/** Tool definitions and a call handler for the `@anthropic-ai/sdk` package's Messages. */
export function toAnthropicTools(kit: Toolkit, options: CallOptions = {}): AnthropicTools {
  return {
    get tools() {
      return kit
        .list(options)
        .map(({ inputSchema, ...named }) => ({ ...named, input_schema: inputSchema as ObjectSchema }));
    },
    async handle({ id, name, input }) {
      const result = await callAsModel(kit, name, input, options);
      const images = imagesOf(result).map(
        ({ mediaType, data }): AnthropicBlock => ({
          type: 'image',
          source: { type: 'base64', media_type: mediaType as AnthropicImageType, data },
        }),
      );
      const content = images.length > 0 ? [{ type: 'text' as const, text: result.content }, ...images] : result.content;
      return { type: 'tool_result', tool_use_id: id, content, is_error: !result.success };
    },
  };
}
