import { MAP } from '../support/common-shapes.js';
import { DOCUMENT_LIMIT, tooLarge } from '../support/limits.js';
import { suggestName } from '../support/suggest.js';
import { isObject, type JsonObject, mapValues, own } from '../support/values.js';
import type { ValuePath } from '../support/yaml-lines.js';
import type { Findings } from './checks/findings.js';
import type { StepTemplate, TopLevel } from './checks/top-level.js';
import { PLACEHOLDERS } from './template.js';

export interface SourceStep {
  source: unknown;
  /** Where it is written, which for an expanded step is inside its template. */
  path: ValuePath;
}

/** The steps in file order, with each `use_template` entry replaced by its template's steps. */
export function expandSteps(top: TopLevel, findings: Findings, file: string | undefined): Map<string, SourceStep> {
  const { steps: entries = {}, templates = {} } = top;
  const steps = new Map<string, SourceStep>();
  let bytes = 0;
  const spend = (text: string): string => {
    bytes += text.length;
    if (bytes > DOCUMENT_LIMIT.bytes) throw tooLarge(DOCUMENT_LIMIT, { file });
    return text;
  };

  for (const [entryName, entry] of Object.entries(entries)) {
    if (!isTemplateUse(entry)) {
      steps.set(entryName, { source: entry, path: ['steps', entryName] });
      continue;
    }
    const ofEntry = findings.at(['steps', entryName], `Step '${entryName}': `);
    const use = readUse(entry, templates, ofEntry);
    if (!use) continue;
    spend(JSON.stringify(use.template.steps));
    for (const [innerName, source] of Object.entries(use.template.steps)) {
      const name = `${entry.prefix}_${innerName}`;
      const isHandWritten = Object.hasOwn(entries, name) && !isTemplateUse(entries[name]);
      if (isHandWritten) continue;
      if (steps.has(name))
        ofEntry.error(['prefix'], `the template makes a second step named '${name}'`, 'Use another prefix.');
      else
        steps.set(name, {
          source: substitute(source, use.values, spend),
          path: ['templates', use.name, 'steps', innerName],
        });
    }
  }
  return steps;
}

function isTemplateUse(entry: unknown): entry is JsonObject {
  return isObject(entry) && entry.use_template !== undefined;
}

function readUse(
  entry: JsonObject,
  templates: Record<string, StepTemplate>,
  findings: Findings,
): { name: string; template: StepTemplate; values: Map<string, string> } | undefined {
  const { use_template, prefix, params = {} } = entry;
  const name = asText(use_template);
  const template = own(templates, name);
  const errorsBefore = findings.errorCount;
  if (typeof prefix !== 'string' || prefix.trim() === '') {
    findings.error(
      ['prefix'],
      "use_template requires a non-empty 'prefix'",
      "The template's steps are named <prefix>_<step>.",
    );
  }
  if (!template) {
    findings.error(
      ['use_template'],
      `use_template references unknown template '${name}'`,
      suggestName(name, Object.keys(templates)),
    );
  }
  if (!template || !findings.fits('params', MAP, params)) return undefined;

  const values = new Map<string, string>();
  for (const [param, rule] of Object.entries(template.params ?? {})) {
    const value = own(params as JsonObject, param) ?? rule?.default ?? undefined;
    if (value !== undefined) values.set(param, asText(value));
    else if (rule?.required)
      findings.error(['params'], `template '${name}' requires param '${param}'`, `Add '${param}' under 'params:'.`);
  }
  return findings.errorCount === errorsBefore
    ? { name, template, values: values.set('prefix', prefix as string) }
    : undefined;
}

function substitute(value: unknown, values: Map<string, string>, spend: (text: string) => string): unknown {
  if (Array.isArray(value)) return value.map((item) => substitute(item, values, spend));
  if (isObject(value)) return mapValues(value, (item) => substitute(item, values, spend));
  if (typeof value !== 'string') return value;
  return value.replace(PLACEHOLDERS, (whole, name: string) => spend(values.get(name.trim()) ?? whole));
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
