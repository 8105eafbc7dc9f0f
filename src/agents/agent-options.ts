import type { WorkflowDefinition } from '../workflow/definition.js';
import type { ModelChoice } from './model-choice.js';

export interface AgentOptions {
  definition: WorkflowDefinition;
  /** The agent steps that may go to a model. */
  steps: string[];
  /** The working folder of the tool servers. */
  root: string;
  choice: ModelChoice;
  /** Leave it out unless the user set it: the default depends on the step. */
  schemaRetries?: number | undefined;
  llmTimeoutSeconds?: number | undefined;
  strictBaseUrl?: boolean | undefined;
  /** Stops a tool server that is still starting, when there is no `close` to call yet. */
  signal?: AbortSignal | undefined;
  hideSecrets(text: string): string;
  /** Gets the variables that the workflow declares for a tool server, with `${NAME}` filled in. */
  noteSecrets(env: Record<string, string>): void;
  progress(step: string, text: string): void;
}

export interface ModelUsage {
  requests: number;
  inputTokens: number;
  outputTokens: number;
}
