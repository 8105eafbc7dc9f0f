import { currentSession, outsideSession } from '../../cassette/session.js';
import type { AdapterHooks } from '../define/port.js';

/**
 * Runs a real adapter's hooks only around calls that are being recorded. An application may be started and closed
 * outside its cassettes, as in `beforeAll`, where it is not yet known whether any of them will record.
 */
export class LiveHooks {
  private isStarted = false;
  private wentLive = false;
  private initialising: Promise<unknown> | undefined;

  constructor(private readonly hooks: AdapterHooks) {}

  async init(): Promise<void> {
    this.isStarted = true;
    const runLive = currentSession()?.runUnstored;
    if (runLive) await runLive(() => this.beforeLiveCall());
  }

  /** Runs the `init` that was put off, if there is one. */
  async beforeLiveCall(): Promise<void> {
    this.wentLive = true;
    if (!this.isStarted) return;
    try {
      this.initialising ??= Promise.resolve(this.hooks.init?.());
      await this.initialising;
    } catch (error) {
      this.initialising = undefined;
      throw error;
    }
  }

  async dispose(): Promise<void> {
    const runLive = currentSession()?.runUnstored;
    const isOpen = this.wentLive || runLive !== undefined;
    this.isStarted = false;
    this.wentLive = false;
    this.initialising = undefined;
    if (isOpen) await (runLive ?? outsideSession)(() => this.hooks.dispose?.());
  }
}
