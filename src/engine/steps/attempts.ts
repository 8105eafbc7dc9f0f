import { LONGEST_TIMER_MS } from '../../support/longest-timer.js';
import { present } from '../../support/present.js';
import { own } from '../../support/values.js';
import type { Runtime } from '../driver.js';
import { buildEvidence, type EvidenceDetails } from '../evidence.js';
import { rateLimitedSeconds, waitForTurn } from '../rate-limit.js';
import type { RunHandle } from '../run-handle.js';
import type { EvidenceSnapshot, StepDiagnostics } from '../run-record.js';
import { backoffMs, timeoutSeconds, totalBudgetMs } from '../step-timing.js';
import { type WorkflowError, workflowError } from '../workflow-error.js';
import type { PreparedStep } from './prepare.js';
import { asStepError, type Work, type WorkDone } from './work.js';

export type AttemptResult = WorkDone | { error: WorkflowError; timedOut?: true };

/** How a step's work ended, with an entry for each attempt. */
export interface Attempts {
  result: AttemptResult;
  evidence: EvidenceSnapshot[];
}

type AfterFailure = { waitMs: number } | { exhaustedBy: EvidenceSnapshot['exhausted_by'] };

/** Tries an auto step until it succeeds or its `retry` policy gives up. */
export async function runAttempts(handle: RunHandle, prepared: PreparedStep, work: Work): Promise<Attempts> {
  const { name, step } = prepared;
  const { runtime } = handle.setting;
  const fullMs = timeoutSeconds(step) * 1000;
  const evidence: EvidenceSnapshot[] = [];
  let leftMs = totalBudgetMs(step);
  for (let attempt = 1; ; attempt += 1) {
    if (step.uses_service) {
      await waitForTurn(runtime, step.uses_service, own(handle.definition.services, step.uses_service)?.rate_limit);
    }
    const timeoutMs = Math.min(fullMs, leftMs);
    const startedAt = handle.now();
    const began = runtime.now().getTime();
    const result = await attemptWithin(runtime, timeoutMs, prepared, attempt, work);
    leftMs -= 'timedOut' in result ? timeoutMs : Math.max(0, runtime.now().getTime() - began);

    const next = 'error' in result ? afterFailure(handle, prepared, result.error, { attempt, leftMs }) : undefined;
    const exhaustedBy = next && 'exhaustedBy' in next ? next.exhaustedBy : undefined;
    evidence.push(
      attemptEvidence(handle, prepared, startedAt, result, {
        attempt: step.retry ? attempt : undefined,
        effective_timeout_seconds: timeoutSeconds(step),
        clipped_to_ms: timeoutMs < fullMs ? timeoutMs : undefined,
        exhausted_by: exhaustedBy,
      }),
    );
    if (exhaustedBy) {
      const details = { attempts: attempt, exhausted_by: exhaustedBy, lastError: evidence.at(-1)?.error };
      const message = `Step '${name}' failed after ${attempt} attempts`;
      return { evidence, result: { error: workflowError('STEP_RETRY_EXHAUSTED', message, { stepId: name, details }) } };
    }
    if (!next || !('waitMs' in next)) return { evidence, result };
    if (next.waitMs > 0) await runtime.sleep(next.waitMs);
    leftMs -= next.waitMs;
  }
}

/** Never rejects. At the time limit the signal is aborted, but the work is not stopped. */
export function attemptWithin(
  runtime: Runtime,
  timeoutMs: number,
  prepared: PreparedStep,
  attempt: number,
  work: Work,
): Promise<AttemptResult> {
  return new Promise((resolve) => {
    const { end, signal, expire } = startAttempt(runtime, timeoutMs, prepared, resolve);
    work({ attempt, signal, timeoutMs, expire }).then(end, (thrown) => end({ error: asStepError(thrown) }));
  });
}

/** Apart from the work, so that whoever keeps `expire` does not keep the whole run in memory. */
function startAttempt(
  { startLimit = startTimer }: Runtime,
  timeoutMs: number,
  { name, step }: PreparedStep,
  onEnd: (result: AttemptResult) => void,
): { end(result: AttemptResult): void; signal: AbortSignal; expire(): void } {
  const controller = new AbortController();
  let ended = false;
  const end = (result: AttemptResult): void => {
    ended = true;
    endLimit();
    onEnd(result);
  };
  const expire = (): void => {
    if (ended) return;
    const retryable = step.retry?.on_timeout === true && step.idempotent === true;
    const message = `Step '${name}' timed out after ${timeoutMs}ms`;
    end({ error: workflowError('STEP_TIMEOUT', message, { stepId: name, retryable }), timedOut: true });
    controller.abort();
  };
  const endLimit = startLimit(Math.min(timeoutMs, LONGEST_TIMER_MS), expire);
  return { end, signal: controller.signal, expire };
}

/** The timer stays referenced. Otherwise Node would exit, silently, under work that never settles. */
function startTimer(ms: number, expire: () => void): () => void {
  const timer = setTimeout(expire, ms);
  return () => clearTimeout(timer);
}

export function attemptEvidence(
  handle: RunHandle,
  { name, input, resolvedParams, preconditions }: PreparedStep,
  startedAt: Date,
  result: AttemptResult,
  details: EvidenceDetails = {},
  diagnostics: Partial<StepDiagnostics> = {},
): EvidenceSnapshot {
  const outcome =
    'error' in result
      ? { output: {}, error: result.error.message }
      : { output: result.output, resolved_params: resolvedParams, ...result.details };
  return buildEvidence({
    step: name,
    startedAt,
    completedAt: handle.now(),
    input,
    ...outcome,
    ...details,
    driven_by: handle.setting.claimant,
    diagnostics: {
      input_token_estimate: Math.ceil(JSON.stringify(resolvedParams ?? input).length / 4),
      precondition_trace: preconditions,
      ...present(diagnostics),
    },
  });
}

/** Undefined when the step fails with this error as it is. */
function afterFailure(
  handle: RunHandle,
  prepared: PreparedStep,
  error: WorkflowError,
  { attempt, leftMs }: { attempt: number; leftMs: number },
): AfterFailure | undefined {
  const { retry } = prepared.step;
  if (!retry) return undefined;
  if (leftMs <= 0 && retry.total_timeout_seconds !== undefined) return { exhaustedBy: 'total_timeout' };
  if (attempt >= (retry.max_attempts ?? 1)) return { exhaustedBy: 'attempts' };
  const askedSeconds = error.retryable === true ? secondsAskedFor(handle, prepared, error) : undefined;
  if (askedSeconds === undefined) return undefined;
  const waitMs = Math.max(backoffMs(retry, attempt), askedSeconds * 1000);
  return waitMs < leftMs ? { waitMs } : { exhaustedBy: 'total_timeout' };
}

function secondsAskedFor(handle: RunHandle, { step }: PreparedStep, error: WorkflowError): number | undefined {
  const service = step.uses_service === undefined ? undefined : own(handle.definition.services, step.uses_service);
  // `||` also covers NaN, which is what a Retry-After header that holds a date becomes as a number.
  if (!service || error.code !== 'SERVICE_RATE_LIMITED') return error.retry_after || 0;
  return rateLimitedSeconds(error, service.rate_limit, handle.setting.worker.defaultRetryAfterSeconds(service.adapter));
}
