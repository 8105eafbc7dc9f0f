import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { type JsonObject, own } from '../support/values.js';
import { adapterError } from './adapter-error.js';
import { RepositoryApi } from './github-api.js';
import {
  CREATE_OPERATIONS,
  FETCH_OPERATIONS,
  type Operations,
  repositoryPath,
  UPDATE_OPERATIONS,
} from './github-operations.js';

export interface GitHubAdapterConfig {
  base_url?: string;
  auth?: { token?: string };
}

/** Reads and writes the issues, pull requests and files of a GitHub repository. */
export class GitHubAdapter implements ServiceAdapter {
  readonly id: string;
  readonly #baseUrl: string;
  readonly #headers: Record<string, string>;

  constructor(id: string, { base_url, auth }: GitHubAdapterConfig = {}) {
    this.id = id;
    this.#baseUrl = (base_url ?? 'https://api.github.com').replace(/\/$/, '');
    this.#headers = {
      Accept: 'application/json',
      'Content-Type': 'application/json',
      ...(auth?.token ? { Authorization: `Bearer ${auth.token}` } : {}),
    };
  }

  fetch(operation: string, params: JsonObject, _config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#perform(FETCH_OPERATIONS, operation, params, signal);
  }

  create(operation: string, params: JsonObject, _config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#perform(CREATE_OPERATIONS, operation, params, signal);
  }

  update(operation: string, params: JsonObject, _config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#perform(UPDATE_OPERATIONS, operation, params, signal);
  }

  async #perform(
    operations: Operations,
    name: string,
    params: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    const operation = own(operations, name);
    if (!operation) throw adapterError('ENGINE_ADAPTER_FAILED', `GitHubAdapter: unknown operation: ${name}`);
    const api = new RepositoryApi(this.#baseUrl, repositoryPath(params), { headers: this.#headers, signal });
    return operation(api, params);
  }
}
