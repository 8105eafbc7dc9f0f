import type { HeaderPairs } from '../exchange.js';
import { type Finder, replaceSpans, type Span, withoutOverlaps } from './spans.js';

/** The texts that one field has in a stream's events, which a client joins. */
interface Channel {
  joined: string;
  pieces: { start: number; length: number }[];
}

const PIECE = /"(\w{1,64})": ?"([^"\\\n]*(?:\\.[^"\\\n]*)*)"|^data: ?"?(?![{[ ])([^\r\n]*?)"?(?=\r?$)/dgm;

export function isStream(headers: HeaderPairs): boolean {
  return headers.some(([name, value]) => name === 'content-type' && /event-stream|ndjson|jsonl|json-seq/i.test(value));
}

export function joinedTexts(stream: string): string[] {
  return channelsOf(stream).map((channel) => channel.joined);
}

/** Replaces values that a model spelt out over several events. The first event gets the whole replacement. */
export function replaceAcrossEvents(stream: string, find: Finder): string {
  return replaceSpans(
    stream,
    channelsOf(stream).flatMap((channel) => spread(withoutOverlaps(find(channel.joined)), channel)),
  );
}

function channelsOf(stream: string): Channel[] {
  const channels = new Map<string, Channel>();
  for (const match of stream.matchAll(PIECE)) {
    const [start, end] = match.indices?.[2] ?? match.indices?.[3] ?? [0, 0];
    const channel = channels.get(match[1] ?? '') ?? { joined: '', pieces: [] };
    channels.set(match[1] ?? '', channel);
    channel.joined += stream.slice(start, end);
    channel.pieces.push({ start, length: end - start });
  }
  return [...channels.values()].filter((channel) => channel.pieces.length > 1);
}

function spread(spans: Span[], { pieces }: Channel): Span[] {
  const parts: Span[] = [];
  let next = 0;
  let offset = 0;
  for (const { start, length } of pieces) {
    for (let span = spans[next]; span && length > 0 && span.start < offset + length; span = spans[next]) {
      parts.push({
        start: start + Math.max(span.start - offset, 0),
        end: start + Math.min(span.end - offset, length),
        text: span.start >= offset ? span.text : '',
      });
      if (span.end > offset + length) break;
      next += 1;
    }
    offset += length;
  }
  return parts;
}
