import type { JSONObject, LanguageModelV3, LanguageModelV3CallOptions } from '@ai-sdk/provider';
import { ConfigError } from '../../core/errors.js';
import { type ModelSettings, modelSettings } from '../../engines/agent-settings.js';
import { mistakesIn, parseConfig } from '../../engines/config-schema.js';
import { secretFromEnv } from '../../engines/environment.js';
import { net } from '../../engines/net/net.js';
import type { Runtime } from '../../engines/runtime.js';
import type { RunOptions } from '../types.js';

/** A model with all that is needed to call it. */
export interface Model {
  sdk: LanguageModelV3;
  callOptions: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'temperature' | 'providerOptions'>;
  contextTokens: number;
  seesImages: boolean;
  retries: number;
  silenceMs: number;
  /** For messages. Both are absent for a model object of the AI SDK. */
  baseUrl?: string;
  keyVariable?: string;
}

interface Provider {
  baseUrl?: string;
  keyVariable?: string;
  /** The name under which the AI SDK reads this provider's options, and those that we set. */
  options: [name: string, defaults?: JSONObject];
  load(
    access: { baseURL: string; apiKey?: string; fetch: typeof fetch },
    settings: ModelSettings,
  ): Promise<LanguageModelV3>;
}

const usesResponses = ({ api, base_url }: ModelSettings): boolean => (api ? api === 'responses' : !base_url);

const PROVIDERS: Record<ModelSettings['provider'], Provider> = {
  openai: {
    baseUrl: 'https://api.openai.com/v1',
    keyVariable: 'OPENAI_API_KEY',
    // The conversation is kept here, so it must not depend on OpenAI keeping it too.
    options: ['openai', { store: false }],
    async load(access, settings) {
      const openai = (await import('@ai-sdk/openai')).createOpenAI(access);
      return usesResponses(settings) ? openai.responses(settings.id) : openai.chat(settings.id);
    },
  },
  anthropic: {
    baseUrl: 'https://api.anthropic.com/v1',
    keyVariable: 'ANTHROPIC_API_KEY',
    options: ['anthropic'],
    load: async (access, { id }) => (await import('@ai-sdk/anthropic')).createAnthropic(access)(id),
  },
  google: {
    baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
    keyVariable: 'GOOGLE_GENERATIVE_AI_API_KEY',
    options: ['google'],
    load: async (access, { id }) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(access)(id),
  },
  'openai-compatible': {
    options: ['compatible'],
    load: async (access, { id }) =>
      (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
        ...access,
        name: 'compatible',
        includeUsage: true,
      })(id),
  },
};

const NO_MODEL = `This agent has no model. Add these lines to its agent file:

model:
  provider: openai-compatible   # or openai, anthropic, google
  id: qwen3                     # the model's name
  base_url: http://localhost:11434/v1   # only for openai-compatible; this is Ollama's
  # api_key_env: MY_API_KEY     # the variable that holds the key, if the server needs one`;

/** A variable's name is seldom long with small letters and digits, and never holds a dash. */
const LOOKS_LIKE_KEY = /^(?=.*[a-z])(?=.*\d).{24,}$|-/;

function keyIn(variable: string, runtime: Runtime): string {
  if (process.env[variable]) return secretFromEnv(variable, runtime.secrets);
  if (LOOKS_LIKE_KEY.test(variable))
    throw new ConfigError(
      '`model.api_key_env` takes the name of a variable, not the key itself. Write `api_key_env: MY_API_KEY`, and set it:\n\nexport MY_API_KEY=...',
    );
  throw new ConfigError(
    `The model needs a key, and ${variable} is not set. Set it where Toolrig is started:\n\nexport ${variable}=...\n\n` +
      'Or name another variable in the agent file:\n\nmodel:\n  api_key_env: MY_API_KEY',
  );
}

function settingsFrom(given: object | undefined): ModelSettings {
  if (!given) throw new ConfigError(NO_MODEL);
  try {
    return parseConfig(modelSettings, given);
  } catch (error) {
    throw new ConfigError(
      mistakesIn(error)
        .map(({ path, message, hint }) => `${['model', ...path].join('.')}: ${message} ${hint}`)
        .join('\n'),
    );
  }
}

function withLimits(sdk: LanguageModelV3, settings: ModelSettings): Model {
  const isHosted = settings.provider !== 'openai-compatible';
  const [name, defaults] = PROVIDERS[settings.provider].options;
  const providerOptions = { [name]: { ...defaults, ...(settings.options as JSONObject) } };
  return {
    sdk,
    callOptions: { maxOutputTokens: settings.max_output_tokens, temperature: settings.temperature, providerOptions },
    contextTokens: settings.context_tokens ?? (isHosted ? 128_000 : 32_000),
    seesImages: settings.vision ?? isHosted,
    retries: settings.retries,
    silenceMs: settings.timeout_secs * 1000,
  };
}

/** Loads only the provider in use, and sends nothing. Throws a `ConfigError` that shows the lines to add. */
export async function connectModel(given: RunOptions['model'], runtime: Runtime): Promise<Model> {
  if (given && 'doStream' in given)
    return withLimits(given, runtime.settings.model ?? settingsFrom({ provider: 'openai', id: given.modelId }));
  const settings = settingsFrom(given ?? runtime.settings.model);
  const provider = PROVIDERS[settings.provider];
  const baseURL = settings.base_url ?? provider.baseUrl;
  if (!baseURL)
    throw new ConfigError(
      "An openai-compatible model needs its server's address. Add it:\n\nmodel:\n  base_url: http://localhost:11434/v1",
    );
  const { origin, pathname } = new URL(baseURL);
  const keyVariable = settings.api_key_env ?? provider.keyVariable;
  const access = {
    baseURL,
    apiKey: keyVariable && keyIn(keyVariable, runtime),
    fetch: runtime.use(net).fetchFrom(origin) as typeof fetch,
  };
  const model = withLimits(await provider.load(access, settings), settings);
  return { ...model, baseUrl: `${origin}${pathname}`.replace(/\/$/, ''), keyVariable };
}
