import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { readText, withLfEndings } from '../support/read-text.js';
import { mapValues } from '../support/values.js';
import type { CheckedStep } from './checks/graph.js';
import type { TopLevel } from './checks/top-level.js';
import type { WorkflowDefinition } from './definition.js';

export interface ContextFile {
  source_path: string;
  content: string;
}

type Profiles = NonNullable<WorkflowDefinition['resolved_profiles']>;
type ContextEntries = NonNullable<WorkflowDefinition['workflow_context']>;

/** The workflow's context files as they are now. One that cannot be read is left out, so its placeholder stays. */
export function readWorkflowContext(definition: WorkflowDefinition): Record<string, ContextFile> {
  const files = Object.entries(definition.workflow_context ?? {}).flatMap(([name, { source }]) => {
    try {
      return [[name, { source_path: source.path, content: withLfEndings(readText(source.path)) }]];
    } catch {
      return [];
    }
  });
  return Object.fromEntries(files);
}

export function readProfiles(
  steps: Iterable<CheckedStep>,
  { profiles_dir = 'profiles' }: TopLevel,
  folder: string,
): Profiles {
  const profiles = new Map<string, Profiles[string]>();
  for (const { step, findings } of steps) {
    const name = step?.agent_profile;
    if (name === undefined || profiles.has(name)) continue;
    const file = resolve(folder, profiles_dir, `${name}.md`);
    if (existsSync(file)) {
      const content = withLfEndings(readText(file));
      profiles.set(name, { content, content_hash: hash('sha256', content) });
    } else {
      findings.error(
        ['agent_profile'],
        `agent_profile '${name}' not found. Searched: ${file}`,
        'Create the profile, or correct its name.',
      );
    }
  }
  return Object.fromEntries(profiles);
}

/** The declared entries with absolute paths, and `schema` for a schema.json beside the workflow. */
export function locateContext({ workflow_context = {} }: TopLevel, folder: string): ContextEntries {
  const entries = mapValues(workflow_context, (entry) => ({
    ...entry,
    source: { path: resolve(folder, entry.source.path) },
  }));
  const schemaFile = resolve(folder, 'schema.json');
  if (!entries.schema && existsSync(schemaFile)) entries.schema = { source: { path: schemaFile } };
  return entries;
}
