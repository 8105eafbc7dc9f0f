import { APICallError, RetryError } from 'ai';
import { messageOf } from '../../support/user-error.js';
import { AgentFailure } from '../agent-failure.js';
import { KEY_VARIABLES, modelLabel } from '../model-choice.js';
import { type Connection, type Reply, retryAfterSeconds } from './request-reply.js';

const QUOTED_CHARACTERS = 300;
const CHECK_ADDRESS = "Check the model's base URL, which for most servers ends in /v1, and that the server is running.";

/** What went wrong with a request, once the SDK has stopped trying. */
export function explainFailure(thrown: unknown, connection: Connection): AgentFailure {
  const error = lastError(thrown);
  const label = modelLabel(connection.choice);
  const tries = RetryError.isInstance(thrown) ? ` after ${thrown.errors.length} tries` : '';
  const said = quote(messageOf(error), connection);
  if (!APICallError.isInstance(error)) return new AgentFailure(`The call to ${label} failed: ${said}`, CHECK_ADDRESS);
  if (error.cause instanceof AgentFailure) return error.cause;

  const status = error.statusCode;
  const where = `${label} at ${new URL(connection.endpoint.baseUrl).origin}`;
  if (status === undefined) return new AgentFailure(`${where} could not be reached${tries}: ${said}`, CHECK_ADDRESS);
  if (status < 300)
    return new AgentFailure(`${where} sent something other than a model's reply: ${said}`, CHECK_ADDRESS);
  // Providers quote the ends of a key that they reject, so their words are left out.
  const reason = status === 401 ? 'the key was not accepted.' : said;
  return new AgentFailure(
    `${where} answered HTTP ${status}${tries}: ${reason}`,
    fixForStatus(status, error, connection),
  );
}

/** A reply that came, but must not be used. */
export function explainStop({ finishReason, text }: Reply, connection: Connection): AgentFailure | undefined {
  const label = modelLabel(connection.choice);
  if (finishReason === 'length') {
    return new AgentFailure(
      `The reply of ${label} was cut off at its token limit.`,
      'Ask for a shorter answer, shorten the prompt, or choose a model with a higher limit.',
    );
  }
  if (finishReason !== 'content-filter') return undefined;
  return new AgentFailure(
    `${label} refused to answer${text ? `: ${quote(text, connection)}` : '.'}`,
    'Reword the prompt, choose another model, or give the answer with --answer.',
  );
}

export function explainNoAnswer({ text }: Reply, connection: Connection): AgentFailure {
  const last = text.trim() ? `Its last reply: ${quote(text, connection)}` : 'Its last reply had no text.';
  return new AgentFailure(
    `${modelLabel(connection.choice)} gave no JSON object, though asked twice. ${last}`,
    'Say in the prompt which fields to return, choose another model, or give the answer with --answer.',
  );
}

export function isBadRequest(thrown: unknown): boolean {
  const error = lastError(thrown);
  return APICallError.isInstance(error) && (error.statusCode === 400 || error.statusCode === 422);
}

function lastError(thrown: unknown): unknown {
  return RetryError.isInstance(thrown) ? thrown.lastError : thrown;
}

function fixForStatus(status: number, error: APICallError, { choice }: Connection): string {
  if (status === 401) return `Check ${KEY_VARIABLES[choice.provider]}.`;
  if (status === 403) return `Check that ${KEY_VARIABLES[choice.provider]} may use this model.`;
  if (status === 404) return "Check the model's name, and its base URL, which for most servers ends in /v1.";
  const wait = retryAfterSeconds(error);
  if (wait !== undefined) return `It asks for a wait of ${wait} s. Record again after that.`;
  if (status === 429) return "Check the account's rate limit and credit, then record again.";
  if (status >= 500) return "The fault is on the provider's side. Record again later.";
  return "Check the model's name, and that it takes a prompt of this size and the step's tools.";
}

/** Secrets go first: one that is cut short can no longer be found. */
function quote(text: string, { hideSecrets }: Connection): string {
  const line = hideSecrets(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  return line.length > QUOTED_CHARACTERS ? `${line.slice(0, QUOTED_CHARACTERS)}…` : line;
}
