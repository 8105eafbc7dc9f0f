import { copyData } from '../engine/copies.js';
import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { type WorkflowError, workflowError } from '../engine/workflow-error.js';
import { type JsonObject, own } from '../support/values.js';

export interface RecordedCall {
  method: 'fetch' | 'create' | 'update';
  operation: string;
  params: JsonObject;
}

/** An adapter that gives the reply set for each operation, and keeps a list of its calls. */
export class MockServiceRecorder implements ServiceAdapter {
  readonly id: string;
  readonly calls: RecordedCall[] = [];
  readonly #responses: Record<string, ServiceResponse>;

  constructor(id: string, responses: Record<string, ServiceResponse>) {
    this.id = id;
    this.#responses = responses;
  }

  fetch(operation: string, params: JsonObject, _config?: JsonObject, _signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#reply({ method: 'fetch', operation, params });
  }

  create(operation: string, params: JsonObject, _config?: JsonObject, _signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#reply({ method: 'create', operation, params });
  }

  update(operation: string, params: JsonObject, _config?: JsonObject, _signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#reply({ method: 'update', operation, params });
  }

  async #reply(call: RecordedCall): Promise<ServiceResponse> {
    this.calls.push(copyData(call));
    const response = own(this.#responses, call.operation);
    if (!response) throw noMockFor(call.operation);
    return copyData(response);
  }
}

export function noMockFor(operation: string): WorkflowError {
  return workflowError(
    'ENGINE_ADAPTER_FAILED',
    `MockServiceRecorder: no response configured for operation '${operation}'`,
  );
}
