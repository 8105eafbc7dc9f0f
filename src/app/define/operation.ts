import { isSchema, type Schema } from '../schema.js';
import { demand, demandDescriptor, demandFunction, demandObject, demandOptions, demandSchema } from './checks.js';
import type {
  CommandOptions,
  EffectMap,
  ErrorMap,
  ErrorOptions,
  EventMap,
  HttpRoute,
  None,
  OperationDefinition,
  QueryEffectMap,
  Returnable,
} from './operation-types.js';

const OPTIONS = ['input', 'output', 'errors', 'permissions', 'http', 'effects', 'emits', 'ensures', 'execute'];
const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE'];
const STATUSES_WITHOUT_BODY = [204, 205, 304];

/** An operation that may write and emit events. */
export function command<
  Input extends Schema,
  Output extends Schema,
  Errors extends ErrorMap = None,
  Effects extends EffectMap = None,
  Emits extends EventMap = None,
  const Returned extends Returnable<Output> = Returnable<Output>,
>(
  options: CommandOptions<Input, Output, Errors, Effects, Emits, Returned>,
): NoInfer<OperationDefinition<'command', Input, Output, Errors, Effects, Emits>> {
  return defineOperation('command', options);
}

/** An operation with no `write` effects and no events. */
export function query<
  Input extends Schema,
  Output extends Schema,
  Errors extends ErrorMap = None,
  Effects extends QueryEffectMap = None,
  const Returned extends Returnable<Output> = Returnable<Output>,
>(
  options: Omit<CommandOptions<Input, Output, Errors, Effects, None, Returned>, 'emits'>,
): NoInfer<OperationDefinition<'query', Input, Output, Errors, Effects, None>> {
  return defineOperation('query', options);
}

/** An error is declared by its schema alone, or by its options. */
export function errorOptions(declared: Schema | ErrorOptions): ErrorOptions {
  return isSchema(declared) ? { details: declared } : declared;
}

// A query's writes and events are left to `createApplication`, which reports them with the other wiring mistakes.
function defineOperation<Definition>(kind: 'command' | 'query', options: object): Definition {
  const subject = `${kind}()`;
  demandOptions(options, OPTIONS, subject);
  const given = options as CommandOptions;
  const { errors = {}, permissions = [], effects = {}, emits = {}, ensures = {} } = given;
  demandSchema(given.input, `The input of ${subject}`);
  demandSchema(given.output, `The output of ${subject}`);
  demandFunction(given.execute, `The execute of ${subject}`);
  const allNamed = Array.isArray(permissions) && permissions.every((name) => typeof name === 'string' && name !== '');
  demand(allNamed, `The permissions of ${subject}`, 'a list of names', permissions);
  if (given.http !== undefined) checkRoute(given.http);
  for (const [name, map] of Object.entries({ errors, effects, emits, ensures })) {
    demandObject(map, `The ${name} of ${subject}`);
  }
  for (const [code, declared] of Object.entries(errors)) checkError(code, errorOptions(declared));
  for (const [alias, effect] of Object.entries(effects)) {
    const ofPort = effect?.descriptorType === 'port-operation' && typeof effect.portId === 'string';
    demand(ofPort, `The effect '${alias}'`, 'an operation of a port, such as NoteStorage.get', effect);
  }
  for (const [alias, emitted] of Object.entries(emits)) {
    demandDescriptor(emitted, 'event', `The event '${alias}'`, 'made by event()');
  }
  for (const [name, ensure] of Object.entries(ensures)) demandFunction(ensure?.check, `The check of ensure '${name}'`);
  return { descriptorType: 'operation', kind, ...given, errors, permissions, effects, emits, ensures } as Definition;
}

function checkRoute(route: HttpRoute): void {
  demandOptions(route, ['method', 'path', 'status'], 'http');
  const { method, path, status } = route;
  demand(METHODS.includes(method), 'http.method', `one of ${METHODS.join(', ')}`, method);
  demand(
    typeof path === 'string' && /^\/[^?#]*$/.test(path),
    'http.path',
    "a path that starts with '/', with no query",
    path,
  );
  const params = path.split('/').filter((segment) => segment.startsWith(':'));
  const distinct = !params.includes(':') && new Set(params).size === params.length;
  demand(distinct, 'http.path', 'a path in which each :param has its own name', path);
  checkStatus(status, 'http.status');
}

function checkError(code: string, options: ErrorOptions): void {
  demandOptions(options, ['http', 'details'], `Error '${code}'`);
  if (options.details !== undefined) demandSchema(options.details, `The details of error '${code}'`);
  checkStatus(options.http, `The http status of error '${code}'`);
}

function checkStatus(status: number | undefined, subject: string): void {
  if (status === undefined) return;
  const valid = Number.isInteger(status) && status >= 200 && status <= 599 && !STATUSES_WITHOUT_BODY.includes(status);
  demand(
    valid,
    subject,
    `a status from 200 to 599 that allows a body (not ${STATUSES_WITHOUT_BODY.join(', ')})`,
    status,
  );
}
