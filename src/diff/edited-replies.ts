import { compareCassettes } from '../cassette/compare-cassettes.js';
import type { Cassette } from '../cassette/format.js';
import type { CassetteSettings } from '../cassette/rules.js';
import { entriesOf } from '../fixture/entries.js';
import type { TestFixture } from '../fixture/format.js';
import type { Difference } from '../report/model.js';
import { compareValues } from '../support/compare-values.js';
import { isObject } from '../support/values.js';

/**
 * Replies that changed in the cassette while the fixture's mock still shows what they were, as after a hand edit or
 * half a merge. Any other changed reply is either in the fixture's own diff, or reaches nothing.
 */
export function editedReplies(
  before: Cassette,
  after: Cassette,
  fixture: TestFixture,
  settings: CassetteSettings,
): Difference[] {
  const mocks = new Map(entriesOf(fixture).map(({ step_id, reply }) => [step_id, reply]));
  return compareCassettes(before, after, settings).flatMap(({ step, part, summary, changes }) => {
    const mock = mocks.get(step ?? '');
    if (part !== 'response' || !mock || 'error' in mock) return [];
    const mocked = placesIn({ status: mock.status, body: mock.data }, '', new Map());
    const message = `The cassette's reply to ${summary} changed, and the fixture still shows the old one.`;
    return changes
      .filter(({ path, before: old }) => mocked.has(path) && compareValues(mocked.get(path), old).length === 0)
      .map(({ path, before: expected, after: actual }) => ({
        kind: 'output',
        step,
        message,
        path: `response.${path}`,
        expected,
        actual,
      }));
  });
}

/** Every part of a value, by the path that `compareValues` gives it. */
function placesIn(value: unknown, path: string, places: Map<string, unknown>): Map<string, unknown> {
  places.set(path, value);
  if (Array.isArray(value)) for (const [index, item] of value.entries()) placesIn(item, `${path}[${index}]`, places);
  if (isObject(value))
    for (const key of Object.keys(value)) placesIn(value[key], path ? `${path}.${key}` : key, places);
  return places;
}
