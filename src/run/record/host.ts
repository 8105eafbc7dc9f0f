/** A person at a terminal. Each question rejects if they cancel. */
export interface Operator {
  choose(question: string, choices: readonly string[], context?: string): Promise<string>;
  confirm(question: string): Promise<boolean>;
  /** `check` returns what is wrong with a reply, if anything. */
  type(question: string, check?: (reply: string) => string | undefined, context?: string): Promise<string>;
}

export interface StepUsage {
  step: string;
  how: 'live' | 'reused' | 'answered';
  failed: boolean;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  ms: number;
}

/** Where a recording shows what it is doing. No text holds a secret. */
export interface Progress {
  fixtureStarted(workflow: string, name: string): void;
  stepStarted(step: string): void;
  stepStatus(step: string, text: string): void;
  stepEnded(usage: StepUsage, detail: string | undefined): void;
  runEnded(usage: readonly StepUsage[]): void;
  warn(message: string): void;
}

/** What the command line adds to a recording. A library call has none of it. */
export interface RecordHost {
  operator?: Operator | undefined;
  progress?: Progress | undefined;
  /** Interrupts the recording. Its reason is the error to report. */
  signal?: AbortSignal | undefined;
}
