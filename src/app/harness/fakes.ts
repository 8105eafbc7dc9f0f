import { own } from '../../support/values.js';
import type { EffectHandler, PortAdapter, PortOperation } from '../define/port.js';
import { memoryHandlers } from '../define/store.js';
import type { Schema } from '../schema.js';
import { createDeterministicClock } from './clock.js';
import { createDeterministicIdGenerator } from './ids.js';

export type Overrides = Readonly<Record<string, EffectHandler | undefined>>;

/** The stand-ins of one test application, and their state. */
export class Fakes {
  readonly clock = createDeterministicClock({ stepMs: 1000 });
  readonly ids = createDeterministicIdGenerator();
  private readonly stores: Map<unknown, unknown>[] = [];

  /** One adapter for each port that these effects belong to. */
  adaptersFor(effects: readonly PortOperation[], overrides: Overrides): PortAdapter[] {
    return [...new Set(effects.map(({ portId }) => portId))].map((portId) => {
      const records = new Map();
      this.stores.push(records);
      const store = memoryHandlers(records);
      const handlers = effects
        .filter((effect) => effect.portId === portId)
        .map((effect) => [effect.opKey, own(overrides, effect.id) ?? this.fakeFor(effect, store)]);
      return { descriptorType: 'port-adapter', portId, operations: Object.fromEntries(handlers) };
    });
  }

  reset(): void {
    for (const records of this.stores) records.clear();
    this.clock.reset();
    this.ids.reset();
  }

  private fakeFor(effect: PortOperation, store: Record<string, EffectHandler>): EffectHandler {
    if (effect.kind === 'time') return () => timeThatFits(effect.output, this.clock.now());
    if (effect.kind === 'random') return () => this.ids.next();
    return (effect.preset === 'store' && own(store, effect.opKey)) || stubFor(effect.id);
  }
}

/** A schema does not say what it wants, so each usual form of a time is offered in turn. */
async function timeThatFits(schema: Schema, iso: string): Promise<unknown> {
  for (const time of [iso, Date.parse(iso), new Date(iso)]) {
    if (!(await schema['~standard'].validate(time)).issues) return time;
  }
  return iso;
}

function stubFor(effectId: string): EffectHandler {
  return () => {
    throw new Error(`${effectId} has no fake. Pass overrides: { '${effectId}': handler }, or an adapter for its port.`);
  };
}
