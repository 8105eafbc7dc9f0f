import { createDefaultRegistry } from '../../adapters/built-in.js';
import type { Cassette } from '../../cassette/format.js';
import type { ReplaySecrets } from '../../cassette/replay/replay-secrets.js';
import { guessStandIn } from '../../cassette/secrets/variables.js';
import { ExtensionRegistry } from '../../engine/registry.js';
import { registryWorker } from '../../engine/registry-worker.js';
import type { TestFixture } from '../../fixture/format.js';
import { own } from '../../support/values.js';
import { adapterOf, type Flow } from '../flow.js';
import type { OfflineCode } from './offline-performer.js';

/** What a caller brings to a replay, in place of the project's or on top of it. */
export interface GivenCode {
  registry?: ExtensionRegistry | undefined;
  extensions?: ExtensionRegistry | undefined;
  /** The variables from which secrets are learnt, in place of this process's. */
  environment?: Record<string, string>;
}

/** Evaluates the project's modules afresh, with stand-ins for its secrets. */
export async function loadOfflineCode(
  flow: Flow,
  fixture: TestFixture,
  cassette: Cassette | undefined,
  secrets: ReplaySecrets,
  given: GivenCode,
): Promise<OfflineCode> {
  const running = new Set(runningServices(flow, fixture).map((service) => adapterOf(flow, service)));
  const adapters = Object.values(flow.definition.services ?? {}).map(({ adapter }) => adapter);
  // The factory of a mocked adapter may connect to its database.
  const skip = { adapters: adapters.filter((adapter) => !running.has(adapter)), handlers: flow.config.mock };
  const standIn = (name: string): string => secrets.handOut(own(cassette?.secrets, name) ?? guessStandIn(name));
  const loaded =
    given.extensions ??
    (await flow.project?.loadExtensions(standIn, { skip, tolerateFactoryErrors: fixture.format === undefined }))
      ?.registry ??
    new ExtensionRegistry();

  const registry = createDefaultRegistry();
  const isBuiltIn = (adapter: string): boolean =>
    loaded.getAdapter(adapter)?.constructor === registry.getAdapter(adapter)?.constructor;
  const ofProject = new Set(
    adapters.filter(
      (adapter) =>
        flow.project?.adapterSource(adapter) !== undefined || (loaded.has('adapter', adapter) && !isBuiltIn(adapter)),
    ),
  );
  for (const source of [loaded, given.registry]) if (source) copyInto(registry, source);
  return {
    worker: registryWorker(flow.definition, registry),
    mustMock: (adapter) => ofProject.has(adapter) && !given.registry?.has('adapter', adapter),
  };
}

/** The services whose real adapters run over the cassette. */
function runningServices(flow: Flow, fixture: TestFixture): string[] {
  return (fixture.cassette?.services ?? []).filter((service) => !flow.config.mock.includes(service));
}

function copyInto(target: ExtensionRegistry, source: ExtensionRegistry): void {
  for (const name of source.names('adapter')) target.register('adapter', name, source.getAdapter(name) as never);
  for (const name of source.names('handler')) target.register('handler', name, source.getHandler(name) as never);
}
