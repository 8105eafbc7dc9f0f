import type { ValueChange } from '../support/compare-values.js';
import type { Call, ScopeLabel } from './format.js';

/** One way in which a replay differed from its recording. It holds no secret. */
export interface Problem extends ScopeLabel {
  kind: 'miss' | 'used_up' | 'unused' | 'connection' | 'program';
  message: string;
  /** Whether the request is anything but a GET or HEAD. */
  write?: boolean;
  /** `before` was recorded, and `after` was sent. */
  changes?: ValueChange[];
  /** The unused call, or the one nearest to a miss. */
  call?: Call;
  /** The two sides whole, for a test runner to draw its own diff. */
  actual?: unknown;
  expected?: unknown;
}
