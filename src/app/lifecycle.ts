import { messageOf } from '../support/user-error.js';
import type { PortAdapter } from './define/port.js';
import { ignore } from './promises.js';

/** Runs the adapters' `init` and `dispose` hooks, each at most once to success. */
export class Lifecycle {
  closed = false;
  private initialised = 0;
  private starting: Promise<void> | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly adapters: readonly PortAdapter[]) {}

  /** After a failure, the next call goes on from the hook that failed. */
  async start(): Promise<void> {
    this.refuseIfClosed();
    this.starting ??= this.initialise().finally(() => {
      this.starting = undefined;
    });
    await this.starting;
    this.refuseIfClosed();
  }

  close(): Promise<void> {
    this.closed = true;
    this.closing ??= this.dispose();
    return this.closing;
  }

  private async initialise(): Promise<void> {
    for (const adapter of this.adapters.slice(this.initialised)) {
      await adapter.init?.();
      this.initialised += 1;
    }
  }

  private async dispose(): Promise<void> {
    await this.starting?.catch(ignore);
    const errors: unknown[] = [];
    const lines: string[] = [];
    for (const adapter of this.adapters.toReversed()) {
      try {
        await adapter.dispose?.();
      } catch (error) {
        errors.push(error);
        lines.push(`\n- ${adapter.portId}: ${messageOf(error)}`);
      }
    }
    if (errors.length > 0) throw new AggregateError(errors, `Some adapters failed to dispose:${lines.join('')}`);
  }

  private refuseIfClosed(): void {
    if (this.closed) throw new Error('The application is closed, and cannot start. Create a new one.');
  }
}
