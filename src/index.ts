export { createDefaultRegistry } from './adapters/built-in.js';
export { FileSystemAdapter } from './adapters/filesystem-adapter.js';
export { GitHubAdapter, type GitHubAdapterConfig } from './adapters/github-adapter.js';
export { GenericHttpAdapter, type HttpAdapterConfig } from './adapters/http-adapter.js';
export { MockAdapter } from './adapters/mock-adapter.js';
export {
  AirtableAdapter,
  GorgiasAdapter,
  NotionAdapter,
  ParcelPanelAdapter,
  ShopifyAdapter,
} from './adapters/mock-only-adapters.js';
export { SlackAdapter, type SlackAdapterConfig } from './adapters/slack-adapter.js';
export {
  LlmProvider,
  ToolCapableLlmProvider,
  type ToolDefinition,
  type ToolExecutor,
  type ToolStepOptions,
  type ToolStepResult,
} from './agents/llm-provider.js';
export {
  ARTIFACT_STORE_LAWS,
  type ArtifactStoreContractCase,
  type ArtifactStoreLaw,
  type PerRunArtifactStoreContractAdapter,
  perRunArtifactStoreContract,
} from './contracts/artifact-contract.js';
export {
  FENCED_TRACE_BUFFER_LAWS,
  type FencedTraceBufferContractAdapter,
  type FencedTraceBufferContractCase,
  type FencedTraceBufferLaw,
} from './contracts/fenced/adapter.js';
export { fencedTraceBufferContract } from './contracts/fenced/contract.js';
export {
  createFenceRunSource,
  type FenceRunControl,
  type FenceRunPark,
  type FenceRunSource,
  fenceTestRun,
  type ParkedRead,
} from './contracts/fenced/run-source.js';
export {
  RUN_STORE_FIDELITY_LAWS,
  type RunStoreFidelityContractAdapter,
  type RunStoreFidelityContractCase,
  type RunStoreFidelityLaw,
  runStoreFidelityContract,
} from './contracts/fidelity-contract.js';
export { storeReleaseLineLaw } from './contracts/release-line-law.js';
export {
  SETTLEMENT_LAWS,
  type SettlementContractAdapter,
  type SettlementContractCase,
  type SettlementLaw,
} from './contracts/settlement/adapter.js';
export { settlementContract } from './contracts/settlement/contract.js';
export { defaultSettlementFixture, type SettlementFixture } from './contracts/settlement/fixture.js';
export { checkParams } from './engine/check-params.js';
export type { ToolCall } from './engine/driver.js';
export { findEligibleGuards, findEligibleSteps } from './engine/eligibility.js';
export type { EngineCallOptions } from './engine/engine-call.js';
export type { NextAction, ResponseEnvelope } from './engine/envelope.js';
export { hashOutput } from './engine/evidence.js';
export type { ExecuteStepOptions } from './engine/execute.js';
export type * from './engine/extensions.js';
export { ExtensionRegistry } from './engine/registry.js';
export { declareReleaseLine, type ReleaseLine, releaseLineOf } from './engine/release-line.js';
export { deriveRunPhase, SEAL_ARMS } from './engine/run-phase.js';
export type * from './engine/run-record.js';
export {
  type CreateRunOptions,
  PERSISTED_RUN_RECORD_FIELDS,
  type PersistedRunRecordField,
  type RunStore,
  type StampSealResult,
} from './engine/run-store.js';
export { assertSealIntegrity } from './engine/seal-integrity.js';
export { applySettlement } from './engine/settlement/apply-settlement.js';
export type * from './engine/settlement/delta.js';
export type { StepDispatcher } from './engine/steps/work.js';
export { applyClaim, applyCreate, assertRunVersion, runNotFound } from './engine/store-rules.js';
export { type SubmitHumanResponseOptions, submitHumanResponse } from './engine/submit-human-response.js';
export {
  type AgentAction,
  type ErrorCategory,
  WorkflowError,
  type WorkflowErrorOptions,
} from './engine/workflow-error.js';
export type { ExpectedEvidence, TestFixture } from './fixture/format.js';
export { loadFixtureFromFile, loadFixtureFromString, loadFixturesFromDir } from './fixture/read-fixture.js';
export type { Coverage, Difference, FixtureReport, Report } from './report/model.js';
export { type ReplayFlowOptions, recordFlow, replayFlow, runFixtureTests } from './run/flow-functions.js';
export type { RecordOptions } from './run/record/options.js';
export type { RunFixtureTestsOptions, TestResult } from './run/run-fixture-tests.js';
export { artifactDeleteFailed, type PerRunArtifactStore } from './stores/artifact-store.js';
export { FailedAttemptStore } from './stores/failed-attempt-store.js';
export {
  assertValidFence,
  evaluateFence,
  ReclaimVersionChanged,
  type RunFence,
  type StepFence,
  type TraceFence,
} from './stores/fence.js';
export { FsIoError } from './stores/fs-io-error.js';
export { InMemoryStore } from './stores/in-memory-store.js';
export { InMemoryTraceBufferStore, type RunReader } from './stores/in-memory-trace-buffer-store.js';
export * from './stores/trace-buffer.js';
export {
  type BufferedTraceEntry,
  type SealedTraceArtifact,
  type TraceAppendOptions,
  type TraceAppendResult,
  type TraceBatch,
  type TraceBufferStore,
  type TraceCapability,
  type TraceEntry,
  type TraceSealResult,
  validateTraceCapabilities,
} from './stores/trace-buffer-store.js';
export { VERSION } from './support/version.js';
export { createAgentDispatcher } from './testing/agent-dispatcher.js';
export {
  assertEvidenceHash,
  assertFinalState,
  assertStepFailed,
  assertStepOutput,
  assertStepSucceeded,
} from './testing/assertions.js';
export { advanceRun, executeChain, executeStep } from './testing/default-registry-calls.js';
export { createGateResponder } from './testing/gate-responder.js';
export { type GitHubMockServerHandle, startGitHubMockServer } from './testing/github-mock-server.js';
export {
  compareStrings,
  countResults,
  partitionBySubstring,
  resolveResource,
  walkField,
} from './testing/handler-helpers.js';
export type { MockOperations, MockReply } from './testing/mock-replies.js';
export { MockServiceRecorder, type RecordedCall } from './testing/mock-service-recorder.js';
export { testAdapter, testProcessor, testStepHandler } from './testing/unit-helpers.js';
export type { StepDefinition, WorkflowDefinition } from './workflow/definition.js';
export { loadWorkflowFromFile, loadWorkflowFromString } from './workflow/load-workflow.js';
