import { jsonSchema, type ModelMessage, type ToolResultPart, type ToolSet } from 'ai';
import { messageOf } from '../../support/user-error.js';
import { isObject, type JsonObject } from '../../support/values.js';
import { AgentFailure } from '../agent-failure.js';
import { findAnswer } from '../find-answer.js';
import type { Answer, Task } from '../model.js';
import { ANSWER_NOW, NO_ANSWER_FOUND, SUBMIT_DESCRIPTION, SUBMIT_TOOL, systemText } from '../wording.js';
import { explainFailure, explainNoAnswer, explainStop, isBadRequest } from './explain-failure.js';
import { type Connection, type ModelRequest, type Reply, requestReply } from './request-reply.js';

/** One conversation with a hosted model, from the prompt through any tool calls to the answer. */
export class Conversation {
  readonly #connection: Connection;
  readonly #task: Task;
  readonly #messages: ModelMessage[] = [];

  constructor(connection: Connection, task: Task) {
    this.#connection = connection;
    this.#task = task;
  }

  /** Says this, then runs the tools that the model calls until it answers. */
  async say(text: string): Promise<Answer> {
    const { question, tools } = this.#task;
    const merged = this.#connection.endpoint.userTextOnly && this.#messages.length === 0;
    this.#addUserText(merged ? `${systemText(question)}\n\n${text}` : text);

    let reminded = false;
    for (;;) {
      const mayCallTools = tools.definitions.length > 0 && !tools.exhausted;
      const reply = await this.#nextReply(mayCallTools);
      await this.#runTools(reply);
      const value = answerIn(reply);
      if (value) return { value, correct: (feedback) => this.say(feedback) };

      if (mayCallTools && reply.toolCalls.some(({ toolName }) => toolName !== SUBMIT_TOOL)) {
        if (tools.exhausted) this.#addUserText(ANSWER_NOW);
      } else {
        if (reminded) throw explainNoAnswer(reply, this.#connection);
        reminded = true;
        this.#addUserText(NO_ANSWER_FOUND);
      }
    }
  }

  async #nextReply(withTools: boolean): Promise<Reply> {
    const task = this.#task;
    const strict = task.strict && this.#connection.endpoint.allowsStrict;
    let reply: Reply;
    try {
      reply = await requestReply(this.#connection, task, this.#request(withTools, strict));
    } catch (error) {
      if (error instanceof AgentFailure) throw error;
      if (!strict || !isBadRequest(error)) throw explainFailure(error, this.#connection);
      // Providers take only some schemas for strict output. The engine checks the answer either way.
      task.progress('strict output was refused, so asking without it');
      task.strict = false;
      return this.#nextReply(withTools);
    }
    const failure = explainStop(reply, this.#connection);
    if (failure) throw failure;
    // The SDK adds results of its own for calls that it finds invalid, and we give every call one.
    this.#messages.push(...reply.response.messages.filter(({ role }) => role === 'assistant'));
    return reply;
  }

  #request(withTools: boolean, strict: boolean): ModelRequest {
    const { question, tools } = this.#task;
    const { schema } = question;
    const { submitsByTool, jsonMode, userTextOnly } = this.#connection.endpoint;
    const offered: ToolSet = Object.fromEntries(
      (withTools ? tools.definitions : []).map(({ name, description, inputSchema }) => [
        name,
        { description, inputSchema: jsonSchema(inputSchema) },
      ]),
    );
    let responseFormat: ModelRequest['responseFormat'];
    if (submitsByTool && schema) {
      const inputSchema = jsonSchema({ ...schema, type: 'object' });
      offered[SUBMIT_TOOL] = { description: SUBMIT_DESCRIPTION, inputSchema, strict: strict || undefined };
    } else if (strict && schema) {
      responseFormat = { type: 'json', schema };
    } else if (jsonMode && !withTools) {
      responseFormat = { type: 'json' };
    }
    return {
      system: userTextOnly ? undefined : systemText(question),
      messages: this.#messages,
      tools: offered,
      responseFormat,
    };
  }

  /** Every call gets a result, since providers refuse a conversation that goes on without one. */
  async #runTools({ toolCalls }: Reply): Promise<void> {
    const results: ToolResultPart[] = [];
    for (const { toolCallId, toolName, input } of toolCalls) {
      const value = toolName === SUBMIT_TOOL ? 'Received.' : await this.#resultText(toolName, input);
      results.push({ type: 'tool-result', toolCallId, toolName, output: { type: 'text', value } });
    }
    if (results.length > 0) this.#messages.push({ role: 'tool', content: results });
  }

  async #resultText(name: string, args: unknown): Promise<string> {
    try {
      return JSON.stringify(await this.#task.tools.call(name, args));
    } catch (error) {
      this.#task.tools.assertServersRunning();
      return `Error: ${messageOf(error)}`;
    }
  }

  #addUserText(content: string): void {
    this.#messages.push({ role: 'user', content });
  }
}

/** Text beside a tool call is the model thinking aloud, and no answer. */
function answerIn({ text, toolCalls }: Reply): JsonObject | undefined {
  if (toolCalls.length === 0) return findAnswer(text);
  const submitted: unknown = toolCalls.findLast(({ toolName }) => toolName === SUBMIT_TOOL)?.input;
  return isObject(submitted) ? submitted : undefined;
}
