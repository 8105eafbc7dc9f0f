import { describe, test } from 'vitest';
import type { FixtureReport } from '../report/model.js';
import { stemOf } from '../run/locations.js';
import { checkMockNames } from '../run/mock-names.js';
import { replayItem } from '../run/replay/replay-flows.js';
import { type Selection, selectFixtures } from '../run/replay/select-fixtures.js';
import { Suite } from '../run/replay/suite.js';

export interface TestFlowOptions extends Selection {
  /** The folder of fixtures, in place of the flow's own. */
  fixtures?: string | undefined;
  /** Milliseconds for each test. */
  timeout?: number | undefined;
}

/** Makes a test of each fixture of a flow: a workflow file or its folder, from the working folder. */
export function testFlow(flow: string, options: TestFlowOptions = {}): void {
  const suite = new Suite([flow], options.fixtures);
  checkMockNames(suite.flows);
  describe(suite.flows[0]?.definition.id ?? flow, () => {
    for (const item of selectFixtures(suite, options)) {
      const name = 'source' in item ? item.source.fixture.name : stemOf(item.file);
      const replay = async (): Promise<void> => {
        const { report } = await replayItem(item);
        if (report.status === 'failed') throw await failureOf(report);
      };
      test(name, replay, options.timeout);
    }
  });
}

/** Vitest draws its own diff from `actual` and `expected`. */
async function failureOf(report: FixtureReport): Promise<Error> {
  const { formatFixture } = await import('../report/terminal.js');
  const shown = report.differences.filter(({ expected, actual }) => expected !== undefined || actual !== undefined);
  const side = (name: 'expected' | 'actual'): object =>
    Object.fromEntries(
      shown.map((difference) => [[difference.step, difference.path].filter(Boolean).join(' '), difference[name]]),
    );
  const error = new Error(formatFixture(report, { color: false }));
  return shown.length > 0 ? Object.assign(error, { expected: side('expected'), actual: side('actual') }) : error;
}
