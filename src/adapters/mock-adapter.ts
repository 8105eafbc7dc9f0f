import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { type JsonObject, own } from '../support/values.js';
import { adapterError, throwIfAborted } from './adapter-error.js';

type Call = Parameters<MockAdapter['fetch']>;

/** Gives one fixed reply for each operation, whatever the method and params. */
export class MockAdapter implements ServiceAdapter {
  readonly id: string;
  readonly #responses: Record<string, ServiceResponse>;

  constructor(id: string, responses: Record<string, ServiceResponse> = {}) {
    this.id = id;
    this.#responses = responses;
  }

  async fetch(
    operation: string,
    _params?: JsonObject,
    _config?: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    throwIfAborted(signal);
    const response = own(this.#responses, operation);
    if (!response) throw adapterError('ENGINE_ADAPTER_FAILED', `MockAdapter: unknown operation: ${operation}`);
    return response;
  }

  create(...call: Call): Promise<ServiceResponse> {
    return this.fetch(...call);
  }

  update(...call: Call): Promise<ServiceResponse> {
    return this.fetch(...call);
  }

  delete(...call: Call): Promise<ServiceResponse> {
    return this.fetch(...call);
  }
}
