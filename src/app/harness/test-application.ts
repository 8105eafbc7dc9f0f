import { nearestName } from '../../support/suggest.js';
import {
  APPLICATION_OPTIONS,
  type Application,
  type ApplicationOptions,
  checkOptions,
  createApplication,
  type WithId,
} from '../application.js';
import { demandFunction, demandObject, demandOptions } from '../define/checks.js';
import { type Feature, type OperationOf, operationsOf } from '../define/feature.js';
import type { Operation } from '../define/operation-types.js';
import { type EffectHandler, type PortOperation, wrapHandlers } from '../define/port.js';
import { CallLog, type RecordedCall } from './call-log.js';
import type { DeterministicClock } from './clock.js';
import { Fakes, type Overrides } from './fakes.js';
import type { DeterministicIdGenerator } from './ids.js';

/** Every port operation that these operations use, as a union. */
export type EffectOf<Operations extends Operation> = Operations extends unknown
  ? Extract<Operations['effects'][keyof Operations['effects']], PortOperation>
  : never;

export type EffectOverrides<Effects extends PortOperation> = {
  readonly [Effect in Effects as Effect['id']]?: EffectHandler<Effect>;
};

export interface TestApplicationOptions<Features extends Feature = Feature, Token = unknown>
  extends ApplicationOptions<Features, Token> {
  /** Handlers to use in place of single fakes, by the id of the port operation. */
  readonly overrides?: NoInfer<EffectOverrides<EffectOf<OperationOf<Features>>>> | undefined;
}

export interface TestCalls<Effects extends PortOperation = PortOperation> {
  /** Every call to a port that has ended, in the order in which they began. */
  all(): RecordedCall<Effects>[];
  of<Id extends Effects['id']>(effectId: Id): RecordedCall<WithId<Effects, Id>>[];
  reset(): void;
}

export interface TestApplication<Operations extends Operation = Operation> {
  readonly app: Application<Operations>;
  readonly calls: TestCalls<EffectOf<Operations>>;
  /** Answers the `time` effects: a second later on each call. */
  readonly clock: DeterministicClock;
  /** Answers the `random` effects. */
  readonly ids: DeterministicIdGenerator;
  /** Starts the application, and resolves to this harness. */
  started(): Promise<this>;
  /** Clears the fake stores, the log, the clock and the ids. Adapters that you passed keep their state. */
  reset(): void;
}

/** An application in which each port that you give no adapter has a deterministic fake, and every port call is logged. */
export function createTestApplication<Features extends Feature, Token = unknown>(
  options: TestApplicationOptions<Features, Token>,
): TestApplication<OperationOf<Features>> {
  demandOptions(options, [...APPLICATION_OPTIONS, 'overrides'], 'createTestApplication()');
  checkOptions(options);
  const { adapters = [], overrides = {}, mode = 'test', ...passedOn } = options;
  const supplied = new Set(adapters.map(({ portId }) => portId));
  const effects = operationsOf(options.features).flatMap((operation) => Object.values(operation.effects));
  const faked = effects.filter(({ portId }) => !supplied.has(portId));
  checkOverrides(overrides, faked, supplied);

  const fakes = new Fakes();
  const log = new CallLog();
  const logged = [...adapters, ...fakes.adaptersFor(faked, overrides)].map((each) => wrapHandlers(each, log.wrap));
  const harness: TestApplication<OperationOf<Features>> = {
    app: createApplication({ ...passedOn, mode, adapters: logged }),
    calls: { all: () => log.all() as never[], of: (id) => log.of(id) as never[], reset: () => log.reset() },
    clock: fakes.clock,
    ids: fakes.ids,
    started: () => harness.app.start().then(() => harness),
    reset() {
      fakes.reset();
      log.reset();
    },
  };
  return harness;
}

function checkOverrides(overrides: Overrides, faked: readonly PortOperation[], supplied: ReadonlySet<string>): void {
  demandObject(overrides, "'overrides'");
  const valid: string[] = [...new Set(faked.map(({ id }) => id))].sort();
  const problems = Object.entries(overrides).flatMap(([key, handler]) => {
    if (handler !== undefined) demandFunction(handler, `The override '${key}'`);
    if (valid.includes(key)) return [];
    const portId = key.slice(0, key.lastIndexOf('.'));
    if (supplied.has(portId)) return [`The override '${key}' is on port '${portId}', which your adapter covers.`];
    const nearest = nearestName(key, valid);
    return [
      `Unknown override '${key}': no operation uses such an effect.${nearest ? ` Did you mean '${nearest}'?` : ''}`,
    ];
  });
  if (problems.length > 0) throw new TypeError(`${problems.join('\n')}\nValid keys: ${valid.join(', ') || 'none'}.`);
}
