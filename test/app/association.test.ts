import { associateOperationTest, defineOperationTest, feature, findUntestedOperations } from 'realm-replay/app';
import { expect, test } from 'vitest';
import { notes } from '../../examples/notes/notes.js';
import { createProject } from '../helpers/project.js';

const users = feature('users', { operations: { create: notes.operations.create } });
const ALL = ['notes.create', 'notes.list', 'notes.remove', 'users.create'];
const SOURCES = {
  'src/notes/feature.ts': "export const notesFeature = feature('notes', { operations: {} });",
  'src/users.ts': 'export default core.feature("users", { operations: {} });',
};
const IMPORT = "import { notesFeature } from '../src/notes/feature.js';\n";

async function tested(files) {
  const { root } = createProject({ ...SOURCES, ...files });
  const untested = await findUntestedOperations({ features: [notes, users], root });
  return ALL.filter((id) => !untested.includes(id));
}

test.each([
  `${IMPORT}associateOperationTest(notesFeature.operations.list);`,
  `${IMPORT}export const t = app.defineOperationTest({ id: f({ operation: 1 }), operation: notesFeature.operations['list'] })`,
  `${IMPORT}const { list } = notesFeature.operations\nassociateOperationTest(list, 'x')`,
  `${IMPORT}const operation = notesFeature.operations.list;\ndefineOperationTest({ id: 'x', operation });`,
  "import { type A, notesFeature as n } from '@/notes';\nassociateOperationTest(n.operations.list);",
  "import * as all from '../src/index.js';\nassociateOperationTest(all.notesFeature.operations.list);",
  `${IMPORT}import { associateOperationTest as covers } from 'realm-replay/app';\ncovers(notesFeature.operations.list);`,
  `\uFEFF${IMPORT.replace('\n', '\r\n')}associateOperationTest(\r\n  // why\r\n  notesFeature.operations.list,\r\n);`,
])('a marker is read from %j', async (source) => {
  expect(await tested({ 'test/a.test.ts': source })).toEqual(['notes.list']);
});

test('features of one name are told apart by the import', async () => {
  const files = {
    'src/other.ts': "export default feature('other', { operations: {} });",
    'test/a.spec.js': "import notes from '../src/users.js';\nassociateOperationTest(notes.operations.create);",
  };
  expect(await tested(files)).toEqual(['users.create']);
});

test('a marker in a comment, a string, a dependency or a file that is no test does not count', async () => {
  const marker = 'associateOperationTest(notesFeature.operations.list)';
  const files = {
    'test/a.test.ts': `${IMPORT}// ${marker}\n/* ${marker} */ '${marker}'; \`\n${marker}\``,
    'test/helper.ts': IMPORT + marker,
    'node_modules/x/a.test.js': marker,
  };
  expect(await tested(files)).toEqual([]);
});

test.each([
  ['src/notes/deep/a.test.ts', '', ALL.slice(0, 3)],
  ['src/users.test.ts', '', ['users.create']],
  ['src/users/a.test.ts', '', ['users.create']],
  ['src/users-report.test.ts', '', []],
  ['src/notes/a.test.ts', 'associateOperationTest(notesFeature.operations.list)', ['notes.list']],
  ['src/notes/all-tested.test.ts', 'await findUntestedOperations({ features })', []],
])('%s, holding %j, covers %j', async (file, source, expected) => {
  expect(await tested({ [file]: source })).toEqual(expected);
});

test('a marker that cannot be read is located', async () => {
  const files = { 'test/a.test.ts': `${IMPORT}associateOperationTest(notesFeature.operations[key]);` };
  await expect(tested(files)).rejects.toThrow(/a\.test\.ts:2: .*\nWrite it out/);
});

test('a missing root is an error', async () => {
  const root = createProject().path('absent');
  await expect(findUntestedOperations({ features: [notes], root })).rejects.toThrow('no such folder');
});

test('markers are frozen, and need an id', () => {
  expect(Object.isFrozen(associateOperationTest(notes.operations.list))).toBe(true);
  expect(() => defineOperationTest({ id: '', operation: notes.operations.list })).toThrow(TypeError);
});
