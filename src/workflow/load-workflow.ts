import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { UserError } from '../support/user-error.js';
import { isObject } from '../support/values.js';
import { parseYaml, readYaml, type YamlDocument } from '../support/yaml-document.js';
import { Findings } from './checks/findings.js';
import { type CheckedStep, checkGraph } from './checks/graph.js';
import { checkStepFields } from './checks/step-fields.js';
import { checkStepRules } from './checks/step-rules.js';
import { checkTopLevel, type TopLevel } from './checks/top-level.js';
import type { WorkflowDefinition } from './definition.js';
import { InvalidWorkflowError } from './invalid-workflow-error.js';
import { expandSteps } from './step-templates.js';
import { locateContext, readProfiles } from './workflow-files.js';

export interface LoadedWorkflow {
  definition: WorkflowDefinition;
  /** The absolute path of the workflow file. */
  file: string;
  /** Each starts with its file and line. */
  warnings: string[];
}

export const WORKFLOW_FILE_NAMES = ['workflow.yaml', 'workflow.yml'];
const RESERVED_STEP_NAMES = ['run', 'context', '$settlement'];

/** Reads and checks a workflow file, or the one in a folder. */
export function loadWorkflow(path: string): LoadedWorkflow {
  return withWorkflowErrors(() => {
    const file = findWorkflowFile(resolve(path));
    return { ...build(readYaml(file), dirname(file), file), file };
  });
}

export function loadWorkflowFromFile(path: string): WorkflowDefinition {
  return loadWorkflow(path).definition;
}

/** Profiles and context files are looked for from `folder`. */
export function loadWorkflowFromString(text: string, folder: string = process.cwd()): WorkflowDefinition {
  return withWorkflowErrors(() => build(parseYaml(text), folder, undefined).definition);
}

export function workflowFileIn(folder: string): string | undefined {
  return WORKFLOW_FILE_NAMES.map((name) => join(folder, name)).find((file) => existsSync(file));
}

function withWorkflowErrors<T>(load: () => T): T {
  try {
    return load();
  } catch (cause) {
    if (!(cause instanceof UserError) || cause instanceof InvalidWorkflowError) throw cause;
    throw new InvalidWorkflowError(cause.message, [cause.message], { cause });
  }
}

function findWorkflowFile(path: string): string {
  if (!existsSync(path) || !statSync(path).isDirectory()) return path;
  const file = workflowFileIn(path);
  if (file) return file;
  throw new UserError('This folder has no workflow.yaml.', { file: path, fix: 'Name a workflow file, or its folder.' });
}

function build(document: YamlDocument, folder: string, file: string | undefined): Omit<LoadedWorkflow, 'file'> {
  const findings = new Findings();
  const top = checkTopLevel(isObject(document.value) ? document.value : {}, findings);
  // Steps are judged against services and templates, so a fault in those would be reported again for every step.
  if (['services', 'templates', 'mcp_servers'].some((key) => key in Object(document.value) && !(key in top))) {
    findings.conclude(document, file);
  }
  const steps = checkSteps(top, findings, file);
  const profiles = readProfiles(steps.values(), top, folder);
  const warnings = findings.conclude(document, file);

  const { templates: _expanded, ...fields } = top;
  const context = locateContext(top, folder);
  const definition = {
    ...fields,
    steps: Object.fromEntries([...steps].map(([name, { step }]) => [name, step])),
    ...(Object.keys(profiles).length > 0 && { resolved_profiles: profiles }),
    ...(Object.keys(context).length > 0 && { workflow_context: context }),
  };
  return { definition: definition as WorkflowDefinition, warnings };
}

function checkSteps(top: TopLevel, findings: Findings, file: string | undefined): Map<string, CheckedStep> {
  const steps = new Map<string, CheckedStep>();
  for (const [name, { source, path }] of expandSteps(top, findings, file)) {
    if (RESERVED_STEP_NAMES.includes(name)) {
      findings.error(
        path,
        `Step name '${name}' is reserved and cannot be used as a step identifier`,
        'Rename the step.',
      );
    }
    const ofStep = findings.at(path, `Step '${name}': `);
    const errorsBefore = findings.errorCount;
    const step = checkStepFields(source, ofStep);
    if (step && findings.errorCount === errorsBefore) checkStepRules(step, top, ofStep);
    steps.set(name, { step, findings: ofStep });
  }
  if (steps.size === 0 && findings.errorCount === 0) findings.error(['steps'], "'steps' is empty", 'Add a step.');
  checkGraph(steps, findings);
  return steps;
}
