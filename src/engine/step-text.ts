import { hash } from 'node:crypto';
import { type JsonObject, mapValues, own } from '../support/values.js';
import { type RenderedTemplate, renderTemplate } from '../workflow/template.js';
import { readWorkflowContext } from '../workflow/workflow-files.js';
import type { RunHandle } from './run-handle.js';

export function renderStepText(
  handle: RunHandle,
  step: string,
  template: string,
  resources: JsonObject = handle.resources,
): RenderedTemplate {
  const { run, definition, setting } = handle;
  return renderTemplate(template, {
    params: run.params,
    resources,
    context: mapValues(run.workflow_context_snapshots ?? {}, ({ content }) => content),
    wrapper: definition.context_wrapper,
    now: () => setting.now ?? setting.runtime.templateTime(step),
  });
}

export function renderPrompt(handle: RunHandle, step: string): string | undefined {
  const prompt = own(handle.definition.steps, step)?.prompt;
  return prompt === undefined ? undefined : renderStepText(handle, step, prompt).text;
}

/** Copies the workflow's context files into the run, once, so that all of its steps see the same text. */
export async function snapshotContext(handle: RunHandle): Promise<void> {
  const { run, definition } = handle;
  if (run.workflow_context_snapshots || Object.keys(definition.workflow_context ?? {}).length === 0) return;
  const snapshots = mapValues(readWorkflowContext(definition), (file) => ({
    ...file,
    content_hash: hash('sha256', file.content),
    loaded_at: handle.now().toISOString(),
  }));
  await handle.amend((fresh) => ({ workflow_context_snapshots: fresh.workflow_context_snapshots ?? snapshots }));
}
