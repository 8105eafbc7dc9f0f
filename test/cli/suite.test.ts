import { once } from 'node:events';
import { renameSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { createProject } from '../helpers/project.js';
import { createFlow, createShop, fails, passes } from '../helpers/shop.js';

const workflow = (id) => `id: ${id}\nname: X\nversion: 1\nsteps:\n  only: { description: X, execution: auto }\n`;
const handWritten = (name) => `name: ${name}\nexpected: { final_state: completed }\n`;
const namesIn = ({ stdout }) => JSON.parse(stdout).fixtures.map(({ name }) => name);

test("with no flow named, replay finds every flow of the project and none of another's", async () => {
  const project = createProject({
    'my flows/é/workflow.yml': workflow('a-1'),
    'fixtures/a-1/one.yaml': handWritten('one'),
    'b/workflow.yaml': workflow('b'),
    'b/fixtures/two.yml': handWritten('two'),
    'c/other.yaml': workflow('c'),
    'nested/package.json': '{}',
    'nested/workflow.yaml': 'broken',
    'node_modules/x/workflow.yaml': 'broken',
    '.github/workflow.yaml': 'broken',
    'fixtures/users/people.yaml': '- not: ours\n',
  });
  passes(await project.run(['record', 'c/other.yaml', '--name', 'three']));
  passes(await project.run(['record', 'b', '--name', 'four']));

  expect(namesIn(passes(await project.run(['replay', '--reporter', 'json']))).sort()).toEqual([
    'four',
    'one',
    'three',
    'two',
  ]);
  expect(Object.keys(project.files('b'))).toContain('b/fixtures/four.yaml');
});

test('a fixture that no flow claims fails the whole project', async () => {
  const project = createProject({ 'a/workflow.yaml': workflow('a'), 'b/workflow.yaml': workflow('b') });
  for (const flow of ['a', 'b']) passes(await project.run(['record', flow]));
  rmSync(project.path('b'), { recursive: true });

  fails(await project.run(['replay']), 1, 'fixtures/b/default.yaml', 'No flow claims', '1/2 passed');
  passes(await project.run(['replay', 'a']));
});

test('a fixture whose flow has moved is put right by --update', async () => {
  const project = createFlow({ work: {} });
  passes(await project.run(['record', 'flow']));
  renameSync(project.path('flow'), project.path('moved'));

  fails(await project.run(['replay']), 1, 'flow/workflow.yaml, which does not exist');
  passes(await project.run(['replay', '--update']));
  passes(await project.run(['replay']));
});

test('shards cover every fixture exactly once, and may be empty', async () => {
  const names = ['a', 'b', 'c'];
  const project = createProject({
    'workflow.yaml': workflow('x'),
    ...Object.fromEntries(names.map((name) => [`fixtures/${name}.yaml`, handWritten(name)])),
  });

  for (const count of [2, 4]) {
    const shards = Array.from({ length: count }, (_, index) =>
      project.run(['replay', '--shard', `${index + 1}/${count}`, '--reporter', 'json']),
    );
    expect((await Promise.all(shards)).map(passes).flatMap(namesIn).sort()).toEqual(names);
  }
  fails(await project.run(['replay', '-t', 'nope']), 2, "No fixture has 'nope'");
});

test('--coverage lists the steps and choices that no fixture reaches', async () => {
  const shop = await createShop();
  await shop.recordFirst();

  expect(JSON.parse(passes(await shop.replay('--coverage', '--reporter', 'json')).stdout).coverage).toEqual([
    { workflow: 'shop', steps: 5, missedSteps: ['decline'], missedChoices: [{ step: 'decide', choice: 'reject' }] },
  ]);
});

test('--watch replays again when project code changes', async () => {
  const project = createFlow({ work: { handler: 'work' } }, { work: 'return { data: { n: 1 } };' });
  passes(await project.run(['record', 'flow']));
  const child = project.start(['replay', '--watch']);
  onTestFinished(() => child.kill());
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  await once(child.stderr, 'data');

  project.edit('flow/handlers.js', 'n: 1', 'n: 2');

  await expect.poll(() => output, { timeout: 30_000 }).toMatch(/PASS default.*FAIL default.*output\.n/s);
});
