export {
  type AnyApplication,
  type Application,
  type ApplicationOptions,
  createApplication,
  type Mode,
} from './application.js';
export { type FindUntestedOptions, findUntestedOperations } from './association/find-untested.js';
export { associateOperationTest, defineOperationTest, type OperationTest } from './association/markers.js';
export { type EventDefinition, event, type Subscription, subscription } from './define/event.js';
export { type Feature, type FeatureOperations, feature, type OperationOf } from './define/feature.js';
export { command, query } from './define/operation.js';
export type {
  CommandOptions,
  DomainError,
  Ensure,
  EnsureContext,
  ErrorOptions,
  ExecutionContext,
  Failure,
  HttpMethod,
  HttpRoute,
  None,
  Operation,
  OperationDefinition,
  Outcome,
} from './define/operation-types.js';
export type {
  AdapterHooks,
  EffectContext,
  EffectHandler,
  EffectKind,
  Port,
  PortAdapter,
  PortHandlers,
  PortOperation,
  PortOperationDefinition,
  PortOperationOptions,
  PortOperations,
} from './define/port.js';
export { port } from './define/port-builder.js';
export type { StoreDefinitions, StorePort } from './define/store.js';
export type { CallOptions, DispatchOptions } from './dispatch/dispatcher.js';
export type { Observer } from './dispatch/observer.js';
export type { Authorize, Principal } from './dispatch/permissions.js';
export {
  DispatchError,
  type DispatchResult,
  type EffectTraceEntry,
  type EmittedEvent,
  type EventTraceEntry,
  type Fault,
  type FaultCode,
  type Rejection,
  type Trace,
  type TraceEntry,
} from './dispatch/result.js';
export {
  type AdapterContract,
  type AdapterContractCase,
  type AdapterContractResult,
  defineAdapterContract,
  runAdapterContract,
} from './harness/adapter-contract.js';
export type { RecordedCall } from './harness/call-log.js';
export {
  createDeterministicClock,
  type DeterministicClock,
  type DeterministicClockOptions,
  type Instant,
} from './harness/clock.js';
export {
  assertEnsures,
  checkEnsures,
  checkEnsuresProperty,
  type EnsuresPropertyOptions,
  EnsureViolationError,
} from './harness/ensures.js';
export {
  createDeterministicIdGenerator,
  type DeterministicIdGenerator,
  type DeterministicIdOptions,
} from './harness/ids.js';
export { createRecordingAdapter, type RecordingAdapter } from './harness/recording-adapter.js';
export { createScriptedEffect, type ScriptedEffect, type ScriptedStep } from './harness/scripted-effect.js';
export {
  createTestApplication,
  type EffectOf,
  type EffectOverrides,
  type TestApplication,
  type TestApplicationOptions,
  type TestCalls,
} from './harness/test-application.js';
export {
  TEST_PRINCIPAL_HEADER,
  type TestHttpClient,
  type TestHttpOptions,
  type TestHttpRequest,
  type TestHttpResponse,
  testHttp,
} from './harness/test-http.js';
export { type TestOperationOptions, testCommand, testQuery } from './harness/test-operation.js';
export {
  assertEffectSequence,
  assertEventSequence,
  assertNoEffects,
  assertNoEvents,
  assertTraceEquals,
  TraceAssertionError,
} from './harness/trace-assertions.js';
export {
  type AuthenticationRequest,
  createHttpHandler,
  type HttpHandler,
  type HttpHandlerOptions,
} from './http/handler.js';
export { type RecordedOptions, recorded } from './recorded/recorded.js';
export type { InputOf, OutputOf, Schema, SchemaIssue } from './schema.js';
export { ApplicationDefinitionError, type DefinitionIssue } from './wiring.js';
