import { maskVolatile } from '../cassette/volatile.js';
import type { Config } from '../project/config.js';
import { openProject, type Project } from '../project/project.js';
import { hideRoot } from '../support/portable-root.js';
import type { WorkflowDefinition } from '../workflow/definition.js';
import { loadWorkflow } from '../workflow/load-workflow.js';

/** A workflow in its project. */
export interface Flow {
  file: string;
  definition: WorkflowDefinition;
  root: string;
  config: Config;
  warnings: string[];
  /** Absent where the caller brings the project's code itself. */
  project?: Project | undefined;
}

export interface ProjectFlow extends Flow {
  project: Project;
}

export function openFlow(path: string): ProjectFlow {
  const { definition, file, warnings } = loadWorkflow(path);
  // Lets the engine sort the steps once for all of the flow's runs.
  Object.freeze(definition.steps);
  const project = openProject(file, definition);
  return { file, definition, warnings, project, root: project.root, config: project.config };
}

/** The forms in which a fixture holds a run's values. */
export interface StoredForms {
  /** For what answers a step in replay: free of secrets and of this checkout's path. */
  portable<T>(value: T): T;
  /** With volatile values hidden. */
  masked<T>(value: T): T;
  /** For what is compared and hashed: portable and masked. */
  pinned<T>(value: T): T;
}

export function storedForms({ root, config }: Flow, clean: <T>(value: T) => T = (value) => value): StoredForms {
  const rules = config.volatile ?? [];
  const portable = <T>(value: T): T => (value === undefined ? value : hideRoot(clean(value), root));
  const masked = <T>(value: T): T => (value === undefined || rules.length === 0 ? value : maskVolatile(value, rules));
  return { portable, masked, pinned: (value) => masked(portable(value)) };
}

/** The service that a step calls, if any. An agent step may name one, and never calls it. */
export function serviceOf({ definition }: Flow, step: string): string | undefined {
  const { execution, uses_service } = definition.steps[step] ?? {};
  return execution === 'auto' ? uses_service : undefined;
}

/** The handler that a step runs, if any. A service wins over a handler. */
export function handlerOf(flow: Flow, step: string): string | undefined {
  const { execution, handler } = flow.definition.steps[step] ?? {};
  return (execution === 'auto' || execution === 'finalizer') && !serviceOf(flow, step) ? handler : undefined;
}

export function adapterOf({ definition }: Flow, service: string): string {
  return definition.services?.[service]?.adapter ?? service;
}

/** Whether the config lists the step's service or handler under `mock`. */
export function isAlwaysMocked(flow: Flow, step: string): boolean {
  const name = serviceOf(flow, step) ?? handlerOf(flow, step);
  return name !== undefined && flow.config.mock.includes(name);
}
