import type { ServiceAdapter, ServiceResponse } from '../engine/extensions.js';
import type { JsonObject } from '../support/values.js';
import { adapterError } from './adapter-error.js';

// A registered symbol, because project code may have built its adapter from another copy of this package.
export const MOCK_ONLY: unique symbol = Symbol.for('realm-replay/mock-only-adapter');

/** An adapter that Realm has and we do not. It constructs, so that the project loads and its fixtures replay. */
class MockOnlyAdapter implements ServiceAdapter {
  readonly [MOCK_ONLY] = true;
  readonly id: string;

  constructor(id: string, _config?: JsonObject) {
    this.id = id;
  }

  fetch(): Promise<ServiceResponse> {
    return this.#refuse();
  }

  create(): Promise<ServiceResponse> {
    return this.#refuse();
  }

  update(): Promise<ServiceResponse> {
    return this.#refuse();
  }

  delete(): Promise<ServiceResponse> {
    return this.#refuse();
  }

  async #refuse(): Promise<never> {
    throw adapterError(
      'ADAPTER_OP_UNSUPPORTED',
      `Adapter '${this.id}' only replays from a fixture's mocks. To call the service, name your own module in ` +
        `realm.yaml: adapters: { ${this.id}: { use: ./adapters/${this.id}.js } }`,
    );
  }
}

export class AirtableAdapter extends MockOnlyAdapter {}
export class GorgiasAdapter extends MockOnlyAdapter {}
export class NotionAdapter extends MockOnlyAdapter {}
export class ParcelPanelAdapter extends MockOnlyAdapter {}
export class ShopifyAdapter extends MockOnlyAdapter {}
