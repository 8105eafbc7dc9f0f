import type { AgentQuestion } from '../engine/driver.js';
import type { JsonObject } from '../support/values.js';
import type { ModelUsage } from './agent-options.js';
import type { StepTools } from './tools/step-tools.js';

/** One agent step, while it is being answered. */
export interface Task {
  question: AgentQuestion;
  tools: StepTools;
  strict: boolean;
  timeoutSeconds: number;
  usage: ModelUsage;
  /** Fires when the recording is stopped. */
  signal: AbortSignal;
  progress(text: string): void;
}

export interface Answer {
  value: JsonObject;
  /** Asks for a better answer in the same conversation, where the model has one. */
  correct?(feedback: string): Promise<Answer>;
}

/** A hosted model or the user's provider module. */
export interface Model {
  /** Why it cannot answer a step that has tools, and what to do about that. */
  whyNoTools: string | undefined;
  /** Starts a fresh conversation. */
  ask(prompt: string, task: Task): Promise<Answer>;
}
