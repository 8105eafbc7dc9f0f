const LOOPBACK_HOST = String.raw`(?:localhost|127(?:\.\d{1,3}){3}|\[::1?\]|0\.0\.0\.0)`;
const LOOPBACK_PORT = new RegExp(`(https?(?:://|%3A%2F%2F)${LOOPBACK_HOST}(?::|%3A))(\\d{1,5})(?!\\d)`, 'gi');
const OWN_PORT = new RegExp(`^https?://${LOOPBACK_HOST}:(\\d+)`);

/** A test's own servers listen on whatever port is free, so the number means nothing. */
export function maskLoopbackPorts(text: string): string {
  return text.replace(LOOPBACK_PORT, '$1<port>');
}

export function loopbackPortOf(url: string): string | undefined {
  return OWN_PORT.exec(url)?.[1];
}

/** Pairs each local server of a replay with one of the recording, for good, so that two servers stay two. */
export class PortPairs {
  readonly #recorded: Set<string | undefined>;
  readonly #recordedByLive = new Map<string, string>();
  readonly #liveByRecorded = new Map<string, string>();

  constructor(recordedPorts: Iterable<string | undefined>) {
    this.#recorded = new Set(recordedPorts);
  }

  canPair(recorded: string | undefined, live: string | undefined): boolean {
    if (recorded === live) return true;
    if (recorded === undefined || live === undefined || this.#recorded.has(live)) return false;
    const paired = this.#recordedByLive.get(live);
    return paired === undefined ? !this.#liveByRecorded.has(recorded) : paired === recorded;
  }

  pair(recorded: string | undefined, live: string | undefined): void {
    if (recorded === undefined || live === undefined || this.#liveByRecorded.has(recorded)) return;
    this.#liveByRecorded.set(recorded, live);
    this.#recordedByLive.set(live, recorded);
  }

  /** Points a header such as `location` at the server as it is now, so that it is still the same origin. */
  toLive(text: string): string {
    return text.replace(LOOPBACK_PORT, (_, start, port) => start + (this.#liveByRecorded.get(port) ?? port));
  }
}
