import {
  FLAG,
  fields,
  MAP,
  mapOf,
  NAME,
  oneOf,
  oneOrMore,
  POSITIVE_INTEGER,
  POSITIVE_NUMBER,
  TEXT,
  TEXTS,
} from '../../support/common-shapes.js';
import type { Shape } from '../../support/shape.js';
import { nearestName } from '../../support/suggest.js';
import { isObject, type JsonObject, own } from '../../support/values.js';
import type { ExecutionKind, StepDefinition } from '../definition.js';
import type { Findings } from './findings.js';
import { SERVICE_TRUST } from './top-level.js';

const ALL: ExecutionKind[] = ['auto', 'agent', 'guard', 'finalizer'];
const IN_GRAPH: ExecutionKind[] = ['auto', 'agent', 'guard'];
const WORKING: ExecutionKind[] = ['auto', 'agent'];
const NOT_GUARD: ExecutionKind[] = ['auto', 'agent', 'finalizer'];
const AGENT: ExecutionKind[] = ['agent'];

const DELAY: Shape = { type: 'number', minimum: 0 };
const RETRY = fields({
  max_attempts: POSITIVE_INTEGER,
  backoff: oneOf('fixed', 'linear', 'exponential'),
  base_delay_ms: DELAY,
  max_delay_ms: DELAY,
  on_timeout: FLAG,
  total_timeout_seconds: POSITIVE_NUMBER,
});
const GATE = fields({
  choices: { ...TEXTS, minItems: 1 },
  message: TEXT,
  timeout_seconds: POSITIVE_INTEGER,
  on_expiry: oneOf('settle_default', 'abort'),
  default_choice: TEXT,
  owner: TEXT,
  resolution_messages: mapOf(TEXT),
  reminder_seconds: POSITIVE_INTEGER,
  reminder_max: POSITIVE_INTEGER,
});
const EXHAUSTION = fields({ threshold: POSITIVE_INTEGER, mode: oneOf('fail', 'default'), default_output: MAP });

/** Each key of a step: the kinds of step that take it, and its shape. */
const FIELDS: Record<string, [kinds: ExecutionKind[], shape: Shape]> = {
  description: [ALL, TEXT],
  execution: [ALL, {}],
  depends_on: [IN_GRAPH, TEXTS],
  trigger_rule: [WORKING, oneOf('all_success', 'all_failed', 'all_done', 'one_failed', 'one_success', 'none_failed')],
  when: [IN_GRAPH, oneOrMore(TEXT)],
  preconditions: [NOT_GUARD, TEXTS],
  uses_service: [WORKING, TEXT],
  service_method: [WORKING, oneOf('fetch', 'create', 'update', 'delete')],
  operation: [WORKING, TEXT],
  input_map: [['auto'], MAP],
  handler: [NOT_GUARD, NAME],
  config: [ALL, MAP],
  timeout_seconds: [['auto', 'finalizer'], POSITIVE_INTEGER],
  retry: [IN_GRAPH, RETRY],
  idempotent: [['auto'], FLAG],
  prompt: [ALL, TEXT],
  instructions: [ALL, TEXT],
  display: [ALL, TEXT],
  input_schema: [NOT_GUARD, MAP],
  output_schema: [AGENT, MAP],
  agent_profile: [AGENT, NAME],
  structured_output: [AGENT, oneOf('strict')],
  validation_exhaustion: [AGENT, EXHAUSTION],
  llm_timeout_seconds: [AGENT, POSITIVE_INTEGER],
  tools: [AGENT, TEXTS],
  tool_timeout: [AGENT, POSITIVE_NUMBER],
  max_tool_calls: [ALL, POSITIVE_INTEGER],
  max_fan_out: [ALL, POSITIVE_INTEGER],
  trace_schema: [AGENT, MAP],
  trace_validation_mode: [AGENT, oneOf('warn', 'enforce')],
  trust: [WORKING, oneOf('auto', 'human_confirmed', 'human_reviewed')],
  gate: [ALL, GATE],
  abort_unless: [['guard'], oneOrMore(TEXT)],
  abort_message: [['guard'], TEXT],
  on_outcome: [['finalizer'], oneOrMore(oneOf('complete', 'fail', 'abort', 'always', 'completed_with_failed_steps'))],
  on_model_failure: [AGENT, oneOf('fail', 'default')],
  remember: [ALL, MAP],
};

const REQUIRED_BY_KIND: Partial<Record<ExecutionKind, string[]>> = {
  guard: ['abort_unless'],
  finalizer: ['on_outcome', 'handler'],
};

/** The step with only those of its keys that are known and well formed, or nothing when its kind is not known. */
export function checkStepFields(source: unknown, findings: Findings): StepDefinition | undefined {
  if (!isObject(source)) {
    findings.error([], 'must be a map', "Give it at least 'description' and 'execution'.");
    return undefined;
  }
  const kind = checkKind(source, findings);
  for (const key of ['description', 'execution']) {
    if (source[key] === undefined) findings.error([], `missing required field '${key}'`, `Add '${key}:' to the step.`);
  }
  for (const key of (kind && REQUIRED_BY_KIND[kind]) ?? []) {
    if (source[key] === undefined)
      findings.error([], `execution: ${kind} requires '${key}'`, `Add '${key}:' to the step.`);
  }
  const kept = Object.entries(source).filter(([key, value]) => checkField(key, value, kind, findings));
  return kind && (Object.fromEntries(kept) as unknown as StepDefinition);
}

function checkKind({ execution }: JsonObject, findings: Findings): ExecutionKind | undefined {
  const kind = ALL.find((known) => known === execution);
  if (kind || execution === undefined) return kind;
  const shown = typeof execution === 'string' ? execution : JSON.stringify(execution);
  const nearest = nearestName(shown, ALL);
  const message = `invalid execution value '${shown}'; must be 'auto', 'agent', 'guard', or 'finalizer'`;
  findings.error(['execution'], message, nearest && `Did you mean '${nearest}'?`);
  return undefined;
}

function checkField(key: string, value: unknown, kind: ExecutionKind | undefined, findings: Findings): boolean {
  const field = own(FIELDS, key);
  if (!field) {
    findings.ignoreUnknownKey(key, Object.keys(FIELDS));
    return false;
  }
  const [kinds, shape] = field;
  if (kind && !kinds.includes(kind)) {
    findings.error(
      [key],
      `'${key}' is not allowed on execution: ${kind}`,
      `'${key}' is for ${kinds.join(', ')} steps.`,
    );
    return false;
  }
  if (key === 'trust' && SERVICE_TRUST.includes(value as string)) {
    findings.warn([key], `'trust: ${value}' belongs on a service, and is ignored on a step`, 'Remove it.');
    return false;
  }
  return findings.fits(
    key,
    shape,
    value,
    shape === POSITIVE_INTEGER ? `'${key}' must be a positive integer` : undefined,
  );
}
