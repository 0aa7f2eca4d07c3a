import * as z from 'zod';
import { serviceUrl } from './net/settings.js';

export const modelSettings = z.strictObject({
  provider: z
    .enum(['openai', 'anthropic', 'google', 'openai-compatible'])
    .describe('`openai-compatible` covers Ollama, llama.cpp, vLLM and the like.'),
  id: z.string().min(1).describe("The model's name at the provider."),
  base_url: serviceUrl.optional().describe('Required for `openai-compatible`, such as `http://localhost:11434/v1`.'),
  api_key_env: z
    .string()
    .optional()
    .describe(
      'The variable that holds the key. Default: `OPENAI_API_KEY`, `ANTHROPIC_API_KEY`, `GOOGLE_GENERATIVE_AI_API_KEY`, or no key.',
    ),
  api: z
    .enum(['responses', 'chat'])
    .optional()
    .describe("Which of `openai`'s APIs to use. Default: `chat` with a `base_url`, else `responses`."),
  context_tokens: z
    .int()
    .min(500)
    .optional()
    .describe('The size of the context. Default: 128,000, or 32,000 for `openai-compatible`.'),
  max_output_tokens: z.int().positive().optional().describe('The longest reply.'),
  temperature: z.number().min(0).optional(),
  vision: z
    .boolean()
    .optional()
    .describe("Whether the model is shown tools' images. Default: true, except for `openai-compatible`."),
  retries: z.int().min(0).default(3).describe('Further attempts after a 429, a server error or a broken stream.'),
  timeout_secs: z.number().positive().default(300).describe('How long the model may stay silent.'),
  options: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The AI SDK's options for this provider, such as `reasoningEffort`."),
});

export type ModelSettings = z.output<typeof modelSettings>;

/** The keys of an agent file that only the built-in agent reads. */
export const agentSettingsShape = {
  model: modelSettings.optional().describe('The model of `run`, `chat` and `delegate`.'),
  max_turns: z
    .int()
    .positive()
    .default(50)
    .describe("The most requests to the model in one run, its sub-agents' included."),
  max_tokens: z
    .int()
    .positive()
    .optional()
    .describe("A run stops once it has used so many tokens, its sub-agents' included."),
  auto_plan: z
    .boolean()
    .default(true)
    .describe('With `plan_task` among the tools, plans long and planning-like prompts first.'),
  delegate_agents: z
    .record(z.string(), z.string())
    .optional()
    .describe('The agents that `delegate` can hand a task to: name to agent file.'),
};
