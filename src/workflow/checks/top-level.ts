import { win32 } from 'node:path';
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
import { suggestName } from '../../support/suggest.js';
import { isObject, type JsonObject, own } from '../../support/values.js';
import type { WorkflowDefinition } from '../definition.js';
import type { Findings } from './findings.js';
import { checkSchema } from './schema-blocks.js';

export const SERVICE_TRUST = ['engine_delivered', 'engine_managed', 'agent_provided'];

const REQUIRED = ['id', 'name', 'version', 'steps'];

const MCP_SERVER = fields({ id: NAME, transport: oneOf('stdio'), command: NAME, args: TEXTS, env: mapOf(TEXT) }, [
  'id',
  'transport',
  'command',
]);
const TEMPLATE_PARAM: Shape = {
  ...fields({ required: FLAG, default: {}, description: TEXT }),
  type: ['object', 'null'],
};
const TEMPLATE = fields({ description: TEXT, params: mapOf(TEMPLATE_PARAM), steps: MAP }, ['steps']);

/** Each top-level key. Where the format has its own message for a wrong type, that comes second. */
const FIELDS: Record<string, [shape: Shape, message?: string]> = {
  id: [NAME],
  name: [NAME],
  version: [{ type: 'number' }, "'version' must be a number"],
  steps: [MAP, "'steps' must be a non-null object"],
  description: [TEXT],
  params_schema: [MAP],
  services: [mapOf(MAP)],
  mcp_servers: [{ type: 'array', items: MCP_SERVER }],
  templates: [mapOf(TEMPLATE)],
  profiles_dir: [NAME],
  extensions: [oneOrMore(NAME)],
  workflow_context: [mapOf(fields({ source: fields({ path: NAME }, ['path']), description: TEXT }, ['source']))],
  context_wrapper: [oneOf('xml', 'brackets', 'none')],
  protocol: [{}],
  trigger: [{}],
};

const RATE_LIMIT_FIELDS: Record<string, Shape> = {
  requests_per_second: POSITIVE_INTEGER,
  burst: POSITIVE_INTEGER,
  max_retry_seconds: POSITIVE_INTEGER,
  fallback_retry_seconds: POSITIVE_NUMBER,
  min_retry_seconds: POSITIVE_NUMBER,
};
const SERVICE_FIELDS: Record<string, Shape> = { adapter: NAME, trust: oneOf(...SERVICE_TRUST), rate_limit: MAP };

export interface StepTemplate {
  params?: Record<string, { required?: boolean; default?: unknown } | null>;
  steps: JsonObject;
}

/** The top-level keys that have the right type. Steps are not yet checked. */
export type TopLevel = Partial<Omit<WorkflowDefinition, 'steps'>> & {
  steps?: JsonObject;
  templates?: Record<string, StepTemplate>;
};

export function checkTopLevel(source: JsonObject, findings: Findings): TopLevel {
  for (const key of REQUIRED) {
    if (!Object.hasOwn(source, key))
      findings.error([], `Missing required field: '${key}'`, `Add '${key}:' at the top level.`);
  }
  const top: TopLevel = Object.fromEntries(
    Object.entries(source).filter(([key, value]) => checkField(key, value, findings)),
  );
  if (top.params_schema) checkSchema('params_schema', top.params_schema, findings);
  for (const [name, service] of Object.entries(top.services ?? {})) {
    checkService({ ...service }, findings.at(['services', name], `Service '${name}': `));
  }
  checkNames(top, findings);
  return top;
}

function checkField(key: string, value: unknown, findings: Findings): boolean {
  const [shape, message] = own(FIELDS, key) ?? [];
  if (shape) return findings.fits(key, shape, value, message);
  if (key.startsWith('x-realm-')) findings.warn([key], `'${key}' is reserved, and is ignored`);
  else if (!key.startsWith('x-')) findings.ignoreUnknownKey(key, Object.keys(FIELDS));
  return false;
}

function checkService(service: JsonObject, findings: Findings): void {
  if (service.adapter === undefined)
    findings.error([], "missing required field 'adapter'", 'Name the adapter that it uses.');
  checkClosedKeys(service, SERVICE_FIELDS, findings);
  if (isObject(service.rate_limit)) checkClosedKeys(service.rate_limit, RATE_LIMIT_FIELDS, findings.at(['rate_limit']));
}

function checkClosedKeys(map: JsonObject, shapes: Record<string, Shape>, findings: Findings): void {
  for (const [key, value] of Object.entries(map)) {
    const shape = own(shapes, key);
    if (shape) {
      findings.fits(key, shape, value);
    } else {
      const fix =
        key === 'auth'
          ? "Move credentials to the adapter's config in realm.yaml."
          : suggestName(key, Object.keys(shapes));
      findings.error([key], `unknown key '${key}'`, fix);
    }
  }
}

function checkNames(top: TopLevel, findings: Findings): void {
  const serverIds = new Set<string>();
  for (const [index, { id }] of (top.mcp_servers ?? []).entries()) {
    if (serverIds.has(id))
      findings.error(
        ['mcp_servers', index],
        `mcp_servers: duplicate server id '${id}'`,
        'Give each server its own id.',
      );
    serverIds.add(id);
  }
  for (const [index, path] of [top.extensions ?? []].flat().entries()) {
    // The Windows rule also covers a leading slash, so the answer is the same on every system.
    if (!win32.isAbsolute(path)) continue;
    findings.error(
      ['extensions', index],
      `'extensions' takes relative paths only, not '${path}'`,
      "Write the path from the workflow's folder.",
    );
  }
  for (const name of Object.keys(top.workflow_context ?? {})) {
    if (/^[\w.]+$/.test(name) && !name.endsWith('.raw')) continue;
    const fix = "Use letters, digits, underscores and dots, and do not end it in '.raw'.";
    findings.error(['workflow_context', name], `workflow_context: '${name}' is not a valid name`, fix);
  }
}
