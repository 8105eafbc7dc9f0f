import type { JsonObject } from '../support/values.js';

export interface ServiceResponse {
  status: number;
  data: unknown;
}

export interface ServiceAdapter {
  readonly id: string;
  config_schema?: JsonObject;
  defaultRetryAfterSeconds?: number;
  fetch(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse>;
  create(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse>;
  update(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse>;
  delete?(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse>;
}

export interface StepHandlerInputs {
  params: JsonObject;
}

export interface StepContext {
  run_id: string;
  run_params: JsonObject;
  config: JsonObject;
  resources?: JsonObject;
}

export interface StepHandlerResult {
  data?: JsonObject;
  warn?: { message: string };
  abort?: { message: string };
  state_update?: JsonObject;
}

export interface StepHandler {
  readonly id: string;
  uses_resources?: readonly string[];
  execute(inputs: StepHandlerInputs, context: StepContext, signal?: AbortSignal): Promise<StepHandlerResult>;
}

export interface ProcessorContent {
  text: string;
  metadata: JsonObject;
}

export interface Processor {
  readonly id: string;
  process(content: ProcessorContent, config: JsonObject): Promise<ProcessorContent>;
}
