import { suggestName } from '../support/suggest.js';
import { UserError } from '../support/user-error.js';
import type { LlmProvider } from './llm-provider.js';

export type ProviderName = 'openai' | 'anthropic';

export interface HostedModel {
  provider: ProviderName;
  model: string;
  baseUrl?: string | undefined;
}

export type ModelChoice = HostedModel | { module: LlmProvider; label: string };

type Environment = Record<string, string | undefined>;

export const KEY_VARIABLES: Record<ProviderName, string> = { openai: 'OPENAI_API_KEY', anthropic: 'ANTHROPIC_API_KEY' };

/** The named provider. With no name, OpenAI when there is a base URL or its key is set, and otherwise Anthropic. */
export function resolveProvider(name: string | undefined, env: Environment, baseUrl?: string): ProviderName {
  if (name === undefined) return baseUrl !== undefined || apiKey('openai', env) ? 'openai' : 'anthropic';
  if (Object.hasOwn(KEY_VARIABLES, name)) return name as ProviderName;
  const suggestion = suggestName(name, Object.keys(KEY_VARIABLES));
  throw new UserError(`Unknown provider '${name}'.`, {
    fix: `${suggestion} Other models need --base-url, for an OpenAI-compatible server, or --provider-module.`,
  });
}

/** A one-line problem when the model's key is not set. */
export function missingKey(choice: ModelChoice, env: Environment): string | undefined {
  if ('module' in choice || apiKey(choice.provider, env)) return undefined;
  const keyless = choice.baseUrl === undefined ? '' : ' If the server takes no key, any text will do.';
  return `${KEY_VARIABLES[choice.provider]} is not set, and ${modelLabel(choice)} needs it. Set it in the environment or in .env.${keyless}`;
}

/** The model as a fixture names it, such as `openai/gpt-4o`. */
export function modelLabel(choice: ModelChoice): string {
  return 'module' in choice ? choice.label : `${choice.provider}/${choice.model}`;
}

/** A blank key counts as unset. */
export function apiKey(provider: ProviderName, env: Environment): string | undefined {
  return env[KEY_VARIABLES[provider]]?.trim() || undefined;
}
