import { ignore, isThenable } from '../promises.js';
import { parse } from '../schema.js';
import { adapterFault, callAdapter } from './call-adapter.js';
import type { EffectPlan } from './plan.js';
import type { DispatchError, Fault } from './result.js';
import { refuseIfAborted } from './signals.js';

export type EffectEnding = { status: 'completed'; value: unknown } | { status: 'fault'; error: Fault };

export interface EffectOwner {
  readonly signal: AbortSignal;
  effectEnded(fault: DispatchError | undefined): void;
}

/**
 * One use of an effect: check the input, call the adapter, check the output. Each step goes straight on to the next
 * unless it has to wait, since an async function for each effect would cost as much as all the schema checks.
 */
export class EffectCall {
  private promise: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly plan: EffectPlan,
    private readonly owner: EffectOwner,
    private readonly report: ((ending: EffectEnding) => void) | undefined,
  ) {}

  start(input: unknown): Promise<unknown> {
    try {
      const result = this.checkInput(input);
      this.promise = result instanceof Promise ? result : Promise.resolve(result);
    } catch (error) {
      this.promise = Promise.reject(error);
      this.promise.catch(ignore);
    }
    return this.promise;
  }

  private checkInput(rawInput: unknown): unknown {
    const { operationId, effect, refuseInput } = this.plan;
    let input: unknown;
    try {
      refuseIfAborted(operationId, this.owner.signal, effect.id);
      input = parse(effect.input, rawInput, refuseInput);
    } catch (error) {
      this.fail(error);
    }
    if (!(input instanceof Promise)) return this.call(input);
    return input.then((parsed) => this.call(parsed), this.fail.bind(this));
  }

  private call(input: unknown): unknown {
    const { plan } = this;
    const { signal } = this.owner;
    let output: unknown;
    try {
      // The caller may have aborted while an asynchronous schema was at work.
      refuseIfAborted(plan.operationId, signal);
      output = callAdapter(plan, input, signal);
    } catch (cause) {
      this.fail(adapterFault(plan, cause, signal));
    }
    if (!isThenable(output)) return this.checkOutput(output);
    return Promise.resolve(output).then(
      (settled) => this.checkOutput(settled),
      (cause) => this.fail(adapterFault(plan, cause, signal)),
    );
  }

  private checkOutput(rawOutput: unknown): unknown {
    let output: unknown;
    try {
      output = parse(this.plan.effect.output, rawOutput, this.plan.refuseOutput);
    } catch (error) {
      this.fail(error);
    }
    if (!(output instanceof Promise)) return this.complete(output);
    return output.then((parsed) => this.complete(parsed), this.fail.bind(this));
  }

  private complete(value: unknown): unknown {
    this.report?.({ status: 'completed', value });
    this.owner.effectEnded(undefined);
    return value;
  }

  private fail(error: unknown): never {
    const fault = error as DispatchError;
    this.report?.({ status: 'fault', error: fault.detail as Fault });
    this.owner.effectEnded(fault);
    // The dispatch reports the fault, so it is no unhandled rejection when `execute` does not await the effect.
    this.promise?.catch(ignore);
    throw fault;
  }
}
