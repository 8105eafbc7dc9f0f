import { dirname } from 'node:path';
import { displayPath } from '../../support/paths.js';
import { UserError } from '../../support/user-error.js';
import { stemOf, stemsFor } from '../locations.js';
import type { Suite, SuiteItem } from './suite.js';

export interface Selection {
  /** Only fixtures with this in their name; only the one of exactly this name, if there is one. */
  testName?: string | undefined;
  /** `I/N`: the I-th of N equal parts, counting from 1. */
  shard?: string | undefined;
}

/** Reads the chosen fixtures one at a time. Finding none is an error, but a shard may be empty. */
export function* selectFixtures(suite: Suite, { testName, shard }: Selection): Generator<SuiteItem> {
  const { index, count } = parseShard(shard ?? '1/1');
  const stems = testName === undefined ? [] : stemsFor(testName);
  const hasName = (file: string): boolean =>
    suite.itemsOf(file).some((item) => 'source' in item && item.source.fixture.name === testName);
  const exact = suite.files.filter((file) => stems.includes(stemOf(file)) && hasName(file));
  const files = exact.length > 0 ? exact : suite.files;
  const isWanted = (item: SuiteItem, file: string): boolean =>
    testName === undefined ||
    exact.length > 0 ||
    stemOf(file).includes(testName) ||
    ('source' in item && item.source.fixture.name.includes(testName));

  let found = false;
  for (const file of files.filter((_, position) => position % count === index - 1)) {
    for (const item of suite.itemsOf(file).filter((candidate) => isWanted(candidate, file))) {
      found = true;
      yield item;
    }
  }
  if (files.length === 0 || (!found && count === 1)) throw noFixturesError(suite, testName);
}

function parseShard(shard: string): { index: number; count: number } {
  const [, index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new UserError(`--shard ${shard} is not a shard.`, {
    fix: 'Write I/N, with I from 1 to N, such as --shard 2/4.',
  });
}

function noFixturesError(suite: Suite, name?: string): UserError {
  if (name !== undefined && suite.files.length > 0) {
    const known = suite.files.slice(0, 10).map(stemOf);
    return new UserError(`No fixture has '${name}' in its name.`, { fix: `Try one of: ${known.join(', ')}.` });
  }
  const flow = suite.flows[0] ? displayPath(dirname(suite.flows[0].file)) : '<flow>';
  return new UserError('There is nothing to replay: no fixture files found.', {
    fix: `Record one: npx realm-replay record ${flow}`,
  });
}
