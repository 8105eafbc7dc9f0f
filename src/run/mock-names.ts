import { basename, join } from 'node:path';
import { fixtureFilesIn } from '../fixture/read-fixture.js';
import { CONFIG_FILE } from '../project/config.js';
import { readText } from '../support/read-text.js';
import { refuseProblems } from '../support/shape.js';
import { suggestName } from '../support/suggest.js';
import { UserError } from '../support/user-error.js';
import { readYaml } from '../support/yaml-document.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { loadWorkflowFromFile, WORKFLOW_FILE_NAMES } from '../workflow/load-workflow.js';
import type { Flow } from './flow.js';
import { scanProject } from './replay/scan-project.js';

/** Refuses a name under `mock` that no workflow of the project has, since the code that it meant would run for real. */
export function checkMockNames(flows: readonly Flow[]): void {
  for (const [root, { mock }] of new Map(flows.map((flow) => [flow.root, flow.config]))) {
    const known = new Set(flows.flatMap((flow) => (flow.root === root ? mockableIn(flow.definition) : [])));
    const areAllKnown = (): boolean => mock.every((name) => known.has(name));
    // The config serves the whole project. Other workflows are read only as far as is needed, and their code never.
    for (const file of areAllKnown() ? [] : possibleWorkflows(root)) {
      for (const name of mockableInFile(file, mock)) known.add(name);
      if (areAllKnown()) break;
    }
    if (!areAllKnown()) refuseUnknown(join(root, CONFIG_FILE), mock, [...known]);
  }
}

function mockableIn({ services = {}, steps }: WorkflowDefinition): string[] {
  return [...Object.keys(services), ...Object.values(steps).flatMap(({ handler }) => handler ?? [])];
}

/** A workflow file may have any name, so every YAML file is listed, those with the usual names first. */
function possibleWorkflows(root: string): string[] {
  const { workflows, folders } = scanProject(root);
  const others = folders.flatMap(fixtureFilesIn).filter((file) => !WORKFLOW_FILE_NAMES.includes(basename(file)));
  return [...workflows, ...others];
}

/** A workflow that does not load is taken to have each of the `wanted` names that it mentions. */
function mockableInFile(file: string, wanted: readonly string[]): string[] {
  let text = '';
  try {
    text = readText(file);
    return /\bexecution["']?\s*:/.test(text) ? mockableIn(loadWorkflowFromFile(file)) : [];
  } catch (error) {
    if (error instanceof UserError) return wanted.filter((name) => text.includes(name));
    throw error;
  }
}

function refuseUnknown(file: string, mock: readonly string[], known: readonly string[]): void {
  const problems = mock.flatMap((name, index) => {
    if (known.includes(name)) return [];
    const problem = `'${name}', under 'mock', is not a service or handler of any workflow in the project.`;
    return { path: ['mock', index], problem, fix: suggestName(name, known) };
  });
  refuseProblems(problems, readYaml(file), file);
}
