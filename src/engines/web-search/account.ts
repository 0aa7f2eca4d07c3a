import { ToolError } from '../../core/errors.js';
import type { Secrets } from '../../core/secrets.js';
import { suggest } from '../../core/suggest.js';
import { missingVariable, secretFromEnv } from '../environment.js';
import { PROVIDER_NAMES, type ProviderName, type SearchSettings } from './settings.js';

/** Whom to ask, and as whom. */
export interface Account {
  provider: ProviderName;
  key: string | undefined;
  /** Where the key is, or would be, read from. */
  keyVariable: string;
  baseUrl: string | undefined;
  cx: string | undefined;
}

const WITHOUT_KEYS: readonly ProviderName[] = ['searxng', 'duckduckgo', 'playwright'];
const KEY_IS_OPTIONAL: readonly ProviderName[] = ['firecrawl', 'tavily'];

/** The variable of this name that is set, with our prefix or without. */
const setVariable = (name: string): string | undefined =>
  [`TOOLRIG_${name}`, name].find((spelling) => process.env[spelling]);

const fromEnv = (name: string): string | undefined => process.env[setVariable(name) ?? ''];

const keyVariableOf = (provider: ProviderName): string => `${provider.toUpperCase()}_API_KEY`;

function providerOf(settings: SearchSettings, cx: string | undefined): ProviderName {
  if (settings.provider) return settings.provider;
  const keyed = PROVIDER_NAMES.filter((name) => !WITHOUT_KEYS.includes(name));
  // A key written in the config must not follow the environment to another provider.
  if (settings.api_key || settings.api_key_env)
    return (
      keyed.find((name) => settings.api_key_env?.toLowerCase().split('_').includes(name)) ??
      (settings.cx ? 'google' : 'firecrawl')
    );
  const named = process.env.TOOLRIG_SEARCH_PROVIDER?.trim().toLowerCase();
  if (named) {
    if (PROVIDER_NAMES.includes(named as ProviderName)) return named as ProviderName;
    throw new ToolError(
      'invalid_config',
      `TOOLRIG_SEARCH_PROVIDER names no provider: "${named}".`,
      suggest(named, PROVIDER_NAMES),
    );
  }
  if (fromEnv('SEARXNG_URL')) return 'searxng';
  // GOOGLE_API_KEY alone is more often a key to Google's models.
  return keyed.find((name) => setVariable(keyVariableOf(name)) && (name !== 'google' || cx)) ?? 'duckduckgo';
}

export function accountOf(settings: SearchSettings, secrets: Secrets): Account {
  const cx = settings.cx ?? fromEnv('GOOGLE_CSE_ID');
  const provider = providerOf(settings, cx);
  const keyVariable = settings.api_key_env ?? setVariable(keyVariableOf(provider)) ?? keyVariableOf(provider);
  const goesWithout = KEY_IS_OPTIONAL.includes(provider) && !settings.api_key_env && !process.env[keyVariable];
  const key = WITHOUT_KEYS.includes(provider)
    ? undefined
    : (settings.api_key ?? (goesWithout ? undefined : secretFromEnv(keyVariable, secrets)));
  const baseUrl = settings.base_url ?? (provider === 'searxng' ? fromEnv('SEARXNG_URL') : undefined);
  if (provider === 'searxng' && !baseUrl) throw missingVariable('TOOLRIG_SEARXNG_URL');
  if (provider === 'google' && !cx) throw missingVariable('GOOGLE_CSE_ID');
  return { provider, key, keyVariable, baseUrl, cx };
}
