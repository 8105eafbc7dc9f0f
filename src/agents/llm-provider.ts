import type { ToolCall } from '../engine/driver.js';
import type { JsonObject } from '../support/values.js';
import type { JsonSchema } from '../workflow/definition.js';

export interface ToolDefinition {
  /** `server:tool`, as the step lists it. */
  id: string;
  serverId: string;
  /** The bare name, under which the model is offered the tool. */
  name: string;
  description: string;
  inputSchema: JsonSchema;
}

/** Calls a tool by its `id` or its `name`. Resolves to the MCP result, and rejects when the call fails. */
export type ToolExecutor = (tool: string, args: JsonObject) => Promise<unknown>;

export interface ToolStepOptions {
  inputSchema?: JsonSchema | undefined;
  agentProfileInstructions?: string | undefined;
  maxToolCalls: number;
  maxFanOut?: number | undefined;
  toolTimeoutMs: number;
}

export interface ToolStepResult {
  output: JsonObject;
  /** Not read: the fixture shows the calls that went through the executor. */
  toolCalls?: ToolCall[];
}

/** A model of the user's own, for `record --provider-module`. */
export abstract class LlmProvider {
  abstract callStep(prompt: string, schema?: JsonSchema, profileText?: string): Promise<JsonObject>;
}

/** A provider that can also answer steps that have `tools`. */
export abstract class ToolCapableLlmProvider extends LlmProvider {
  abstract callStepWithTools(
    prompt: string,
    tools: ToolDefinition[],
    executor: ToolExecutor,
    options: ToolStepOptions,
  ): Promise<ToolStepResult>;
}
