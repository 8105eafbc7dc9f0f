const SINGLE_EVENTS = 1000;
const CHUNK_LENGTH = 16 * 1024;

/**
 * Events come one at a time, as clients that take a chunk for an event need. Far into a long stream several share a
 * chunk, though never before the event at `singleUntil`.
 */
export function* chunksOfEvents(events: string[], singleUntil = 0): Generator<Buffer> {
  const singles = Math.max(SINGLE_EVENTS, singleUntil);
  let chunk = '';
  for (const [index, event] of events.entries()) {
    chunk += event;
    if (chunk === '' || (index >= singles && chunk.length < CHUNK_LENGTH)) continue;
    yield Buffer.from(chunk);
    chunk = '';
  }
  if (chunk) yield Buffer.from(chunk);
}
