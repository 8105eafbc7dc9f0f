import { LONGEST_TIMER_MS } from '../support/longest-timer.js';
import { AgentFailure } from './agent-failure.js';
import type { Task } from './model.js';

const PROGRESS_SECONDS = 10;

export class RequestTimeout extends AgentFailure {
  constructor(label: string, seconds: number) {
    super(
      `${label} gave no reply within ${seconds} s.`,
      "Raise --llm-timeout, or the step's llm_timeout_seconds if it has one.",
    );
  }
}

/** Makes one request to a model: counts it, says so while it is slow, and gives up at the task's time limit. */
export async function timedRequest<T>(
  label: string,
  task: Task,
  send: (signal: AbortSignal) => PromiseLike<T>,
): Promise<T> {
  task.signal.throwIfAborted();
  task.usage.requests += 1;
  task.progress(`asking ${label}`);

  let waited = 0;
  const ticker = setInterval(() => {
    waited += PROGRESS_SECONDS;
    task.progress(`still waiting for ${label} (${waited} s)`);
  }, PROGRESS_SECONDS * 1000);
  const limit = new AbortController();
  const timer = setTimeout(
    () => limit.abort(new RequestTimeout(label, task.timeoutSeconds)),
    timerMs(task.timeoutSeconds),
  );
  const signal = AbortSignal.any([task.signal, limit.signal]);
  try {
    // A provider module takes no signal, so the wait has to end without its help.
    return await new Promise<T>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(signal.reason));
      send(signal).then(resolve, reject);
    });
  } finally {
    clearInterval(ticker);
    clearTimeout(timer);
  }
}

export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, LONGEST_TIMER_MS);
}
