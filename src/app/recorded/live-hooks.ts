import { currentSession, outsideSession } from '../../cassette/session.js';
import type { AdapterHooks } from '../define/port.js';

/**
 * Runs a real adapter's hooks only around calls that are being recorded. An application may be started and closed
 * outside its cassettes, as in `beforeAll`, where it is not yet known whether any of them will record.
 */
export class LiveHooks {
  private needsInit = false;
  private wentLive = false;
  private initialising: Promise<void> | undefined;

  constructor(private readonly hooks: AdapterHooks) {}

  async init(): Promise<void> {
    this.needsInit = true;
    const runLive = currentSession()?.runUnstored;
    if (runLive) await runLive(() => this.beforeLiveCall());
  }

  /** Runs the `init` that was put off. With none to wait for there is no promise, so the call begins at once. */
  beforeLiveCall(): Promise<void> | undefined {
    this.wentLive = true;
    if (!this.needsInit) return undefined;
    this.initialising ??= this.initialise().finally(() => {
      this.initialising = undefined;
    });
    return this.initialising;
  }

  async dispose(): Promise<void> {
    const runLive = currentSession()?.runUnstored;
    const isOpen = this.wentLive || runLive !== undefined;
    this.needsInit = false;
    this.wentLive = false;
    if (isOpen) await (runLive ?? outsideSession)(() => this.hooks.dispose?.());
  }

  private async initialise(): Promise<void> {
    await this.hooks.init?.();
    this.needsInit = false;
  }
}
