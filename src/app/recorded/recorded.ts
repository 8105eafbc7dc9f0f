import { callThroughCassette } from '../../cassette/port-call.js';
import { currentSession, type Session } from '../../cassette/session.js';
import { messageOf, UserError } from '../../support/user-error.js';
import { demand, demandOptions } from '../define/checks.js';
import { demandAdapter, type EffectHandler, type PortAdapter, wrapHandlers } from '../define/port.js';
import { NEVER_ABORTED } from '../dispatch/signals.js';
import { decode, type ErrorClass } from './decode.js';
import { encode } from './encode.js';
import { LiveHooks } from './live-hooks.js';

export interface RecordedOptions {
  /** Your own error classes, for a replayed error to be an `instanceof`. Its class's name is kept without this. */
  readonly errors?: readonly ErrorClass[] | undefined;
}

type Ending = { output: unknown } | { error: unknown };

/**
 * An adapter whose calls go into the current cassette. While recording it runs the real one. In replay it answers from
 * the cassette, and runs neither the real handlers nor `init` and `dispose`.
 */
export function recorded<Handlers extends object>(
  adapter: PortAdapter<Handlers>,
  options: RecordedOptions = {},
): PortAdapter<Handlers> {
  demandAdapter(adapter, 'The argument of recorded()');
  demandOptions(options, ['errors'], 'recorded()');
  const { errors = [] } = options;
  const areClasses = Array.isArray(errors) && errors.every((each) => each?.prototype instanceof Error);
  demand(areClasses, "'errors'", 'a list of classes that extend Error', errors);
  const hooks = new LiveHooks(adapter);
  return {
    ...wrapHandlers(adapter, (handler, effectId) => recordedHandler(handler, effectId, hooks, errors)),
    init: () => hooks.init(),
    dispose: () => hooks.dispose(),
  };
}

function recordedHandler(
  handler: EffectHandler,
  effectId: string,
  hooks: LiveHooks,
  errorClasses: readonly ErrorClass[],
): EffectHandler {
  const url = `port:${encodeURIComponent(effectId)}`;
  // The context is optional for a test that calls a handler itself.
  return async (input, context = { signal: NEVER_ABORTED }) => {
    const session = currentSession();
    // A recording that has ended lets everything through.
    if (!session || session.passesThrough(url)) throw outsideCassette(effectId);
    let live: Ending | undefined;
    const reply = await callThroughCassette(session, {
      url,
      request: store(session, effectId, { input }),
      signal: context.signal,
      async perform() {
        live = await session.runUnstored?.(async () => {
          const initialising = hooks.beforeLiveCall()?.catch((error) => {
            throw session.fail(
              `${effectId} cannot be recorded, because its adapter's init failed: ${messageOf(error)}`,
            );
          });
          if (initialising) await initialising;
          return endingOf(() => handler(input, context));
        });
        return store(session, effectId, live as Ending);
      },
    });
    const ending = live ?? restore(session, effectId, reply, errorClasses);
    if ('error' in ending) throw ending.error;
    return ending.output;
  };
}

async function endingOf(call: () => unknown): Promise<Ending> {
  try {
    return { output: await call() };
  } catch (error) {
    return { error };
  }
}

function store(session: Session, effectId: string, message: { input: unknown } | Ending): unknown {
  try {
    return Object.fromEntries(Object.entries(message).map(([part, value]) => [part, encode(value, part)]));
  } catch (error) {
    throw session.fail(
      `A call to ${effectId} cannot be recorded: ${messageOf(error)}.\nUse plain data, Dates, big integers, bytes, Maps, Sets, URLs or errors.`,
    );
  }
}

function restore(session: Session, effectId: string, reply: string, errorClasses: readonly ErrorClass[]): Ending {
  try {
    const ending = decode(JSON.parse(reply), errorClasses) as Ending;
    if (!/^(output|error)$/.test(Object.keys(ending).join())) throw new Error('It needs either "output" or "error".');
    return ending;
  } catch (error) {
    throw session.fail(`The recorded reply of ${effectId} cannot be read. ${messageOf(error)}`);
  }
}

function outsideCassette(effectId: string): UserError {
  return new UserError(
    `${effectId} has a recorded adapter, and was called outside a cassette. The adapter was not run.`,
    {
      fix: 'Make the call inside withCassette(), or in a test under useCassettes(). To go live, leave recorded() out.',
    },
  );
}
