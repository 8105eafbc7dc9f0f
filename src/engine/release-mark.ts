import { VERSION } from '../support/version.js';

/** Tells installed copies of the engine apart. Only `generation` is compared. */
export interface ReleaseLine {
  package: string;
  generation: string;
  version: string;
  /** Where this copy was loaded from. */
  url: string;
}

export const RELEASE_LINE_KEY = Symbol.for('realm-replay/release-line');

export const OWN_RELEASE_LINE: ReleaseLine = Object.freeze({
  package: 'realm-replay',
  generation: VERSION,
  version: VERSION,
  url: import.meta.url,
});
