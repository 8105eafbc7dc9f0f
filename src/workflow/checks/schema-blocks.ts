import { isObject, type JsonObject } from '../../support/values.js';
import type { JsonSchema, StepDefinition } from '../definition.js';
import { inspectSchema, schemaErrors } from '../schemas.js';
import type { Findings } from './findings.js';

const STEP_SCHEMAS = ['input_schema', 'output_schema', 'trace_schema'] as const;
/** Keywords that hold a schema or a list of them, and keywords that hold a map of them. */
const NESTING_KEYWORDS = [
  'items',
  'additionalItems',
  'contains',
  'anyOf',
  'allOf',
  'oneOf',
  'not',
  'if',
  'then',
  'else',
];
const NAMING_KEYWORDS = ['properties', 'patternProperties', 'definitions', '$defs'];

export function checkSchema(key: string, schema: JsonSchema, findings: Findings): boolean {
  const { error, warnings } = inspectSchema(schema);
  for (const warning of warnings) findings.warn([key], `'${key}': ${warning}`);
  if (error === undefined) return true;
  const fix = "Schemas are JSON Schema draft-07, without 'format' and without references to other files.";
  findings.error([key], `'${key}' is not a valid JSON Schema: ${error}`, fix);
  return false;
}

export function checkStepSchemas(step: StepDefinition, findings: Findings): void {
  const broken = STEP_SCHEMAS.filter((key) => step[key] && !checkSchema(key, step[key], findings));
  if (broken.length > 0) return;
  if (step.structured_output) checkStrictOutput(step, findings);
  const fallback = step.validation_exhaustion?.default_output;
  const [misfit] = fallback && step.output_schema ? schemaErrors(step.output_schema, fallback) : [];
  if (misfit) {
    const message = `'default_output' does not fit 'output_schema': ${misfit.path || '(root)'} ${misfit.message}`;
    findings.error(['validation_exhaustion', 'default_output'], message);
  }
}

/** Model services take only a part of JSON Schema for strict output. */
function checkStrictOutput(step: StepDefinition, findings: Findings): void {
  const key = step.output_schema ? 'output_schema' : 'input_schema';
  const schema = step[key];
  if (!schema) return;
  const parts = subschemas(schema);
  const demands: [broken: boolean, demand: string][] = [
    [schema.type !== 'object', "'type: object'"],
    [parts.some(isOpenObject), "'additionalProperties: false' on every object"],
    [parts.some((part) => 'minimum' in part || 'maximum' in part), "no 'minimum' or 'maximum'"],
    [isRecursive(schema), 'no recursion'],
  ];
  for (const [broken, demand] of demands) {
    if (!broken) continue;
    const fix = "Change the schema, or remove 'structured_output'.";
    findings.error([key], `'structured_output: strict' needs '${key}' to have ${demand}`, fix);
  }
}

function isOpenObject(schema: JsonObject): boolean {
  return ([schema.type].flat().includes('object') || 'properties' in schema) && schema.additionalProperties !== false;
}

/** The schema and every schema inside it. */
function subschemas(schema: unknown): JsonObject[] {
  if (!isObject(schema)) return [];
  const nested = NESTING_KEYWORDS.flatMap((keyword) => schema[keyword]);
  const named = NAMING_KEYWORDS.flatMap((keyword) => Object.values(schema[keyword] ?? {}));
  return [schema, ...[...nested, ...named].flatMap(subschemas)];
}

function isRecursive(root: JsonSchema): boolean {
  const open = new Set<unknown>();
  const closed = new Set<unknown>();
  const leadsBack = (schema: unknown): boolean => {
    if (closed.has(schema)) return false;
    if (open.has(schema)) return true;
    open.add(schema);
    const found = subschemas(schema).some(({ $ref }) => typeof $ref === 'string' && leadsBack(follow(root, $ref)));
    closed.add(schema);
    return found;
  };
  return leadsBack(root);
}

function follow(root: JsonSchema, reference: string): unknown {
  const keys = reference.split('/').slice(1);
  const unescaped = keys.map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  return unescaped.reduce<unknown>((schema, key) => (schema as JsonObject | undefined)?.[key], root);
}
