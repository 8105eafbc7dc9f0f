import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openProject } from '../../src/project/project.js';
import { loadWorkflow, loadWorkflowFromString } from '../../src/workflow/load-workflow.js';
import { CHECKOUT, createProject } from '../helpers/project.js';

function examplesIn(page) {
  const text = readFileSync(join(CHECKOUT, 'docs', page), 'utf8');
  return [...text.matchAll(/^```\w+\n(.*?)^```/gms)].map(([, code]) => code);
}

it("the manual's workflow, manifest, module and config load together", async () => {
  const [workflow] = examplesIn('workflows.md');
  const [manifest, module, config] = examplesIn('projects.md');
  const { root } = createProject({
    'workflow.yaml': `${workflow}extensions: stock.js\n`,
    'realm.yaml': manifest,
    'stock.js': module,
    'realm-replay.yaml': config,
  });
  const { file, definition, warnings } = loadWorkflow(root);
  const project = openProject(file, definition);
  const { registry } = await project.loadExtensions(() => 'token');
  expect([warnings, project.config.mock, registry.names('handler')]).toEqual([[], ['ledger'], ['stock']]);
  expect(registry.has('adapter', 'orders')).toBe(true);
});

it("the manual's step template makes the steps that it names", () => {
  const { steps } = loadWorkflowFromString(`id: a\nname: a\nversion: 1\n${examplesIn('workflows.md')[1]}`);
  expect(Object.keys(steps)).toEqual(['legal_draft', 'legal_check']);
});
