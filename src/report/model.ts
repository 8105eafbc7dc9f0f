/** What a difference is about, most important first. Reporters keep this order. */
export const DIFFERENCE_KINDS = [
  'error',
  'ending',
  'path',
  'write',
  'prompt',
  'request',
  'answer',
  'gate',
  'tool_call',
  'output',
  'params',
] as const;

export type DifferenceKind = (typeof DIFFERENCE_KINDS)[number];

/** One way in which a run differs from a recording, or one recording from another. */
export interface Difference {
  kind: DifferenceKind;
  step?: string;
  /** One or more sentences, such as `The prompt changed.` May quote recorded text. */
  message: string;
  /** The place of the value within the step, such as `call.params.id`. */
  path?: string;
  /** The recorded or older value. Absent where it was added, or where there is nothing to show. */
  expected?: unknown;
  /** The new value. Absent where it was removed. */
  actual?: unknown;
  /** The line in the fixture. */
  line?: number;
  /** The recorded reply or answer no longer fits, so only a new recording can accept this. */
  stale?: boolean;
}

export function compareImportance(a: Difference, b: Difference): number {
  return DIFFERENCE_KINDS.indexOf(a.kind) - DIFFERENCE_KINDS.indexOf(b.kind);
}

export interface GraphStep {
  name: string;
  kind: 'service' | 'handler' | 'auto' | 'agent' | 'guard' | 'finalizer';
  dependsOn: string[];
  gate: boolean;
}

/** The way that one run took through its workflow. */
export interface RunPath {
  ending: string;
  /** In the order in which they ran. */
  steps: { name: string; status: 'success' | 'error' | 'skipped'; choice?: string }[];
}

/** One request to a model and its reply, as the cassette stores them. */
export interface TranscriptTurn {
  step: string;
  request: unknown;
  response: unknown;
}

export interface FixtureReport {
  name: string;
  workflow: string;
  /** Relative to the working folder, with forward slashes. */
  file: string;
  status: 'passed' | 'failed' | 'updated' | 'recorded' | 'unchanged' | 'changed' | 'added' | 'removed' | 'renamed';
  /** The former file of a renamed fixture. */
  renamedFrom?: string;
  /** Why it failed, in one message. */
  error?: string;
  differences: Difference[];
  /** The command to run next. */
  next?: string;
  durationMs?: number;
  /** The rest is left out for a fixture that passed or is unchanged. */
  graph?: GraphStep[];
  before?: RunPath;
  after?: RunPath;
  transcript?: TranscriptTurn[];
}

/** What no fixture of a workflow reaches. */
export interface Coverage {
  workflow: string;
  steps: number;
  missedSteps: string[];
  missedChoices: { step: string; choice: string }[];
}

/** The result of a command. The `json` reporter prints it as it is. It holds no secret. */
export interface Report {
  command: 'record' | 'replay' | 'diff';
  /** False when a fixture failed or a recording was not saved. */
  passed: boolean;
  /** The git ref that `diff` compared with. */
  ref?: string;
  fixtures: FixtureReport[];
  coverage?: Coverage[];
}
