import { UserError } from '../../support/user-error.js';
import type { Model } from '../model.js';
import { apiKey, type HostedModel, missingKey, modelLabel } from '../model-choice.js';
import { Conversation } from './conversation.js';
import { describeEndpoint } from './endpoint.js';
import { patientFetch } from './patient-fetch.js';
import type { Connection } from './request-reply.js';

/** A shorter key is a placeholder for a server that takes none, and hiding it would garble the message. */
const SHORTEST_REAL_KEY = 8;

/** A model behind OpenAI's chat completions or Anthropic's messages. */
export async function hostedModel(
  choice: HostedModel,
  options: { strictBaseUrl: boolean; hideSecrets(text: string): string },
): Promise<Model> {
  const key = apiKey(choice.provider, process.env);
  if (key === undefined) throw new UserError(missingKey(choice, process.env) as string);
  const endpoint = describeEndpoint(choice, options.strictBaseUrl, process.env);
  const settings = { apiKey: key, baseURL: endpoint.baseUrl, fetch: patientFetch };
  const connection: Connection = {
    choice,
    endpoint,
    model:
      choice.provider === 'openai'
        ? (await import('@ai-sdk/openai')).createOpenAI(settings).chat(choice.model)
        : (await import('@ai-sdk/anthropic')).createAnthropic(settings).messages(choice.model),
    hideSecrets: (text) =>
      options.hideSecrets(key.length < SHORTEST_REAL_KEY ? text : text.replaceAll(key, '[REDACTED]')),
  };
  return {
    whyNoTools: endpoint.userTextOnly ? `${modelLabel(choice)} takes none. Choose another model.` : undefined,
    ask: (prompt, task) => new Conversation(connection, task).say(prompt),
  };
}
