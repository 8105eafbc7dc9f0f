import { copy } from '../copy.js';
import { FAILURE, type Failure } from '../define/operation-types.js';
import { ignore } from '../promises.js';
import { parse } from '../schema.js';
import { EffectCall, type EffectEnding, type EffectOwner } from './effect-call.js';
import type { Observation } from './observer.js';
import type { EffectPlan, EventPlan, OperationPlan } from './plan.js';
import { type DispatchError, type EmittedEvent, fault, type TraceEntry } from './result.js';

// On an object that inherits from this, `__proto__` is an ordinary alias. One with no prototype at all is slow to fill.
const NOTHING = Object.create(null);

/** One run of an operation's `execute`: its effects, its events and the first fault among them. */
export class Execution implements EffectOwner {
  readonly events: EmittedEvent[] = [];
  /** It stands even if `execute` catches it. */
  firstFault: DispatchError | undefined = undefined;
  private stage: 'executing' | 'waiting for effects' | 'over' = 'executing';
  private runningEffects = 0;
  private onIdle: (() => void) | undefined = undefined;

  constructor(
    private readonly plan: OperationPlan,
    readonly signal: AbortSignal,
    private readonly trace: TraceEntry[] | undefined,
    private readonly observation: Observation | undefined,
  ) {}

  /** Calls `execute`. */
  begin(input: unknown): unknown {
    const { plan, signal } = this;
    const effects: Record<string, unknown> = Object.create(NOTHING);
    for (const effect of plan.effects) effects[effect.alias] = (value: unknown) => this.startEffect(effect, value);
    const emit: Record<string, unknown> = Object.create(NOTHING);
    for (const event of plan.events) emit[event.alias] = (payload: unknown) => this.emit(event, payload);
    return plan.operation.execute({ input, effects, emit, fail, signal } as never);
  }

  /** Refuses new effects and events. Gives a promise to wait for only if effects are still running. */
  end(): Promise<void> | undefined {
    if (this.runningEffects === 0) {
      this.stage = 'over';
      return undefined;
    }
    this.stage = 'waiting for effects';
    return new Promise<void>((resolve) => {
      // After the microtasks, so that an effect or event chained to the last one is still this dispatch's fault.
      this.onIdle = () => process.nextTick(resolve);
    }).then(() => this.end());
  }

  effectEnded(fault: DispatchError | undefined): void {
    this.firstFault ??= fault;
    this.runningEffects -= 1;
    if (this.runningEffects === 0) this.onIdle?.();
  }

  private startEffect(plan: EffectPlan, input: unknown): Promise<unknown> {
    if (this.stage !== 'executing') return this.refuseLateEffect(plan);
    const report = this.trace || this.observation ? this.watchEffect(plan, input) : undefined;
    this.runningEffects += 1;
    return new EffectCall(plan, this, report).start(input);
  }

  private refuseLateEffect({ operationId, effect }: EffectPlan): Promise<never> {
    const problem = `${effect.id} was called after execute had ended`;
    const error = fault(operationId, 'EFFECT_OUTSIDE_EXECUTION', problem, { effectId: effect.id });
    const refused = Promise.reject(error);
    if (this.stage !== 'over') {
      this.firstFault ??= error;
      refused.catch(ignore);
    }
    return refused;
  }

  /** The trace entry takes its place now, so that concurrent effects are traced in the same order on every run. */
  private watchEffect({ operationId, alias, effect }: EffectPlan, input: unknown): (ending: EffectEnding) => void {
    const entry = this.trace && { type: 'effect', operationId, alias, effectId: effect.id, input: copy(input) };
    this.trace?.push(entry as TraceEntry);
    const settled = this.observation?.effectStarted(alias, effect.id);
    return (ending) => {
      if (entry) Object.assign(entry, ending.status === 'completed' ? copy(ending) : ending);
      settled?.(ending.status === 'completed');
    };
  }

  private emit(plan: EventPlan, rawPayload: unknown): void {
    const { id: eventId, version } = plan.event;
    const payload = copy(this.checkPayload(plan, rawPayload));
    const event = { operationId: this.plan.operation.id, alias: plan.alias, eventId, version, payload };
    this.events.push(event);
    this.trace?.push({ type: 'event', ...event });
    this.observation?.notify('eventEmitted', { eventId });
  }

  private checkPayload({ event, refusePayload }: EventPlan, rawPayload: unknown): unknown {
    try {
      if (this.stage !== 'executing') {
        const problem = `${event.id} was emitted after execute had ended`;
        throw fault(this.plan.operation.id, 'EVENT_OUTSIDE_EXECUTION', problem, { eventId: event.id });
      }
      const payload = parse(event.payload, rawPayload, refusePayload);
      if (!(payload instanceof Promise)) return payload;
      payload.then(ignore, ignore);
      throw refusePayload({ cause: new TypeError('emit() is synchronous, so its schema cannot be asynchronous.') });
    } catch (error) {
      if (this.stage !== 'over') this.firstFault ??= error as DispatchError;
      throw error;
    }
  }
}

function fail(code: string, details: unknown = {}): Failure {
  return { [FAILURE]: true, code, details };
}
