import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { messageOf } from '../support/user-error.js';
import type { JsonObject } from '../support/values.js';
import { adapterError, requiredSetting, throwIfAborted } from './adapter-error.js';

export interface SlackAdapterConfig {
  webhook_url: string;
}

/** Posts messages to a Slack incoming webhook. */
export class SlackAdapter implements ServiceAdapter {
  readonly id: string;
  readonly #webhookUrl: string;

  constructor(id: string, config: SlackAdapterConfig) {
    this.id = id;
    this.#webhookUrl = requiredSetting('SlackAdapter', 'webhook_url', config?.webhook_url);
  }

  async fetch(): Promise<ServiceResponse> {
    throw adapterError('ADAPTER_OP_UNSUPPORTED', 'SlackAdapter does not support fetch');
  }

  async create(
    operation: string,
    params: JsonObject,
    _config: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    if (operation !== 'post_message') {
      throw adapterError('ADAPTER_OP_UNSUPPORTED', `SlackAdapter: unsupported operation: ${operation}`);
    }
    const { text, blocks } = params;
    if (text === undefined || text === null) {
      throw adapterError('ADAPTER_VALIDATION_FAILED', 'SlackAdapter: text is required for post_message');
    }
    if (typeof text !== 'string') {
      throw adapterError('ADAPTER_VALIDATION_FAILED', `SlackAdapter: text must be a string, not ${typeof text}`);
    }

    const status = await this.#post(JSON.stringify({ text, blocks }), signal);
    if (status !== 200)
      throw adapterError('ADAPTER_REQUEST_FAILED', `Slack webhook returned HTTP ${status}`, { status });
    return { status, data: { ok: true } };
  }

  async update(): Promise<ServiceResponse> {
    throw adapterError('ADAPTER_OP_UNSUPPORTED', 'SlackAdapter does not support update');
  }

  async #post(body: string, signal: AbortSignal | undefined): Promise<number> {
    throwIfAborted(signal);
    try {
      const headers = { 'Content-Type': 'application/json' };
      const response = await fetch(this.#webhookUrl, { method: 'POST', headers, body, signal });
      // The status alone says whether the message was posted. Draining the body only frees the connection.
      await response.arrayBuffer().catch(() => undefined);
      return response.status;
    } catch (error) {
      throwIfAborted(signal);
      // fetch quotes a URL that it cannot parse, and this URL is a secret.
      const reason = messageOf(error).replaceAll(this.#webhookUrl, 'webhook_url');
      throw adapterError('ADAPTER_REQUEST_FAILED', `Slack webhook request failed: ${reason}`);
    }
  }
}
