import { own } from '../support/values.js';
import type { WorkflowDefinition } from './definition.js';
import { FILTERS, MISMATCH } from './filters.js';
import { type RunValues, resolveRunPath } from './paths.js';
import { insideQuotes, splitOutsideQuotes } from './quotes.js';

export interface TemplateValues extends RunValues {
  /** The text of each workflow context file, by name. */
  context?: Readonly<Record<string, string>> | undefined;
  wrapper?: WorkflowDefinition['context_wrapper'];
  now: () => Date;
}

export interface RenderedTemplate {
  text: string;
  /** The paths of the placeholders that were left for want of a usable value. */
  unresolved: string[];
  unknownFilters: string[];
}

interface Placeholder {
  path: string;
  filters: { name: string; args: string[] }[];
}

export const PLACEHOLDERS = /\{\{([^{}]*)\}\}/g;
const CONTEXT_ROOT = 'workflow.context.';

/** Fills in a prompt or a gate's message. Inserted values are never read as templates themselves. */
export function renderTemplate(template: string, values: TemplateValues): RenderedTemplate {
  const unresolved = new Set<string>();
  const unknownFilters = new Set<string>();
  const text = template.replace(PLACEHOLDERS, (whole, inside: string) => {
    const expression = inside.trim();
    if (expression === '') return whole;
    const placeholder = parsePlaceholder(expression);
    const rendered = render(placeholder, lookUp(placeholder.path, values), values.now);
    if (rendered !== undefined) return rendered;
    const unknown = placeholder.filters.filter(({ name }) => !own(FILTERS, name));
    for (const { name } of unknown) unknownFilters.add(name);
    if (unknown.length === 0) unresolved.add(placeholder.path);
    return `{{ ${expression} }}`;
  });
  return { text, unresolved: [...unresolved], unknownFilters: [...unknownFilters] };
}

function parsePlaceholder(expression: string): Placeholder {
  const [path = '', ...calls] = splitOutsideQuotes(expression, '|').map((part) => part.trim());
  const filters = calls.map((call) => {
    const [name = ''] = call.split(':', 1);
    const list = call.slice(name.length + 1).trim();
    const args = list === '' ? [] : splitOutsideQuotes(list, ',').map((arg) => insideQuotes(arg.trim()) ?? arg.trim());
    return { name: name.trim(), args };
  });
  return { path, filters };
}

function lookUp(path: string, values: TemplateValues): unknown {
  if (!path.startsWith(CONTEXT_ROOT)) return resolveRunPath(values, path);
  const name = path.slice(CONTEXT_ROOT.length).replace(/\.raw$/, '');
  const text = own(values.context, name);
  if (text === undefined || path === `${CONTEXT_ROOT}${name}.raw` || values.wrapper === 'none') return text;
  return values.wrapper === 'brackets' ? `[${name}]\n${text}\n[/${name}]` : `<${name}>\n${text}\n</${name}>`;
}

function render({ filters }: Placeholder, start: unknown, now: () => Date): string | undefined {
  let value = start;
  for (const { name, args } of filters) {
    const filter = own(FILTERS, name);
    value = filter ? filter(value, args, now) : MISMATCH;
    if (value === MISMATCH) return undefined;
  }
  if (value === undefined || (value === null && filters.length > 0)) return undefined;
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}
