// Replay beside the other tools, each from a recording of its own, with its default checks on.
import { rmSync } from 'node:fs';
import { contender, recordedBy, withService } from '../cassette/prepare.js';
import { PEERS } from '../cassette/tools.js';
import { race, ratioRow, scalingRow, scratchFolder } from '../measure.js';

const US = 'realm-replay';
const KB = 1000;
const posts = (calls, more) => ({ calls, size: 2 * KB, ...more });

const LISTINGS = { calls: 200, size: 100 * KB, records: true, secrets: true };

const UNTUNED = {
  '20 bodies of 2 MB each way': { calls: 20, size: 2000 * KB },
  'an event stream of 5 MB': { calls: 1, size: 5000 * KB, stream: true },
  '1,000 calls, 50 at a time': posts(1000, { together: 50 }),
  '200 cassettes of 5 calls': posts(5, { cassettes: 200 }),
  '1,000 calls, each with a new secret': posts(1000, { secrets: true }),
  '200 REST listings of 100 KB, with tokens': LISTINGS,
};

const bestPeer = (results, measure) => Math.min(...PEERS.map((peer) => results[peer]?.[measure] ?? Infinity));

function speedRow(name, results, atLeast) {
  return ratioRow(
    `${name}: times as fast as the fastest peer`,
    bestPeer(results, 'ms') / results[US].ms,
    { atLeast },
    results,
  );
}

function memoryRow(name, results) {
  return ratioRow(
    `${name}: memory against the leanest peer`,
    results[US].mb / bestPeer(results, 'mb'),
    { atMost: 1 },
    results,
  );
}

export default async function* cassette() {
  for (const calls of [10, 1000]) {
    const results = await race(await recordedBy([US, 'floor', ...PEERS], posts(calls)), calls === 10 ? 9 : 3);
    const share = (results[US].ms - results.floor.ms) / (bestPeer(results, 'ms') - results.floor.ms);
    yield ratioRow(
      `fetch, ${calls} calls: time above the floor against the fastest peer's`,
      share,
      { atMost: 0.5 },
      results,
    );
  }

  const many = await race(await recordedBy([US, 'floor', ...PEERS], posts(10_000)), 1);
  yield speedRow('fetch, 10,000 calls', many, 2);
  yield memoryRow('fetch, 10,000 calls', many);

  const http = await race(await recordedBy([US, 'Polly', 'nock.back'], posts(1000, { client: 'node:http' })), 3);
  yield speedRow('node:http, 1,000 calls', http, 2);
  yield memoryRow('node:http, 1,000 calls', http);

  for (const [name, shape] of Object.entries(UNTUNED)) {
    yield speedRow(name, await race(await recordedBy([US, ...PEERS], shape), 3), 1);
  }

  yield await recordingRow('Recording 1,000 calls', posts(1000));
  yield await recordingRow('Recording 20 bodies of 2 MB each way', { calls: 20, size: 2000 * KB });
  yield await recordingRow('Recording 200 REST listings of 100 KB, with tokens', LISTINGS);

  yield await replayScaling('Replaying 10,000 calls against 1,000', posts(1000), posts(10_000));
  const stream = (size) => ({ calls: 1, size, stream: true });
  yield await replayScaling('Replaying a stream of 50 MB against 5 MB', stream(5000 * KB), stream(50_000 * KB));
  yield await recordingScaling('Recording 10,000 calls against 1,000', posts(1000), posts(10_000));
  const secrets = (calls) => posts(calls, { secrets: true });
  yield await recordingScaling('Recording 5,000 secrets against 500', secrets(500), secrets(5000));
}

async function replayScaling(name, small, large) {
  const replayOf = async (shape) => (await recordedBy([US], shape))[US];
  return scalingRow(name, { small: await replayOf(small), large: await replayOf(large) });
}

function recordingRow(name, shape) {
  return withService(shape, async (url) => {
    const contenders = Object.fromEntries([US, ...PEERS].map((tool) => [tool, recordingBy(tool, url, shape)]));
    return speedRow(name, await race(contenders, 3), 1);
  });
}

function recordingScaling(name, small, large) {
  return withService(small, (url) =>
    scalingRow(name, { small: recordingBy(US, url, small), large: recordingBy(US, url, large) }, 1),
  );
}

function recordingBy(tool, url, shape) {
  const folder = scratchFolder();
  return {
    ...contender(tool, 'record', folder, url, shape),
    before: () => rmSync(folder, { recursive: true, force: true }),
  };
}
