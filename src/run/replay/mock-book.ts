import type { ServiceCall } from '../../engine/driver.js';
import { type Entry, entriesByStep, entriesOf, Turns } from '../../fixture/entries.js';
import type { TestFixture } from '../../fixture/format.js';
import { own } from '../../support/values.js';
import type { MockReply } from '../../testing/mock-replies.js';
import { replyInTurn } from '../../testing/mock-replies.js';

/**
 * Hands out a fixture's mocks. A recorded reply goes only to the step that it was recorded for, so that a new step
 * cannot borrow it. Replies that no entry claims were written by hand, and answer calls in turn.
 */
export class MockBook {
  readonly #mocks: TestFixture['mocks'];
  readonly #recorded: Map<string, Entry[]>;
  readonly #turns = new Turns();
  readonly #claimed = new Turns();

  constructor(fixture: TestFixture) {
    const entries = fixture.format === undefined ? [] : entriesOf(fixture);
    this.#mocks = fixture.mocks;
    this.#recorded = entriesByStep(entries);
    for (const { call, reply } of entries) {
      if (!reply) continue;
      this.#turns.next(call?.service ?? '', call?.operation ?? '');
      this.#claimed.next(call?.service ?? '', call?.operation ?? '');
    }
  }

  hasService(service: string): boolean {
    return Object.hasOwn(this.#mocks, service);
  }

  recordedEntry(step: string, attempt: number): Entry | undefined {
    return this.#recorded.get(step)?.[attempt - 1];
  }

  take({ step, attempt, service, operation }: ServiceCall): MockReply | undefined {
    const recorded = this.recordedEntry(step, attempt)?.reply;
    if (recorded) return recorded;
    const replies = own(own(this.#mocks, service), operation);
    if (!Array.isArray(replies) && this.#claimed.taken(service, operation) > 0) return undefined;
    return replyInTurn(replies, this.#turns.next(service, operation));
  }

  /** The places in `mocks` that belong to no entry and answered no call. */
  unused(): [service: string, operation: string][] {
    return Object.entries(this.#mocks).flatMap(([service, operations]) =>
      Object.entries(operations)
        .filter(([operation, replies]) => this.#turns.taken(service, operation) < [replies].flat().length)
        .map(([operation]): [string, string] => [service, operation]),
    );
  }
}
