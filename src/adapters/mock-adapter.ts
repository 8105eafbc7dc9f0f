import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { type JsonObject, own } from '../support/values.js';
import { adapterError, throwIfAborted } from './adapter-error.js';

/** Gives one fixed reply for each operation, whatever the method and params. */
export class MockAdapter implements ServiceAdapter {
  readonly id: string;
  readonly #responses: Record<string, ServiceResponse>;

  constructor(id: string, responses: Record<string, ServiceResponse> = {}) {
    this.id = id;
    this.#responses = responses;
  }

  fetch(operation: string, _params?: JsonObject, _config?: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#reply(operation, signal);
  }

  create(
    operation: string,
    _params?: JsonObject,
    _config?: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    return this.#reply(operation, signal);
  }

  update(
    operation: string,
    _params?: JsonObject,
    _config?: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    return this.#reply(operation, signal);
  }

  delete(
    operation: string,
    _params?: JsonObject,
    _config?: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    return this.#reply(operation, signal);
  }

  async #reply(operation: string, signal: AbortSignal | undefined): Promise<ServiceResponse> {
    throwIfAborted(signal);
    const response = own(this.#responses, operation);
    if (!response) throw adapterError('ENGINE_ADAPTER_FAILED', `MockAdapter: unknown operation: ${operation}`);
    return response;
  }
}
