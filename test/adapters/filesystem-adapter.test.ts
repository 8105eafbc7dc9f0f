import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createDefaultRegistry } from '../../src/index.js';
import { createProject } from '../helpers/project.js';

const adapter = createDefaultRegistry().getAdapter('filesystem');

test('a file comes with its lines and bytes counted, in the key order that the hash depends on', async () => {
  const path = createProject({ 'a.txt': 'é\nb\n' }).path('a.txt');
  const reply = await adapter.fetch('read', { path }, {});
  expect(JSON.stringify(reply)).toBe(
    JSON.stringify({ status: 200, data: { content: 'é\nb\n', path, line_count: 3, size_bytes: 5 } }),
  );
});

test('each failure has its code', async () => {
  const project = createProject({ 'huge.txt': '' });
  truncateSync(project.path('huge.txt'), 65 * 1024 * 1024);
  const failure = (call) => call.catch(({ code, message }) => `${code}: ${message}`);
  const read = (path, signal) => failure(adapter.fetch('read', { path }, {}, signal));

  expect(await read(' ')).toBe('VALIDATION_EMPTY_VALUE: path is required');
  expect(await read(7)).toBe('VALIDATION_EMPTY_VALUE: path is required');
  expect(await read('a.txt')).toBe('VALIDATION_INPUT_SCHEMA: path must be absolute');
  expect(await read(project.path('no'))).toBe(`RESOURCE_FETCH_FAILED: file not found: ${project.path('no')}`);
  expect(await read(project.root)).toMatch(/^ENGINE_ADAPTER_FAILED: EISDIR/);
  expect(await read(project.path('huge.txt'))).toMatch(/^ENGINE_ADAPTER_FAILED: .*size limit.*64 MB/);
  expect(await read(project.path('package.json'), AbortSignal.abort())).toBe('STEP_ABORTED: Adapter request aborted');
  expect(await failure(adapter.fetch('list', {}, {}))).toBe('ENGINE_ADAPTER_FAILED: unknown operation: list');
  expect(await failure(adapter.create('write', {}, {}))).toBe('ENGINE_ADAPTER_FAILED: not supported');
  expect(await failure(adapter.update('write', {}, {}))).toBe('ENGINE_ADAPTER_FAILED: not supported');
});
