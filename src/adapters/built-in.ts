import type { ServiceAdapter } from '../engine/extensions.js';
import { ExtensionRegistry } from '../engine/registry.js';
import { suggestName } from '../support/suggest.js';
import { UserError } from '../support/user-error.js';
import { type JsonObject, own } from '../support/values.js';
import { FileSystemAdapter } from './filesystem-adapter.js';
import { GitHubAdapter } from './github-adapter.js';
import { GenericHttpAdapter } from './http-adapter.js';
import { MockAdapter } from './mock-adapter.js';
import {
  AirtableAdapter,
  GorgiasAdapter,
  MOCK_ONLY,
  NotionAdapter,
  ParcelPanelAdapter,
  ShopifyAdapter,
} from './mock-only-adapters.js';
import { SlackAdapter } from './slack-adapter.js';

/** Each class checks its own config. */
type AdapterClasses = Record<string, new (id: string, config: never) => ServiceAdapter>;

const MOCK_ONLY_CLASSES: AdapterClasses = {
  airtable: AirtableAdapter,
  gorgias: GorgiasAdapter,
  shopify: ShopifyAdapter,
  notion: NotionAdapter,
  parcelpanel: ParcelPanelAdapter,
};
const CLASSES_WITHOUT_CONFIG: AdapterClasses = { filesystem: FileSystemAdapter, mock: MockAdapter };
const CLASSES: AdapterClasses = {
  github: GitHubAdapter,
  slack: SlackAdapter,
  http: GenericHttpAdapter,
  ...MOCK_ONLY_CLASSES,
  ...CLASSES_WITHOUT_CONFIG,
};

/** The names that `use` takes in realm.yaml. */
export const BUILT_IN_ADAPTERS: readonly string[] = Object.keys(CLASSES);
export const MOCK_ONLY_ADAPTERS: readonly string[] = Object.keys(MOCK_ONLY_CLASSES);

export function createBuiltInAdapter(use: string, id: string, config: JsonObject = {}): ServiceAdapter {
  const Adapter = own(CLASSES, use);
  if (!Adapter)
    throw new UserError(`There is no built-in adapter '${use}'.`, { fix: suggestName(use, BUILT_IN_ADAPTERS) });
  if (own(CLASSES_WITHOUT_CONFIG, use) && Object.keys(config).length > 0) {
    throw new UserError(`The built-in adapter '${use}' takes no config.`, { fix: 'Remove it.' });
  }
  return new Adapter(id, config as never);
}

/** True for an adapter that cannot call its service, and so cannot be recorded. */
export function isMockOnly(adapter: ServiceAdapter): boolean {
  return MOCK_ONLY in adapter;
}

/** What a project has with no realm.yaml. */
export function createDefaultRegistry(): ExtensionRegistry {
  const registry = new ExtensionRegistry();
  registry.register('adapter', 'filesystem', new FileSystemAdapter('filesystem'));
  return registry;
}
