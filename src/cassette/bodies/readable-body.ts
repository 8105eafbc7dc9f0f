import { createParser } from 'eventsource-parser';
import type { StoredMessage } from '../format.js';
import { pairsOf } from '../headers.js';
import { bodyMeaning } from './body-meaning.js';
import { parseLosslessly } from './json.js';
import { contentOf } from './stored-body.js';

/** A stored body as plain data for people: JSON parsed, events and form fields apart, bytes by size and hash. */
export function readableBody(message: StoredMessage | undefined): unknown {
  if (message?.body === undefined) return undefined;
  if (!('events' in message.body)) return bodyMeaning(contentOf(message.body), pairsOf(message.headers)).value;
  const events: unknown[] = [];
  const parser = createParser({
    onEvent: ({ event, data }) => events.push({ ...(event && { event }), data: parseLosslessly(data) ?? data }),
  });
  for (const event of message.body.events) parser.feed(event);
  return events;
}
