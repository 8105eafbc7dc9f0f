import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FailedAttemptStore } from '../../src/index.js';

function setUp() {
  const root = mkdtempSync(join(tmpdir(), 'realm-replay-attempts-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const dir = join(root, 'attempts');
  return { root, dir, file: join(dir, 'r1.attempts.jsonl'), store: new FailedAttemptStore(dir) };
}

it('reads back what was appended, in order, and nothing for a run with no file', async () => {
  const { store } = setUp();
  expect(await store.read('r1')).toEqual({ records: [], capped: false });
  await Promise.all([store.append('r1', '{"n":1}\n'), store.append('r1', JSON.stringify({ n: 2 }, null, 2))]);
  expect(await store.read('r1')).toEqual({ records: [{ n: 1 }, { n: 2 }], capped: false });
});

it('skips lines that do not parse, and takes a BOM, CRLF and blank lines', async () => {
  const { store, dir, file } = setUp();
  mkdirSync(dir);
  writeFileSync(file, '\uFEFF{"n":1}\r\n\r\n{"n":\r\n{"n":2}');
  expect((await store.read('r1')).records).toEqual([{ n: 1 }, { n: 2 }]);
});

it('drops lines once the file reaches 256 KiB, also when they come at once', async () => {
  const { store } = setUp();
  const line = JSON.stringify({ text: 'x'.repeat(100 * 1024) });
  await Promise.all(Array.from({ length: 6 }, () => store.append('r1', line)));
  const { records, capped } = await store.read('r1');
  expect([records.length, capped]).toEqual([3, true]);
});

it('keeps a run id that looks like a path inside its folder', async () => {
  const { store, root } = setUp();
  await store.append('../up', '{}');
  expect(readdirSync(root)).toEqual(['attempts']);
  expect((await store.read('../up')).records).toEqual([{}]);
});

it('reports an unreachable file from read and delete, and never from append', async () => {
  const { store, file } = setUp();
  mkdirSync(file, { recursive: true });
  await expect(store.append('r1', '{}')).resolves.toBeUndefined();
  await expect(store.read('r1')).rejects.toMatchObject({ name: 'FsIoError', path: file, code: 'EISDIR' });
  await expect(store.deleteAllForRun('r1')).rejects.toMatchObject({
    code: 'ENGINE_ARTIFACT_DELETE_FAILED',
    details: { runId: 'r1', store: 'FailedAttemptStore', deleted: [], failures: [{ artifact: file }] },
  });
});
