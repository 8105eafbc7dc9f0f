import { copyData } from '../engine/copies.js';
import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { type WorkflowError, workflowError } from '../engine/workflow-error.js';
import { type JsonObject, own } from '../support/values.js';
import { errorOfMock, type MockOperations, replyInTurn } from './mock-replies.js';

export interface RecordedCall {
  method: 'fetch' | 'create' | 'update';
  operation: string;
  params: JsonObject;
}

/** An adapter that answers as a service's `mocks` in a fixture do, and keeps a list of its calls. */
export class MockServiceRecorder implements ServiceAdapter {
  readonly id: string;
  readonly calls: RecordedCall[] = [];
  readonly #responses: MockOperations;
  readonly #turns = new Map<string, number>();

  constructor(id: string, responses: MockOperations) {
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
    const turn = this.#turns.get(call.operation) ?? 0;
    this.#turns.set(call.operation, turn + 1);
    const response = replyInTurn(own(this.#responses, call.operation), turn);
    if (!response) throw noMockFor(call.operation);
    if ('error' in response) throw errorOfMock(response);
    return copyData(response);
  }
}

export function noMockFor(operation: string): WorkflowError {
  return workflowError(
    'ENGINE_ADAPTER_FAILED',
    `MockServiceRecorder: no response configured for operation '${operation}'`,
  );
}
