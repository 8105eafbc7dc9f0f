import { UserError } from '../../support/user-error.js';
import type { HostedModel } from '../model-choice.js';

const OWN_ADDRESSES = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com/v1' };
const ADDRESS_VARIABLES = { openai: 'OPENAI_BASE_URL', anthropic: 'ANTHROPIC_BASE_URL' };

/** Where a hosted model is, and what it can be asked for. */
export interface Endpoint {
  baseUrl: string;
  /** The answer comes as a call to a tool, rather than as text. */
  submitsByTool: boolean;
  jsonMode: boolean;
  allowsStrict: boolean;
  /** Takes one user message, and no system text or tools. */
  userTextOnly: boolean;
  maxOutputTokens: number | undefined;
}

export function describeEndpoint(choice: HostedModel, strictBaseUrl: boolean, env: NodeJS.ProcessEnv): Endpoint {
  const baseUrl = addressOf(choice, env);
  if (choice.provider === 'anthropic') {
    return {
      // Anthropic's own SDK takes the address without its version, so that is how people have it set.
      baseUrl: baseUrl.endsWith('/v1') ? baseUrl : `${baseUrl}/v1`,
      submitsByTool: true,
      jsonMode: false,
      allowsStrict: true,
      userTextOnly: false,
      maxOutputTokens: claudeOutputLimit(choice.model),
    };
  }
  // Compatible servers differ in what they make of `response_format`.
  const atOpenAi = baseUrl === OWN_ADDRESSES.openai;
  const userTextOnly = /^o1(-|$)/.test(choice.model);
  return {
    baseUrl,
    submitsByTool: false,
    jsonMode: atOpenAi && !userTextOnly,
    allowsStrict: atOpenAi || strictBaseUrl,
    userTextOnly,
    maxOutputTokens: undefined,
  };
}

function addressOf({ provider, baseUrl }: HostedModel, env: NodeJS.ProcessEnv): string {
  const variable = ADDRESS_VARIABLES[provider];
  const address = baseUrl ?? (env[variable]?.trim() || OWN_ADDRESSES[provider]);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return address.replace(/\/$/, '');
  throw new UserError(
    `${baseUrl === undefined ? variable : "The model's base URL"} is not a plain http or https URL.`,
    {
      fix: 'Write it like http://localhost:11434/v1, with no user name or password.',
    },
  );
}

function claudeOutputLimit(model: string): number {
  if (/claude-3[-.]5/.test(model)) return 8192;
  return /claude-3-[a-z]/.test(model) ? 4096 : 16384;
}
