import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { isObject, type JsonObject } from '../support/values.js';
import { adapterError, requiredSetting } from './adapter-error.js';
import { requestJson } from './request-json.js';

export interface HttpAdapterConfig {
  base_url: string;
  headers?: Record<string, string>;
  auth?: { type: 'bearer' | 'basic' | 'header'; token?: string; header_name?: string };
}

/** A JSON service whose operations are paths under `base_url`. */
export class GenericHttpAdapter implements ServiceAdapter {
  readonly id: string;
  readonly #baseUrl: string;
  readonly #headers: JsonObject | undefined;
  readonly #authHeader: JsonObject;

  constructor(id: string, config: HttpAdapterConfig) {
    this.id = id;
    this.#baseUrl = requiredSetting('GenericHttpAdapter', 'base_url', config?.base_url);
    this.#headers = config.headers;
    this.#authHeader = config.auth ? authHeader(config.auth) : {};
  }

  fetch(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    const query = new URLSearchParams(params as Record<string, string>);
    return this.#request(`${operation}?${query}`, { method: 'GET', signal }, config);
  }

  create(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#request(operation, { method: 'POST', body: JSON.stringify(params), signal }, config);
  }

  update(operation: string, params: JsonObject, config: JsonObject, signal?: AbortSignal): Promise<ServiceResponse> {
    return this.#request(operation, { method: 'PATCH', body: JSON.stringify(params), signal }, config);
  }

  async #request(path: string, init: RequestInit, stepConfig: JsonObject | undefined): Promise<ServiceResponse> {
    const contentType = init.body === undefined ? {} : { 'Content-Type': 'application/json' };
    const headers = mergeHeaders([contentType, this.#headers, stepConfig?.headers, this.#authHeader]);
    const { status, data } = await requestJson(`${this.#baseUrl}/${path}`, { ...init, headers });
    return { status, data };
  }
}

function authHeader({ type, token, header_name }: NonNullable<HttpAdapterConfig['auth']>): JsonObject {
  // YAML reads a blank `token:` as null, and one made of digits as a number.
  if (token === undefined || token === null) return {};
  if (type === 'bearer') return { Authorization: `Bearer ${token}` };
  if (type === 'basic') return { Authorization: `Basic ${Buffer.from(String(token)).toString('base64')}` };
  if (type === 'header') return { [header_name ?? 'X-Auth-Token']: token };
  throw adapterError(
    'ADAPTER_VALIDATION_FAILED',
    `GenericHttpAdapter: config.auth.type must be bearer, basic or header, not '${type}'`,
  );
}

/** A later source wins, however it capitalises the name. */
function mergeHeaders(sources: unknown[]): Record<string, string> {
  const entries = sources.filter(isObject).flatMap((source) => Object.entries(source));
  return Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), String(value)]));
}
