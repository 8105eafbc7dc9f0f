import type { JsonObject } from '../support/values.js';
import type { JsonSchema, ServiceMethod } from '../workflow/definition.js';
import type { StepContext } from './extensions.js';

/** The engine's only sources of time, ids and waiting. */
export interface Runtime {
  now(): Date;
  /** What the `from_now` filter takes as the present in a step's text. Read only when that filter is used. */
  templateTime(step: string): Date;
  newId(): string;
  /** Waits for a retry or a rate limit. */
  sleep(ms: number): Promise<void>;
  /** Starts an attempt's time limit, and returns the function that ends it. By default it is a plain timer. */
  startLimit?(ms: number, expire: () => void): () => void;
}

interface Attempt {
  step: string;
  /** Counts from 1. */
  attempt: number;
  params: JsonObject;
  signal: AbortSignal;
  timeoutMs: number;
  /** Times the attempt out now, exactly as if `timeoutMs` had passed. */
  expire(): void;
}

export interface ServiceCall extends Attempt {
  kind: 'service';
  service: string;
  adapter: string;
  method: ServiceMethod;
  operation: string;
  config: JsonObject;
}

interface HandlerCall extends Attempt {
  kind: 'handler';
  handler: string;
  context: StepContext;
}

export type StepCall = ServiceCall | HandlerCall;

/** Does the work of service and handler steps, finalizers included. */
export interface StepWorker {
  /** False when the step's adapter or handler is missing. */
  canPerform(step: string): boolean;
  /** Resolves to what the adapter or handler returned, and rejects with what it threw. */
  perform(call: StepCall): Promise<unknown>;
  defaultRetryAfterSeconds(adapter: string): number | undefined;
}

/** All that an agent step is asked. */
export interface AgentQuestion {
  step: string;
  /** The rendered `prompt`, or else the description. */
  prompt: string;
  profile?: string;
  schema?: JsonSchema;
  /** Each is `server:tool`. */
  tools?: string[];
}

export interface ToolCall {
  server_id: string;
  tool: string;
  args: JsonObject;
  result: string | null;
  duration_ms: number;
  error?: string;
}

export interface AnswerRefusal {
  /** Such as `Invalid input for step 'decide'`. */
  message: string;
  errors: { path: string; message: string; keyword: string }[];
}

/** Hands an answer to the engine. Resolves to a refusal while the step stays open for another answer. */
export type SubmitAnswer = (answer: JsonObject, toolCalls?: ToolCall[]) => Promise<AnswerRefusal | undefined>;

/** All that a gate shows. */
export interface GateQuestion {
  step: string;
  choices: string[];
  preview: JsonObject;
  /** The rendered `gate.message`. */
  message?: string;
  /** The step's rendered `prompt`. */
  prompt?: string;
}

/** What `driveRun` needs to take a run to its end. An error thrown by any of these leaves `driveRun` unchanged. */
export interface RunDriver {
  runtime: Runtime;
  worker: StepWorker;
  /** Submits answers until one settles the step, or throws. */
  answerAgent(question: AgentQuestion, submit: SubmitAnswer): Promise<void>;
  answerGate(question: GateQuestion): Promise<string>;
  /** Messages with which an agent step fails, in turn, before it is asked. The run is reopened after each. */
  agentErrors?: Record<string, string[]> | undefined;
  /** Called before a step does any work. */
  stepStarted?(step: string): void;
  /** Called once for each step, guard and finalizer that ran, with its final error if it failed. */
  stepEnded?(step: string, error: { code: string; message: string } | undefined): void;
}
