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
