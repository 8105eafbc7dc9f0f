import {
  APICallError,
  generateText,
  type LanguageModelMiddleware,
  type ModelMessage,
  type ToolSet,
  wrapLanguageModel,
} from 'ai';
import { UserError } from '../../support/user-error.js';
import type { JsonSchema } from '../../workflow/definition.js';
import { AgentFailure } from '../agent-failure.js';
import type { Task } from '../model.js';
import { type HostedModel, modelLabel } from '../model-choice.js';
import { RequestTimeout, timedRequest } from '../timed-request.js';
import type { Endpoint } from './endpoint.js';

const TRIES = 3;
/** The SDK honours a `Retry-After` below this, and would answer a longer one by trying again too early. */
const LONGEST_WAIT_SECONDS = 60;

export interface Connection {
  choice: HostedModel;
  endpoint: Endpoint;
  model: Parameters<typeof wrapLanguageModel>[0]['model'];
  hideSecrets(text: string): string;
}

export interface ModelRequest {
  system: string | undefined;
  messages: ModelMessage[];
  tools: ToolSet;
  responseFormat: { type: 'json'; schema?: JsonSchema } | undefined;
}

export type Reply = Awaited<ReturnType<typeof generateText<ToolSet>>>;

/** One turn of a conversation. The SDK writes the request, reads the reply, and tries again where that may help. */
export async function requestReply(connection: Connection, task: Task, request: ModelRequest): Promise<Reply> {
  const { responseFormat, messages, ...prompt } = request;
  const middleware: LanguageModelMiddleware = {
    specificationVersion: 'v3',
    // Each try passes through here, so each has its own time limit.
    async wrapGenerate({ model, params }) {
      try {
        const result = await timedRequest(modelLabel(connection.choice), task, (abortSignal) =>
          // The SDK's own way to set a format also parses the answer, and less leniently than we do.
          model.doGenerate({ ...params, responseFormat, abortSignal }),
        );
        // Warnings are about the SDK's options, which our users cannot set, and it would print them.
        return { ...result, warnings: [] };
      } catch (error) {
        throw withRetryAdvice(error, task);
      }
    },
  };
  const reply = await generateText({
    ...prompt,
    // The SDK checks every message that it is given here, which in a long tool loop costs more than all else.
    messages: messages.slice(0, 1),
    prepareStep: () => ({ messages }),
    model: wrapLanguageModel({ model: connection.model, middleware }),
    maxOutputTokens: connection.endpoint.maxOutputTokens,
    maxRetries: TRIES - 1,
    abortSignal: task.signal,
  });
  task.usage.inputTokens += reply.usage.inputTokens ?? 0;
  task.usage.outputTokens += reply.usage.outputTokens ?? 0;
  return reply;
}

/** The wait that a reply asks for. The header holds seconds or a date. */
export function retryAfterSeconds(error: APICallError): number | undefined {
  const header = error.responseHeaders?.['retry-after'];
  if (!header) return undefined;
  const seconds = Number.isNaN(Number(header)) ? (Date.parse(header) - Date.now()) / 1000 : Number(header);
  return seconds > 0 ? Math.ceil(seconds) : undefined;
}

function withRetryAdvice(error: unknown, task: Task): unknown {
  if (error instanceof RequestTimeout) {
    task.progress(error.message);
    return new APICallError({
      message: error.message,
      cause: error,
      url: '',
      requestBodyValues: {},
      isRetryable: true,
    });
  }
  if (!APICallError.isInstance(error) || !error.isRetryable) return error;
  // The recorder refused the request, which the SDK takes for a lost connection.
  if (error.cause instanceof UserError) return new AgentFailure(error.cause.message);
  task.progress(error.statusCode === undefined ? 'the connection failed' : `got HTTP ${error.statusCode}`);
  const waitIsShort = (retryAfterSeconds(error) ?? 0) < LONGEST_WAIT_SECONDS;
  return waitIsShort ? error : new APICallError({ ...error, message: error.message, isRetryable: false });
}
