import type { JsonObject } from '../support/values.js';

export type ExecutionKind = 'auto' | 'agent' | 'guard' | 'finalizer';
export type TriggerRule = 'all_success' | 'all_failed' | 'all_done' | 'one_failed' | 'one_success' | 'none_failed';
export type ServiceMethod = 'fetch' | 'create' | 'update' | 'delete';
export type FinalizerTrigger = 'complete' | 'fail' | 'abort' | 'always' | 'completed_with_failed_steps';
export type JsonSchema = JsonObject;

export interface RetryPolicy {
  max_attempts?: number;
  backoff?: 'fixed' | 'linear' | 'exponential';
  base_delay_ms?: number;
  max_delay_ms?: number;
  on_timeout?: boolean;
  total_timeout_seconds?: number;
}

export interface GateDefinition {
  choices?: string[];
  message?: string;
  timeout_seconds?: number;
  on_expiry?: 'settle_default' | 'abort';
  default_choice?: string;
  owner?: string;
  resolution_messages?: Record<string, string>;
  reminder_seconds?: number;
  reminder_max?: number;
}

export interface StepDefinition {
  description: string;
  execution: ExecutionKind;
  depends_on?: string[];
  trigger_rule?: TriggerRule;
  when?: string | string[];
  preconditions?: string[];
  uses_service?: string;
  service_method?: ServiceMethod;
  operation?: string;
  input_map?: JsonObject;
  handler?: string;
  config?: JsonObject;
  timeout_seconds?: number;
  retry?: RetryPolicy;
  idempotent?: boolean;
  prompt?: string;
  instructions?: string;
  display?: string;
  input_schema?: JsonSchema;
  output_schema?: JsonSchema;
  agent_profile?: string;
  structured_output?: 'strict';
  validation_exhaustion?: { threshold?: number; mode?: 'fail' | 'default'; default_output?: JsonObject };
  llm_timeout_seconds?: number;
  tools?: string[];
  tool_timeout?: number;
  max_tool_calls?: number;
  max_fan_out?: number;
  trace_schema?: JsonSchema;
  trace_validation_mode?: 'warn' | 'enforce';
  trust?: 'auto' | 'human_confirmed' | 'human_reviewed';
  gate?: GateDefinition;
  abort_unless?: string | string[];
  abort_message?: string;
  on_outcome?: FinalizerTrigger | FinalizerTrigger[];
}

export interface RateLimit {
  requests_per_second?: number;
  burst?: number;
  max_retry_seconds?: number;
  fallback_retry_seconds?: number;
  min_retry_seconds?: number;
}

interface ServiceDefinition {
  adapter: string;
  trust?: 'engine_delivered' | 'engine_managed' | 'agent_provided';
  rate_limit?: RateLimit;
}

export interface McpServerDefinition {
  id: string;
  transport: 'stdio';
  command: string;
  args?: string[];
  env?: Record<string, string>;
}

/** A loaded workflow: step templates are expanded, and context paths are absolute. */
export interface WorkflowDefinition {
  id: string;
  name: string;
  version: number;
  steps: Record<string, StepDefinition>;
  description?: string;
  params_schema?: JsonSchema;
  services?: Record<string, ServiceDefinition>;
  mcp_servers?: McpServerDefinition[];
  profiles_dir?: string;
  /** The profiles that steps name, read at load with LF endings. */
  resolved_profiles?: Record<string, { content: string; content_hash: string }>;
  extensions?: string | string[];
  workflow_context?: Record<string, { source: { path: string }; description?: string }>;
  context_wrapper?: 'xml' | 'brackets' | 'none';
}
