import { promises as files } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import { errorCodeOf } from '../support/error-code.js';
import { BODY_LIMIT, tooLarge } from '../support/limits.js';
import { lineAt } from '../support/read-text.js';
import { messageOf } from '../support/user-error.js';
import type { JsonObject } from '../support/values.js';
import { adapterError, throwIfAborted } from './adapter-error.js';

/** Reads a text file by its absolute path. */
export class FileSystemAdapter implements ServiceAdapter {
  readonly id: string;

  constructor(id: string) {
    this.id = id;
  }

  async fetch(
    operation: string,
    params: JsonObject,
    _config: JsonObject,
    signal?: AbortSignal,
  ): Promise<ServiceResponse> {
    if (operation !== 'read') throw adapterError('ENGINE_ADAPTER_FAILED', `unknown operation: ${operation}`);
    const { path } = params;
    if (typeof path !== 'string' || path.trim() === '')
      throw adapterError('VALIDATION_EMPTY_VALUE', 'path is required');
    if (!isAbsolute(path)) throw adapterError('VALIDATION_INPUT_SCHEMA', 'path must be absolute');

    const bytes = await read(path, signal);
    const content = bytes.toString();
    return {
      status: 200,
      data: { content, path, line_count: lineAt(content, content.length), size_bytes: bytes.length },
    };
  }

  async create(): Promise<ServiceResponse> {
    throw adapterError('ENGINE_ADAPTER_FAILED', 'not supported');
  }

  async update(): Promise<ServiceResponse> {
    throw adapterError('ENGINE_ADAPTER_FAILED', 'not supported');
  }
}

async function read(path: string, signal: AbortSignal | undefined): Promise<Buffer> {
  try {
    if ((await files.stat(path)).size > BODY_LIMIT.bytes) throw tooLarge(BODY_LIMIT, { file: path });
    return await files.readFile(path, { signal });
  } catch (error) {
    throwIfAborted(signal);
    if (errorCodeOf(error) === 'ENOENT') {
      throw adapterError('RESOURCE_FETCH_FAILED', `file not found: ${path}`);
    }
    throw adapterError('ENGINE_ADAPTER_FAILED', messageOf(error));
  }
}
